//! The turns around a fork.

use super::guard::ThreadGuard;
use crate::codex::requests::TurnsList;
use crate::server::Connection;
use crate::threads::Origin;

fn turns_of(thread_id: String, limit: u32, sort_direction: &'static str) -> TurnsList {
    TurnsList { thread_id, limit, sort_direction, items_view: "notLoaded" }
}

/// The same fork, named by what follows its last turn. Codex refuses to end one with a turn that never finished, as
/// after a crash.
pub async fn by_next_turn(connection: &Connection, origin: &Origin) -> Option<Origin> {
    let Origin::Fork { thread_id, last_turn_id: Some(last), .. } = origin else { return None };
    let turns = connection.pages(turns_of(thread_id.clone(), 100, "asc")).await.ok()?;
    let before_turn_id = turns.get(turns.iter().position(|turn| turn.id == *last)? + 1).map(|turn| turn.id.clone());
    Some(Origin::Fork { thread_id: thread_id.clone(), last_turn_id: None, before_turn_id })
}

/// A fork's reply has no turns. The fork works without this; its binding then comes with its first turn.
pub async fn learn_latest_turn(thread: &ThreadGuard, connection: &Connection) -> Option<()> {
    let latest = connection.request(turns_of(thread.id(), 1, "desc")).await.ok()?.data.into_iter().next()?;
    thread.host.update(|state| {
        state.threads.get_mut(thread.key)?.latest_turn.get_or_insert(latest.id);
        state.announce(thread.key);
        Some(())
    })
}
