//! An active goal makes Codex begin turns by itself, also in the instant of a resume.

use serde_json::json;

use crate::connection::Connection;
use crate::error::{Code, Result};
use crate::event::Key;
use crate::permissions::force_config;
use crate::state::State;
use crate::threads::{Goal, Origin};
use crate::wire::Lane;

/// The server is asked, since a goal can end or be cleared at any moment.
async fn is_active(connection: &Connection, thread_id: &str) -> Result<bool> {
    match connection.request_in(Lane::Urgent, "thread/goal/get", json!({ "threadId": thread_id })).await {
        // There is no such thread, or goals are switched off.
        Err(error) if error.code == Code::ServerError => Ok(false),
        reply => Ok(reply?["goal"]["status"] == "active"),
    }
}

/// Loads the thread with goals off, which takes its lock or fails, and only then pauses the goal. Until then the goal
/// may be another process's, which even a moment's pause would stall. True if the goal was active.
pub async fn pause_before_resume(connection: &Connection, key: Key, thread_id: &str) -> Result<bool> {
    if !is_active(connection, thread_id).await? {
        return Ok(false);
    }
    let origin = Origin::Resume { thread_id: thread_id.into() };
    let (method, mut params, _) =
        connection.host.peek(|state| state.threads.usable(key).map(|thread| thread.spec.opening(&origin)))?;
    force_config(&mut params, "features", "goals", json!(false));
    connection.request(method, params).await?;
    connection.request("thread/unsubscribe", json!({ "threadId": thread_id })).await?;
    pause(connection, key, thread_id).await
}

/// True if the goal was active.
pub async fn pause(connection: &Connection, key: Key, thread_id: &str) -> Result<bool> {
    if !is_active(connection, thread_id).await? {
        return Ok(false);
    }
    match set_active(connection, key, thread_id, false).await {
        Err(error) if error.server_says("no goal exists") => Ok(false),
        outcome => outcome.map(|()| true),
    }
}

pub async fn set_active(connection: &Connection, key: Key, thread_id: &str, is_active: bool) -> Result<()> {
    let params = json!({ "threadId": thread_id, "status": if is_active { "active" } else { "paused" } });
    let note = move |state: &mut State, _: &_| {
        if let Some(live) = state.threads.get_mut(key).and_then(|thread| thread.live.as_mut()) {
            live.goal = if is_active { Goal::Active } else { Goal::Stopped };
        }
        if is_active {
            state.linger();
        }
        Ok(())
    };
    connection.exchange("thread/goal/set", params, connection.terms(Lane::Urgent), note).await
}
