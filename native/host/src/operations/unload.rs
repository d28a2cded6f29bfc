//! Takes all of a thread's rights away. That is done when Codex has confirmed that the thread and its sub-agents are
//! unloaded, and the process table shows none of their processes. Only if Codex will not confirm it is the server replaced.

use std::time::Duration;

use futures_util::future::join_all;

use super::guard::ThreadGuard;
use super::{Call, archive, full_disk, goals, identify, stop};
use crate::base::{Code, Error, Result};
use crate::codex::requests::{LoadedList, Unsubscribe};
use crate::codex::{Refusal, version};
use crate::owners::{Ended, Owned, Role};
use crate::server::Connection;
use crate::state::{Hold, Unload};
use crate::threads::{History, Thread};

/// How long a gentle step gets before the next is taken. Codex needs two seconds to end a thread's MCP servers.
const PATIENCE: Duration = Duration::from_secs(5);
const MCP_POLL: Duration = Duration::from_millis(20);
/// Each round unloads the sub-agents that have turned up during the last.
const MAX_ROUNDS: usize = 8;

pub async fn release(call: &Call, (): ()) -> Result<()> {
    let (host, key) = (&call.host, call.thread);
    let _unfinished = host.hold(Hold::Stop);
    host.update(|state| state.release(key));
    let Some(thread) = ThreadGuard::lock(host, key).await else { return Ok(()) };
    let unloaded = unload(&thread).await;
    host.update(|state| state.remove_thread(key, &thread.lock));
    unloaded.map(drop)
}

/// For a thread that has lost its rights through a breach, or that Codex has closed.
pub async fn finish_if_unloading(thread: &ThreadGuard) -> Result<()> {
    if thread.read(|thread| thread.rights.is_unloading()) { unload(thread).await.map(drop) } else { Ok(()) }
}

/// True if that paused a goal. It fails only if a process could not be ended; the thread is unloaded all the same.
pub async fn unload(thread: &ThreadGuard) -> Result<bool> {
    let (host, key) = (&thread.host, thread.key);
    let Some(connection) = thread.connection() else { return Ok(false) };
    let _unfinished = host.hold(Hold::Stop);
    host.update(|state| state.begin_unloading(key, None));

    // These steps make for a tidy end. Whether or not they succeed, the unloading ends the goal and the turns too.
    let had_goal = thread.read(|thread| thread.rights.turns().has_active_goal());
    let had_goal = goals::pause_if_active(thread, &connection).await.unwrap_or(had_goal);
    let _ = stop::interrupt_stopped_turns(thread, &connection, patience(&connection)).await;
    connection.end_rights(key, Ended::Everything);
    let has_run = thread.read(|thread| thread.rights.turns().has_had_any());
    if has_run {
        let _ = connection.sweep().await;
    }

    if full_disk::puts_off_unloading(thread).await {
        let confirmed = connection.confirm_ended(key).await;
        host.update(|state| state.settle_turns(key, |_| true));
        return confirmed.map(|()| false);
    }

    let way = thread.read(|thread| Way::Unsubscribe {
        may_be_running: thread.rights.turns().is_expecting() || thread.turn().is_some(),
        may_be_unstored: thread.history != History::Stored,
    });
    or_replace(&connection, unload_family(thread, &connection, way).await).await;
    // Again, for what it has started meanwhile.
    connection.end_rights(key, Ended::Everything);
    let (confirmed, _) = tokio::join!(connection.confirm_ended(key), mcp_servers_ended(thread, &connection));
    host.update(|state| state.finish_unloading(key, &thread.lock, None));
    if has_run {
        stop::look_again_soon(&connection);
    }
    confirmed.map(|()| had_goal)
}

/// An older Codex confirms first, and takes up to two seconds more to end the thread's MCP servers. They are only waited
/// for: whose they are is known by their start times alone.
async fn mcp_servers_ended(thread: &ThreadGuard, connection: &Connection) {
    let is_own = |process: &Owned| process.role == Role::McpServer && process.thread == Some(thread.key);
    let until_gone = async {
        while !unloads_on_request(connection) && connection.processes().await.is_ok_and(|all| all.iter().any(is_own)) {
            tokio::time::sleep(MCP_POLL).await;
        }
    };
    thread.host.within(patience(connection), until_gone).await;
}

fn unloads_on_request(connection: &Connection) -> bool {
    connection.read(|server| server.info().is_some_and(|info| version::unloads_on_request(&info.codex_version)))
}

/// True if `unload_agents` would reach every sub-agent. One that Codex has unloaded by itself comes back with the rights
/// that it had, for as long as its parent stays loaded.
pub async fn are_all_agents_loaded(thread: &ThreadGuard, connection: &Connection) -> Result<bool> {
    let agents = thread.read(Thread::family).split_off(1);
    let loaded = if agents.is_empty() { Vec::new() } else { connection.pages(LoadedList {}).await? };
    Ok(agents.iter().all(|id| loaded.contains(id)) && !thread.read(|thread| thread.work.has_closed_agent))
}

/// Leaves the thread itself loaded. A sub-agent that is woken again has its parent's rights of that time.
pub async fn unload_agents(thread: &ThreadGuard, connection: &Connection) {
    let _unfinished = thread.host.hold(Hold::Stop);
    or_replace(connection, unload_family(thread, connection, Way::ArchiveOnly).await).await;
    thread.update(|thread, _| thread.work.has_closed_agent = false);
}

/// For a thread that the server has loaded and that nobody has.
pub async fn unload_abandoned(connection: &Connection, thread_id: String) -> Result<()> {
    let is_wanted = connection.host.read(|state| {
        let owner = state.threads.owner(&thread_id).and_then(|key| state.threads.get(key));
        owner.is_some_and(|thread| !thread.rights.is_unloaded())
    });
    if is_wanted { Ok(()) } else { unload_by_id(connection, &[thread_id], Way::default()).await }
}

async fn or_replace(connection: &Connection, outcome: Result<()>) {
    if let Err(error) = outcome {
        connection.replace(&format!("it would not give up a thread ({})", error.message.trim_end_matches('.')));
        connection.ended().await;
    }
}

fn patience(connection: &Connection) -> Duration {
    PATIENCE.min(connection.host.options.request_timeout())
}

async fn unload_family(thread: &ThreadGuard, connection: &Connection, mut way: Way) -> Result<()> {
    let mut ids = thread.read(Thread::family).split_off(usize::from(way == Way::ArchiveOnly));
    for _ in 0..MAX_ROUNDS {
        unload_by_id(connection, &ids, way).await?;
        if way != Way::ArchiveOnly {
            way = Way::default();
        }
        thread.host.update(|state| ids.iter().for_each(|id| state.remove_agent(thread.key, id)));
        if thread.read(|thread| thread.rights.turns().has_had_any()) {
            find_unannounced_agents(connection).await?;
        }
        ids = thread.read(Thread::family).into_iter().skip(1).collect();
        if ids.is_empty() {
            return Ok(());
        }
    }
    Err(Error::new(Code::ServerError, "its sub-agents kept coming back"))
}

/// One that was being spawned as its parent was interrupted has not spoken yet, and no item names it.
async fn find_unannounced_agents(connection: &Connection) -> Result<()> {
    let mut loaded = match connection.pages(LoadedList {}).await {
        Err(error) if error.is_refusal(&[Refusal::UnknownMethod]) => return Ok(()),
        loaded => loaded?,
    };
    connection.host.read(|state| loaded.retain(|id| state.may_be_unknown_agent(id)));
    join_all(loaded.iter().map(|id| identify::find_owner(connection, id))).await;
    Ok(())
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Way {
    /// With archiving for what that does not unload. The fields are about the first of the threads.
    Unsubscribe { may_be_running: bool, may_be_unstored: bool },
    /// For sub-agents whose parent stays loaded. It would remember the rights of one that is only unsubscribed.
    ArchiveOnly,
}

impl Default for Way {
    fn default() -> Self {
        Self::Unsubscribe { may_be_running: false, may_be_unstored: false }
    }
}

/// Returns when Codex has confirmed that it has none of these threads. A parent comes before its sub-agents.
pub async fn unload_by_id(connection: &Connection, ids: &[String], way: Way) -> Result<()> {
    connection.until(|server| !ids.iter().any(|id| server.unloads.contains_key(id))).await;
    connection.update_quietly(|server| server.unloads.extend(ids.iter().map(|id| (id.clone(), Unload::Awaited))));
    let _forget = connection.host.finally(|state| {
        connection.server_mut(state).into_iter().for_each(|server| server.unloads.retain(|id, _| !ids.contains(id)));
    });
    let Way::Unsubscribe { may_be_running, may_be_unstored } = way else {
        return archive::unload(connection, ids, None).await;
    };
    if let Some(id) = ids.first().filter(|_| may_be_running) {
        stop::interrupt_blindly(connection, id).await?;
    }
    let mut still_loaded = Vec::new();
    for (id, outcome) in ids.iter().zip(join_all(ids.iter().map(|id| unsubscribe(connection, id))).await) {
        // A server that has ended fails the next step in the same way.
        still_loaded.extend((!outcome.unwrap_or(false)).then(|| id.clone()));
    }
    let unstored = ids.first().filter(|_| may_be_unstored);
    if still_loaded.is_empty() { Ok(()) } else { archive::unload(connection, &still_loaded, unstored).await }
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
