//! The turns around a fork.

use serde_json::json;

use crate::connection::Connection;
use crate::event::Key;
use crate::threads::Origin;
use crate::wire::Lane;

/// The same fork, named by what follows its last turn. Codex refuses to end one with a turn that never finished, as
/// after a crash.
pub async fn by_next_turn(connection: &Connection, origin: &Origin) -> Option<Origin> {
    let Origin::Fork { thread_id, last_turn_id: Some(last), .. } = origin else { return None };
    let params = json!({ "threadId": thread_id, "limit": 100, "sortDirection": "asc", "itemsView": "notLoaded" });
    let turns = connection.pages(Lane::Normal, "thread/turns/list", params).await.ok()?;
    let next = turns.get(turns.iter().position(|turn| turn["id"] == **last)? + 1);
    let before_turn_id = next.and_then(|turn| turn["id"].as_str()).map(String::from);
    Some(Origin::Fork { thread_id: thread_id.clone(), last_turn_id: None, before_turn_id })
}

/// A fork's response has no turns. The fork works without this; its binding then comes with its first turn.
pub async fn learn_latest_turn(connection: &Connection, key: Key) -> Option<()> {
    let thread_id = connection.host.peek(|state| Some(state.threads.get(key)?.id.clone()))?;
    let params = json!({ "threadId": thread_id, "limit": 1, "sortDirection": "desc", "itemsView": "notLoaded" });
    let page = connection.request("thread/turns/list", params).await.ok()?;
    connection.host.with(|state| {
        state.threads.get_mut(key)?.latest_turn.get_or_insert(page["data"][0]["id"].as_str()?.into());
        state.announce(key);
        Some(())
    })
}
