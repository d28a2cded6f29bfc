//! Finds the owner of a thread that has spoken without being introduced.

use std::time::Duration;

use crate::codex::ThreadStatus;
use crate::codex::requests::ThreadRead;
use crate::server::Connection;

/// Messages wait no longer than this for the lookup. Then they count as nobody's, and requests are refused.
const PATIENCE: Duration = Duration::from_secs(5);
const MAX_DEPTH: usize = 16;

pub async fn identify(connection: &Connection, thread_id: &str) {
    let host = &connection.host;
    let look_up = async {
        host.within(PATIENCE, find_owner(connection, thread_id)).await;
        // It may be a new thread of the app's, which its reply is about to name.
        host.within(host.options.request_timeout(), host.until(|state| !state.is_opening_a_thread())).await;
        host.update(|state| state.deliver_held(thread_id));
    };
    tokio::select! {
        biased;
        () = host.until(|state| !state.is_holding_back(thread_id)) => {}
        () = look_up => {}
    }
}

/// Adds the thread, and the ancestors between, to the sub-agents of the bound thread that it descends from, if any.
pub async fn find_owner(connection: &Connection, thread_id: &str) -> Option<()> {
    let host = &connection.host;
    let mut lineage = Vec::new();
    let mut next = thread_id.to_owned();
    while lineage.len() < MAX_DEPTH {
        let summary = connection.request(ThreadRead { thread_id: next.clone() }).await.ok()?.thread;
        let Some(parent) = summary.parent_thread_id else { break };
        lineage.push((std::mem::replace(&mut next, parent), summary.status != Some(ThreadStatus::NotLoaded)));
        let was_added = host.update(|state| {
            let key = state.threads.owner(&next)?;
            let cause = state.threads.get(key)?.cause(&next, None);
            for (agent_id, is_loaded) in lineage.iter().rev() {
                // What it has said is the thread's to hear, even if it has been closed since.
                state.add_agent(key, agent_id, &cause);
                if !is_loaded && state.threads.get(key)?.work.agent_turn(agent_id).is_none() {
                    state.remove_agent(key, agent_id);
                }
            }
            // The thread may have left the server, and then takes no sub-agent.
            state.deliver_held(thread_id);
            Some(())
        });
        if was_added.is_some() {
            return was_added;
        }
    }
    // The sub-agent of an unbound thread is not remembered: its parent may be bound later.
    lineage.is_empty().then(|| host.update(|state| state.mark_as_no_agent(thread_id)))
}
