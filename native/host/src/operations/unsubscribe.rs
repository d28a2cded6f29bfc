//! Has Codex unload threads, by unsubscribing from them and, where that is not enough, by archiving.

use std::time::Duration;

use futures_util::future::join_all;

use super::{archive, stop};
use crate::base::Result;
use crate::codex::requests::Unsubscribe;
use crate::codex::version;
use crate::server::Connection;
use crate::state::Unload;

/// How long a gentle step gets before the next is taken. Codex needs two seconds to end a thread's MCP servers.
pub fn patience(connection: &Connection) -> Duration {
    Duration::from_secs(5).min(connection.host.options.request_timeout())
}

pub fn unloads_on_request(connection: &Connection) -> bool {
    connection.codex_version().as_deref().is_some_and(version::unloads_on_request)
}

/// Returns when Codex has confirmed that it has none of these threads. A parent comes before its sub-agents.
pub async fn unload(connection: &Connection, ids: &[String]) -> Result<()> {
    let unload = async {
        let outcomes = join_all(ids.iter().map(|id| unsubscribe(connection, id))).await;
        let still_loaded = ids.iter().zip(outcomes).filter(|(_, outcome)| !matches!(outcome, Ok(true)));
        archive::unload(connection, &still_loaded.map(|(id, _)| id.clone()).collect::<Vec<_>>()).await
    };
    connection.while_unloading(ids, unload).await
}

/// True if Codex has unloaded the thread.
async fn unsubscribe(connection: &Connection, thread_id: &str) -> Result<bool> {
    let reply = connection.request(Unsubscribe { thread_id: thread_id.into() }).await?;
    if reply.status.as_deref() == Some("notLoaded") {
        return Ok(true);
    }
    if !unloads_on_request(connection) {
        return Ok(false);
    }
    let until_closed = async {
        loop {
            connection
                .while_alive(connection.until(|server| server.unloads.get(thread_id) != Some(&Unload::Awaited)))
                .await?;
            if connection.read(|server| server.unloads.get(thread_id) != Some(&Unload::HeldByTurn)) {
                return Ok(true);
            }
            // Nobody would see this turn.
            connection.update_quietly(|server| server.unloads.insert(thread_id.into(), Unload::Awaited));
            stop::interrupt_blindly(connection, thread_id).await?;
        }
    };
    connection.host.within(patience(connection), until_closed).await.unwrap_or(Ok(false))
}
