//! Changing a thread's mode, and telling the server before it begins a turn by itself.

use serde::Deserialize;
use serde_json::json;

use super::{Call, account, goals, halt, open};
use crate::connection::Connection;
use crate::error::{Code, Error, Result};
use crate::event::Key;
use crate::permissions::Mode;
use crate::state::State;
use crate::threads::{History, Live};

#[derive(Deserialize)]
pub struct SetMode {
    mode: Mode,
}

pub async fn set_mode(call: &Call, SetMode { mode }: SetMode) -> Result<()> {
    let (host, key) = (&call.host, call.thread);
    host.peek(|state| state.threads.usable(key)?.check_free())?;
    let _gate = open::enter(host, key).await?;
    if let Some(connection) = halt::connection_of(host, key) {
        match account::check_mode(&connection, mode).await {
            // The next server is asked in its turn.
            Err(error) if error.exit.is_some() && error.code != Code::Closed => {}
            outcome => outcome?,
        }
    }
    let (earlier, has_run, thread_id) = host.with(|state| {
        let thread = state.threads.usable(key)?;
        let narrows = mode.is_narrower_than(thread.spec.mode);
        // The server may have begun a turn meanwhile. A narrowing stops it; nothing else may change under it.
        if !narrows && thread.turn().is_some() {
            return Err(Error::turn_active());
        }
        tracing::info!(parent: &thread.span, %mode, narrows, "mode set");
        let facts =
            (std::mem::replace(&mut thread.spec.mode, mode), thread.history != History::Empty, thread.id.clone());
        state.announce(key);
        Ok(facts)
    })?;
    // A thread that has never run holds no rights, and every way to begin a turn sends the mode first.
    let Some(connection) = halt::connection_of(host, key).filter(|_| has_run) else { return Ok(()) };

    if mode.is_narrower_than(earlier) || sync_policy(&connection, key).await.is_err() {
        // Only a reload ends session grants. The thread's next use resumes it under the new mode.
        if halt::retire(&connection, key).await {
            goals::set_active(&open::ensure_loaded(host, key).await?, key, &thread_id, true).await?;
        }
    } else if (earlier, mode) == (Mode::ApproveForMe, Mode::AskForApproval) {
        halt::retire_agents(&connection, key).await;
    }
    Ok(())
}

/// Reviews, compactions and goals carry no policy, and run under the last that the server heard.
pub async fn sync_policy(connection: &Connection, key: Key) -> Result<()> {
    let host = &connection.host;
    let params = host.with(|state| {
        let thread = state.threads.usable(key)?;
        let (policy, mut params) = (thread.spec.policy(), json!({ "threadId": thread.id }));
        policy.add_to_turn(&mut params);
        let live = thread.live.as_mut().ok_or_else(unloaded)?;
        live.send(policy);
        Ok::<_, Error>((!live.is_confirmed).then_some(params))
    })?;
    let Some(params) = params else { return Ok(()) };
    connection.request("thread/settings/update", params).await.map_err(Error::or_forbidden)?;

    // The echo follows the response.
    let is_decided = |state: &State| live(state, key).is_none_or(|live| live.is_confirmed || live.breach.is_some());
    let timeout = host.options.request_timeout();
    host.within(timeout, host.until(is_decided))
        .await
        .ok_or_else(|| Error::timeout("thread/settings/update", timeout))?;
    host.peek(|state| live(state, key).ok_or_else(unloaded)?.breach.clone().map_or(Ok(()), Err))
}

fn live(state: &State, key: Key) -> Option<&Live> {
    state.threads.get(key)?.live.as_ref()
}

pub fn unloaded() -> Error {
    Error::new(Code::ServerExited, "The thread left the server just now. Try again; that resumes it.")
}
