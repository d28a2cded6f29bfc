//! Archiving is the only way to make Codex unload a thread now. It is undone at once, and the app does not hear of it
//! for that thread. Codex also archives the thread's sub-agents, which can be woken all the same.

use serde_json::json;

use super::eviction_notes;
use super::server::delay_stop;
use crate::connection::Connection;
use crate::error::{Code, Result};
use crate::wire::Lane;

/// A sub-agent that is woken afterwards has its parent's rights of that time.
pub async fn evict(connection: &Connection, thread_id: &str) -> Result<()> {
    let host = &connection.host;
    let _unfinished = delay_stop(host);
    host.peek(|state| state.archived_by_us.insert(thread_id.into()));
    eviction_notes::write(host, thread_id).await;
    match connection.request_in(Lane::Urgent, "thread/archive", json!({ "threadId": thread_id })).await {
        Ok(_) => unarchive(connection, thread_id).await,
        Err(error) if error.code == Code::ServerError => {
            host.peek(|state| state.archived_by_us.remove(thread_id));
            eviction_notes::remove(host, thread_id).await;
            let loaded = connection.pages(Lane::Urgent, "thread/loaded/list", json!({})).await?;
            if loaded.contains(&json!(thread_id)) { Err(error) } else { Ok(()) }
        }
        Err(error) => Err(error),
    }
}

/// Before a new server is used: finishes the evictions that the end of an earlier server, or of an app, cut short.
pub async fn finish_earlier(connection: &Connection) -> Result<()> {
    let mut unfinished = connection.host.peek(|state| state.archived_by_us.clone());
    unfinished.extend(eviction_notes::list(&connection.host).await);
    for thread_id in unfinished {
        unarchive(connection, &thread_id).await?;
    }
    Ok(())
}

/// Before a resume: finishes an eviction that timed out or that another app left, or does one that was put off.
pub async fn clear_the_way(connection: &Connection, thread_id: &str) -> Result<()> {
    let host = &connection.host;
    if host.peek(|state| state.archived_by_us.contains(thread_id)) || eviction_notes::exists(host, thread_id).await {
        unarchive(connection, thread_id).await?;
    }
    if host.peek(|state| connection.link(state).is_some_and(|link| link.stale_threads.remove(thread_id))) {
        evict(connection, thread_id).await?;
    }
    Ok(())
}

async fn unarchive(connection: &Connection, thread_id: &str) -> Result<()> {
    let host = &connection.host;
    // `thread/unarchived` takes it out again.
    host.peek(|state| state.archived_by_us.insert(thread_id.into()));
    match connection.request_in(Lane::Urgent, "thread/unarchive", json!({ "threadId": thread_id })).await {
        Err(error) if error.code == Code::ServerError => {
            host.peek(|state| state.archived_by_us.remove(thread_id));
            // Any other refusal may pass, as when another process is in the middle of this eviction.
            if !error.server_says("no archived rollout") {
                return Ok(());
            }
        }
        outcome => drop(outcome?),
    }
    eviction_notes::remove(host, thread_id).await;
    Ok(())
}
