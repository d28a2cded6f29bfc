//! What a page may do only if the app allows it: open a folder, and widen a mode.

use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use serde_json::json;
use tokio_util::sync::CancellationToken;

use super::handle::Handle;
use super::{WindowAddress, file};
use crate::approvals::Topic;
use crate::base::{Code, Error, Result};
use crate::bridge::Bridge;
use crate::operations::{account, modes};
use crate::permissions::Mode;
use crate::server::Context;

/// Later calls wait this long for the app's answer, so that a message does not overtake the mode that was chosen just
/// before it. They do not wait for a dialog.
const QUICK_ANSWER: Duration = Duration::from_millis(500);

pub async fn ask(host: &Arc<Context>, from: &WindowAddress, cwd: &str, mode: Mode) -> Result<()> {
    let (gone, turn) = host.read(|state| {
        let window = state.bridge(from.bridge)?.windows.get(&from.window).ok_or_else(Bridge::closed)?;
        Ok::<_, Error>((window.gone.clone(), window.turn_to_ask.clone()))
    })?;
    let asked = async {
        let _turn = turn.lock().await;
        host.ask_app(from.bridge, Topic::Allow, &json!({ "cwd": cwd, "mode": mode })).await
    };
    let answer = gone.run_until_cancelled(asked).await.ok_or_else(Bridge::closed)?;
    if answer.value == true {
        return Ok(());
    }
    let reason = answer.error.map_or(String::new(), |error| format!(" Its allow() failed: {error}"));
    Err(Error::new(Code::NotAllowed, format!("The app did not allow '{mode}' in {cwd}.{reason}")))
}

pub async fn set_mode(conversation: &Handle, from: &WindowAddress, mode: Mode) -> Result<()> {
    let (host, is_latest) = (&conversation.host, CancellationToken::new());
    conversation.change(|it| std::mem::replace(&mut it.choosing_mode, is_latest.clone()).cancel())?;
    let overtaken = || Error::new(Code::NotAllowed, "Another mode was chosen before this one had been allowed.");
    let mut turn = conversation.turn_to_change().await?;
    let (cwd, earlier) = conversation.read(|it| (it.record.cwd.clone(), it.record.mode))?;
    if mode != earlier && !mode.restricts(earlier) {
        // The user should not be asked for what would fail anyway.
        if let Some(key) = conversation.thread() {
            host.read(|state| state.threads.usable(key)?.check_between_turns())?;
        }
        let mut asked = pin!(is_latest.run_until_cancelled(ask(host, from, &cwd, mode)));
        match tokio::time::timeout(QUICK_ANSWER, &mut asked).await {
            Ok(answer) => answer.ok_or_else(overtaken)??,
            Err(_) => {
                drop(turn);
                asked.await.ok_or_else(overtaken)??;
                turn = conversation.turn_to_change().await?;
            }
        }
        if is_latest.is_cancelled() {
            return Err(overtaken());
        }
    }
    let changed = match conversation.thread() {
        Some(key) => modes::set_mode(&conversation.call_on(key), modes::SetModeArguments { mode }).await,
        None => set_without_thread(conversation, mode, earlier).await,
    };
    // A narrowing that a relaunch would undo has not succeeded.
    let saved = file::save(host, conversation.address.bridge).await;
    drop(turn);
    changed.and(saved)
}

async fn set_without_thread(conversation: &Handle, mode: Mode, earlier: Mode) -> Result<()> {
    let widens = mode != earlier && !mode.restricts(earlier);
    if widens && !account::allowed_modes(&conversation.call_on(0), ()).await?.contains(&mode) {
        let message = format!("Codex does not permit '{mode}' here. Offer those of client.allowedModes().");
        return Err(Error::new(Code::PermissionMismatch, message));
    }
    conversation.change(|conversation| conversation.record.mode = mode)
}
