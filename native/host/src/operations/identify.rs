//! Finds the owner of a thread that has spoken without being introduced.

use std::sync::Arc;
use std::time::Duration;

use serde_json::json;

use crate::connection::Connection;
use crate::host::Shared;
use crate::wire::Lane;

/// Messages wait no longer than this for each step. Then they count as nobody's, and requests are refused.
const PATIENCE: Duration = Duration::from_secs(5);
const MAX_DEPTH: usize = 16;

pub async fn identify(host: &Arc<Shared>, thread_id: &str) {
    let Some(connection) = Connection::current(host) else { return };
    let named = host.until(|state| !state.is_holding(thread_id) || !state.is_naming_a_thread());
    host.within(host.options.request_timeout(), named).await;
    tokio::select! {
        biased;
        () = host.until(|state| !state.is_holding(thread_id)) => {}
        _ = host.within(PATIENCE, trace_ancestors(&connection, thread_id)) => host.with(|state| state.let_through(thread_id)),
    }
}

async fn trace_ancestors(connection: &Connection, thread_id: &str) -> Option<()> {
    let host = &connection.host;
    let mut lineage = vec![thread_id.to_owned()];
    while lineage.len() <= MAX_DEPTH {
        let reply =
            connection.request_in(Lane::Urgent, "thread/read", json!({ "threadId": lineage.last() })).await.ok()?;
        let Some(parent) = reply["thread"]["parentThreadId"].as_str() else { break };
        let adopted = host.with(|state| {
            let key = state.threads.owner(parent)?;
            let cause = state.threads.get(key)?.cause(parent, None);
            lineage.iter().rev().for_each(|agent_id| state.adopt(key, agent_id, &cause));
            Some(())
        });
        if adopted.is_some() {
            return adopted;
        }
        lineage.push(parent.into());
    }
    // The sub-agent of an unbound thread is not remembered: its parent may be bound later.
    (lineage.len() == 1).then(|| host.with(|state| state.mark_foreign(thread_id)))
}
