//! Takes all of a thread's rights away. That is done when Codex has confirmed that the thread and its sub-agents are
//! unloaded, and the process table shows none of their processes. Only if Codex will not confirm it is the server replaced.

use std::time::Duration;

use futures_util::future::{BoxFuture, join_all};

use super::guard::ThreadGuard;
use super::unsubscribe::{patience, unloads_on_request};
use super::{Call, archive, full_disk, goals, identify, queue, stop, unsubscribe};
use crate::base::{Code, Error, Result};
use crate::codex::Refusal;
use crate::codex::requests::LoadedList;
use crate::owners::{Ended, Owned, Role};
use crate::server::Connection;
use crate::state::Hold;
use crate::threads::Thread;

const MCP_POLL: Duration = Duration::from_millis(20);
const MAX_TRIES: usize = 4;
/// Each round unloads the sub-agents that have turned up during the last.
const MAX_ROUNDS: usize = 8;

pub async fn release(call: &Call, (): ()) -> Result<()> {
    let (host, key) = (&call.host, call.thread);
    let _unfinished = host.hold(Hold::Stop);
    host.update(|state| state.release(key));
    let locked = stop::killing_if_slow(host, key, |_| vec![Ended::Everything], ThreadGuard::lock(host, key));
    let Some(thread) = locked.await else { return Ok(()) };
    let unloaded = unload(&thread).await;
    host.update(|state| state.remove_thread(key, &thread.lock));
    unloaded.map(drop)
}

/// For a thread that has lost its rights through a breach, or that Codex has closed.
pub async fn finish_if_unloading(thread: &ThreadGuard) -> Result<()> {
    if thread.read(|thread| thread.rights.is_unloading()) { unload(thread).await.map(drop) } else { Ok(()) }
}

/// True if that paused a goal. It fails only if a process could not be ended; the thread is unloaded all the same.
pub fn unload(thread: &ThreadGuard) -> BoxFuture<'_, Result<bool>> {
    // Nearly every operation can end in this, and would have to carry its whole state.
    Box::pin(take_rights_away(thread))
}

async fn take_rights_away(thread: &ThreadGuard) -> Result<bool> {
    let (host, key) = (&thread.host, thread.key);
    let Some(connection) = thread.connection() else { return queue::put_back(thread).await.map(|()| false) };
    let _unfinished = host.hold(Hold::Stop);
    host.update(|state| state.begin_unloading(key, None));

    // These steps make for a tidy end. Whether or not they succeed, the unloading ends the goal and the turns too.
    let had_goal = thread.read(|thread| thread.rights.turns().has_active_goal());
    let wind_down = async {
        let had_goal = goals::pause_if_active(thread, &connection).await.unwrap_or(had_goal);
        let _ = stop::interrupt_stopped_turns(thread, &connection, patience(&connection)).await;
        had_goal
    };
    let had_goal = stop::killing_if_slow(host, key, |_| vec![Ended::Everything], wind_down).await;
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

    unload_or_replace(thread, &connection, Part::Family).await;
    // Again, for what it has started meanwhile.
    connection.end_rights(key, Ended::Everything);
    let (confirmed, _) = tokio::join!(connection.confirm_ended(key), mcp_servers_ended(thread, &connection));
    host.update(|state| state.finish_unloading(key, &thread.lock, None));
    if has_run {
        stop::look_again_soon(&connection);
    }
    confirmed.and(queue::put_back(thread).await).map(|()| had_goal)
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

/// True if `unload_agents` would reach every sub-agent. One that Codex has unloaded by itself comes back with the rights
/// that it had, for as long as its parent stays loaded.
pub async fn are_all_agents_loaded(thread: &ThreadGuard, connection: &Connection) -> Result<bool> {
    let agents = thread.read(Thread::agents);
    let loaded = if agents.is_empty() { Vec::new() } else { connection.pages(LoadedList {}).await? };
    Ok(agents.iter().all(|id| loaded.contains(id)) && !thread.read(|thread| thread.work.has_closed_agent))
}

/// Leaves the thread itself loaded. A sub-agent that is woken again has its parent's rights of that time.
pub async fn unload_agents(thread: &ThreadGuard, connection: &Connection) {
    let _unfinished = thread.host.hold(Hold::Stop);
    unload_or_replace(thread, connection, Part::Agents).await;
    thread.update(|thread, _| thread.work.has_closed_agent = false);
}

/// For a thread that the server has loaded and that nobody has.
pub async fn unload_abandoned(connection: &Connection, thread_id: String) -> Result<()> {
    let is_wanted = connection.host.read(|state| {
        let owner = state.threads.owner(&thread_id).and_then(|key| state.threads.get(key));
        owner.is_some_and(|thread| !thread.rights.is_unloaded())
    });
    if is_wanted { Ok(()) } else { unsubscribe::unload(connection, &[thread_id]).await }
}

#[derive(Clone, Copy, PartialEq)]
enum Part {
    Family,
    Agents,
}

/// A server that is only slow or busy gets further tries. One that is dead fails its probe meanwhile.
async fn unload_or_replace(thread: &ThreadGuard, connection: &Connection, part: Part) {
    for tries in 1.. {
        match unload_part(thread, connection, part).await {
            Ok(()) => return,
            Err(error) if matches!(error.code, Code::Timeout | Code::Overloaded) && tries < MAX_TRIES => {}
            Err(error) => {
                connection.replace(&format!("it would not give up a thread ({})", error.message.trim_end_matches('.')));
                connection.ended().await;
                return;
            }
        }
    }
}

async fn unload_part(thread: &ThreadGuard, connection: &Connection, part: Part) -> Result<()> {
    let agents = || thread.read(Thread::agents);
    let mut ids = if part == Part::Family { thread.read(Thread::family) } else { agents() };
    // A turn keeps its thread loaded, and this one may not even be announced.
    if part == Part::Family && thread.read(|thread| thread.rights.turns().is_expecting() || thread.turn().is_some()) {
        stop::interrupt_blindly(connection, &thread.id()).await?;
    }
    for _ in 0..MAX_ROUNDS {
        // A parent that stays loaded would remember the rights of a sub-agent that is only unsubscribed. That of an
        // ephemeral thread is not stored, so it can be neither archived nor woken again.
        if part == Part::Agents && !thread.read(|thread| thread.spec.is_ephemeral()) {
            connection.while_unloading(&ids, archive::unload(connection, &ids)).await?;
        } else {
            unsubscribe::unload(connection, &ids).await?;
        }
        thread.host.update(|state| ids.iter().for_each(|id| state.remove_agent(thread.key, id)));
        if thread.read(|thread| thread.rights.turns().has_had_any()) {
            find_unannounced_agents(connection).await?;
        }
        ids = agents();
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
