//! Undo. Codex shuts the thread down, shortens its history and loads it again by itself, without the host's checks. So
//! the host unloads it afterwards, and its next use resumes it like any other.

use serde_json::Value;

use super::guard::ThreadGuard;
use super::{instructions, queue, unload};
use crate::base::{Code, Error, Result};
use crate::codex::requests::TurnsList;
use crate::server::Connection;

pub async fn around<T>(
    thread: &ThreadGuard,
    connection: &Connection,
    before_turn_id: &Value,
    revert: impl Future<Output = Result<T>>,
) -> Result<T> {
    connection.while_alive(thread.until(|thread| !thread.rights.turns().is_expecting())).await?;
    if thread.read_usable(|thread| thread.turn().is_some())? {
        return Err(Error::turn_active());
    }
    check_turn_exists(thread, connection, before_turn_id).await?;
    // Once the turn that the user stopped is gone, Codex would go on with the queue.
    queue::set_aside(thread, connection, queue::list(connection, thread.id()).await?).await?;
    let confirmations = || thread.read(|thread| thread.confirmations);
    let (before, outcome) = (confirmations(), revert.await);
    // Codex confirms the settings when it has loaded the thread again, which it may do before it refuses.
    if outcome.as_ref().is_err_and(|error| error.refusal().is_some()) && confirmations() == before {
        // Codex still holds the queue back by itself, so nothing has to be unloaded for that.
        if thread.read(|thread| thread.queue.is_paused) {
            queue::put_back(thread).await?;
        }
        return outcome.map_err(Error::explained);
    }
    if outcome.is_ok() {
        thread.host.update(|state| state.show_revert(thread.key, before_turn_id.as_str().unwrap_or_default()));
    }
    instructions::forget_if_added(thread).await;
    let latest = connection.request(TurnsList::latest(thread.id())).await;
    thread.update(|thread, _| {
        thread.queue.is_paused = false;
        if let Ok(page) = &latest {
            thread.latest_turn = page.data.first().map(|turn| turn.id.clone());
        }
    });
    thread.host.update(|state| state.announce(thread.key));
    let unloaded = unload::unload(thread).await;
    outcome.and_then(|reply| latest.and(unloaded).map(|_| reply))
}

/// Codex ends the thread's commands before it looks for the turn.
async fn check_turn_exists(thread: &ThreadGuard, connection: &Connection, turn_id: &Value) -> Result<()> {
    if thread.read(|thread| thread.latest_turn.as_ref().is_some_and(|latest| latest == turn_id)) {
        return Ok(());
    }
    let turns = connection.pages(TurnsList { limit: 100, ..TurnsList::latest(thread.id()) }).await;
    if turns.map_err(Error::explained)?.iter().any(|turn| turn.id == *turn_id) {
        return Ok(());
    }
    let message = format!("The thread has no turn {turn_id} to revert. Choose one of those that it still has.");
    Err(Error::new(Code::ThreadNotFound, message))
}
