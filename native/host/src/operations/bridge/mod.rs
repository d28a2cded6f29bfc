//! A bridge from its opening to its close, and the windows that come and go meanwhile.

mod actions;
mod binding;
mod commands;
mod file;
mod handle;
mod history;
mod listing;
mod messages;
mod page;
mod permission;

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::join_all;
use serde::Deserialize;
use serde_json::Value;
use ts_rs::TS;

use self::handle::Handle;
pub use self::history::after_resume;
pub use self::page::{FromPage, receive};
use super::Call;
use crate::base::arguments::Millis;
use crate::base::{Error, Key, Result};
use crate::bridge::{Address, Bridge, Window};
use crate::events::Event;
use crate::server::Context;
use crate::state::{Hold, State};
use crate::transcript::Moment;

const FRAME: Duration = Duration::from_micros(16_667);
/// Long enough for a reload, or a look at another conversation.
const RELEASE_AFTER: Duration = Duration::from_secs(3);

#[derive(Deserialize, TS)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct BridgeArguments {
    file: String,
    #[ts(optional, type = "number")]
    release_after_ms: Option<Millis>,
}

#[derive(Deserialize, TS)]
pub struct WindowAddress {
    bridge: Key,
    window: Key,
}

/// The call's id becomes the bridge's key.
pub async fn open(call: &Call, BridgeArguments { file, release_after_ms }: BridgeArguments) -> Result<()> {
    let (host, key) = (call.host.clone(), call.id);
    let bridge = Bridge::new(file, release_after_ms.map_or(RELEASE_AFTER, |Millis(time)| time));
    host.update(|state| state.bridges.insert(key, bridge));
    // The host's `close()` waits for the file to be written.
    let unsaved = host.hold(Hold::Close);
    call.host.spawn(async move {
        serve(&host, key).await;
        drop(unsaved);
    });
    Ok(())
}

pub async fn close(call: &Call, key: Key) -> Result<()> {
    call.host.update(|state| state.bridges.get_mut(&key).map(|bridge| bridge.is_closing = true));
    call.host.until(|state| !state.bridges.contains_key(&key)).await;
    Ok(())
}

pub async fn attach(call: &Call, WindowAddress { bridge, window }: WindowAddress) -> Result<()> {
    call.host.update(|state| state.bridge_mut(bridge).map(|it| drop(it.windows.insert(window, Window::default()))))
}

pub async fn detach(call: &Call, WindowAddress { bridge, window }: WindowAddress) -> Result<()> {
    call.host.update(|state| state.bridge_mut(bridge).map(|bridge| bridge.remove_window(window)))
}

#[derive(Deserialize, TS)]
#[ts(type = "object")]
pub struct DeferredPrompt(Value);

pub async fn show_prompt(call: &Call, DeferredPrompt(prompt): DeferredPrompt) -> Result<()> {
    call.mark_for_window();
    call.host.update(|state| state.show_prompt(call.thread, prompt));
    Ok(())
}

async fn serve(host: &Arc<Context>, key: Key) {
    let lifetime = async {
        // The app and the windows are told of a failure.
        let _ = file::load(host, key).await;
        tokio::select! {
            () = host.until(|state| state.is_bridge_closing(key)) => {}
            never = file::keep_in_step(host, key) => match never {},
        }
        wind_up(host, key).await;
    };
    tokio::select! {
        () = lifetime => {}
        never = update_windows(host, key) => match never {},
    }
    host.update(|state| {
        windows_where(state, key, |_, _| true).into_iter().for_each(|window| state.update_window(key, window, None));
        state.bridges.remove(&key);
        host.outbox.push(&Event::BridgeClosed { bridge: key });
    });
}

/// Nobody would be left to watch a turn or to answer its prompts, so every thread is released.
async fn wind_up(host: &Arc<Context>, key: Key) {
    let ids: Vec<String> = host.update(|state| {
        let Ok(bridge) = state.bridge_mut(key) else { return Vec::new() };
        bridge.is_closing = true;
        bridge.windows.values().for_each(|window| window.gone.cancel());
        let in_use = bridge.conversations.iter().filter(|(_, it)| it.thread.is_some() || it.calls > 0);
        in_use.inspect(|(_, conversation)| conversation.sending.cancel()).map(|(id, _)| id.clone()).collect()
    });
    let release = async |id| {
        let conversation = Handle::new(host, Address { bridge: key, id });
        // The first takes its rights away at once. The second is for a thread that a call was just opening.
        let first = binding::release(&conversation).await;
        let _turn = conversation.turn_to_change().await;
        first.and(binding::release(&conversation).await)
    };
    if host.read(State::is_closed) {
        host.until(|state| state.server().is_none()).await;
    }
    for error in join_all(ids.into_iter().map(release)).await.into_iter().filter_map(Result::err) {
        tell_app(host, key, &error);
    }
    // A failure has been reported.
    let _ = file::save(host, key).await;
}

/// Once a frame. The first change after a pause goes out at once, as do a prompt and a turn's end.
async fn update_windows(host: &Arc<Context>, key: Key) -> Infallible {
    let behind =
        |state: &State| windows_where(state, key, |bridge, window| !window.is_stalled() && bridge.has_news_for(window));
    loop {
        host.until(|state| !behind(state).is_empty()).await;
        host.update(|state| behind(state).into_iter().for_each(|window| state.update_window(key, window, None)));
        let sent_at = Moment::now();
        let hurried = host.until(|state| state.bridge(key).is_ok_and(|bridge| bridge.hurried_at > sent_at));
        let _ = tokio::time::timeout(FRAME, hurried).await;
    }
}

fn windows_where(state: &State, key: Key, is_meant: impl Fn(&Bridge, &Window) -> bool) -> Vec<Key> {
    let Ok(bridge) = state.bridge(key) else { return Vec::new() };
    bridge.windows.iter().filter(|(_, window)| is_meant(bridge, window)).map(|(key, _)| *key).collect()
}

/// For what goes wrong outside any call of a page.
fn tell_app(host: &Arc<Context>, bridge: Key, error: &Error) {
    host.update(|_| host.outbox.push(&Event::BridgeProblem { bridge, error }));
}
