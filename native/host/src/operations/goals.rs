//! An active goal makes Codex begin turns by itself, also in the instant of a resume.

use serde_json::json;

use super::guard::ThreadGuard;
use super::{folders, policy, unsubscribe};
use crate::base::Result;
use crate::codex::Refusal;
use crate::codex::requests::{GoalGet, GoalSet, Request};
use crate::permissions::force_config;
use crate::server::{Connection, SendOptions};
use crate::state::State;
use crate::wire::Lane;

/// The server is asked, since a goal can end or be cleared at any moment. Only a clear "there is none" counts as one.
async fn is_active(connection: &Connection, thread_id: &str) -> Result<bool> {
    const NONE: [Refusal; 5] =
        [Refusal::NoGoal, Refusal::ThreadNotFound, Refusal::NoRollout, Refusal::ThreadArchived, Refusal::UnknownMethod];
    match connection.request(GoalGet { thread_id: thread_id.into() }).await {
        Err(error) if error.is_refusal(&NONE) => Ok(false),
        reply => Ok(reply?.is_active()),
    }
}

/// Loads the thread with goals off, which takes Codex's lock on it or fails, and only then pauses the goal. Until then the
/// goal may be another process's, which even a moment's pause would stall. True if the goal was active.
pub async fn pause_before_resume(
    thread: &ThreadGuard,
    connection: &Connection,
    resume: &serde_json::Value,
) -> Result<bool> {
    if !is_active(connection, &thread.id()).await? {
        return Ok(false);
    }
    let mut params = resume.clone();
    force_config(&mut params, "features", "goals", json!(false));
    let options = SendOptions { on_late: Some(State::opened_too_late), ..connection.options(Lane::Normal) };
    connection.send("thread/resume", &params, options, |_, _| Ok(())).await?;
    let paused = pause(thread, connection).await;
    unsubscribe::unload(connection, &[thread.id()]).await.and(paused)
}

/// True if the goal was active.
pub async fn pause_if_active(thread: &ThreadGuard, connection: &Connection) -> Result<bool> {
    if thread.read(|thread| thread.rights.turns().has_active_goal()) {
        pause(thread, connection).await
    } else {
        Ok(false)
    }
}

async fn pause(thread: &ThreadGuard, connection: &Connection) -> Result<bool> {
    if !is_active(connection, &thread.id()).await? {
        thread.host.update(|state| state.goal_changed(thread.key, false));
        return Ok(false);
    }
    match set_active(thread, connection, false).await {
        Err(error) if error.is_refusal(&[Refusal::NoGoal]) => Ok(false),
        outcome => outcome.map(|()| true),
    }
}

/// Lets a goal that the host has paused go on, under the thread's present mode.
pub async fn reactivate(thread: &ThreadGuard, connection: &Connection) -> Result<()> {
    folders::check(thread).await?;
    policy::sync(thread, connection).await?;
    match set_active(thread, connection, true).await {
        // The app has cleared it meanwhile.
        Err(error) if error.is_refusal(&[Refusal::NoGoal]) => Ok(()),
        outcome => outcome,
    }
}

pub async fn set_active(thread: &ThreadGuard, connection: &Connection, is_active: bool) -> Result<()> {
    let (key, request) =
        (thread.key, GoalSet { thread_id: thread.id(), status: if is_active { "active" } else { "paused" } });
    let note = move |state: &mut State, _: &_| {
        state.goal_changed(key, is_active);
        Ok(())
    };
    connection.send(GoalSet::METHOD, &request, connection.options(GoalSet::LANE), note).await
}
