//! The turns around a fork.

use super::guard::ThreadGuard;
use crate::codex::requests::TurnsList;
use crate::server::Connection;
use crate::threads::Origin;

/// The same fork, named by what follows its last turn. Codex refuses to end one with a turn that never finished, as
/// after a crash.
pub async fn by_next_turn(connection: &Connection, origin: &Origin) -> Option<Origin> {
    let Origin::Fork { thread_id, last_turn_id: Some(last), .. } = origin else { return None };
    let turns = connection
        .pages(TurnsList { limit: 100, sort_direction: "asc", ..TurnsList::latest(thread_id.clone()) })
        .await
        .ok()?;
    let before_turn_id = turns.get(turns.iter().position(|turn| turn.id == *last)? + 1).map(|turn| turn.id.clone());
    Some(Origin::Fork { thread_id: thread_id.clone(), last_turn_id: None, before_turn_id })
}

/// A fork's reply has no turns. The fork works without this; its binding then comes with its first turn.
pub async fn learn_latest_turn(thread: &ThreadGuard, connection: &Connection) -> Option<()> {
    let latest = connection.request(TurnsList::latest(thread.id())).await.ok()?.data.into_iter().next()?;
    thread.host.update(|state| {
        state.threads.get_mut(thread.key)?.latest_turn.get_or_insert(latest.id);
        state.announce(thread.key);
        Some(())
    })
}
