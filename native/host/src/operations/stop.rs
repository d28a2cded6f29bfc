//! Really stopping a turn. Codex's interrupt ends the turn, and leaves its commands and sub-agents running.
//!
//! If Codex does not confirm a step, the thread is unloaded, which ends more than was asked and harms no other thread.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use super::guard::ThreadGuard;
use super::{Call, commands, goals, policy, unload};
use crate::approvals::Decision;
use crate::base::{Error, Key, Result, trace};
use crate::codex::requests::{Interrupt, Request};
use crate::owners::Ended;
use crate::server::{Connection, Context};
use crate::state::{Hold, State};
use crate::threads::Thread;

/// Codex refuses to interrupt a turn that it has accepted but not yet started.
const RETRY_PAUSE: Duration = Duration::from_millis(25);
/// Each time that it has refused this often, it is told to interrupt whatever it is doing.
const REFUSALS_BEFORE_BLIND: u32 = 40;
const MAX_REFUSALS: u32 = 200;
const LONGEST_KILL_DELAY: Duration = Duration::from_millis(200);
/// A command that was being spawned as its turn ended can appear a moment later.
const SECOND_LOOK: Duration = Duration::from_millis(250);

/// Stops a turn and what it started, and pauses the thread's goal.
pub async fn interrupt(call: &Call, turn_id: String) -> Result<()> {
    call.host.update(|state| state.stop_turn_for_user(call.thread, &turn_id));
    finish_stop(&call.host, call.thread).await
}

/// The same for the latest turn, and for one that the server is beginning.
pub async fn interrupt_latest(call: &Call) -> Result<()> {
    let has_any = call.host.update(|state| {
        let thread = state.threads.get_mut(call.thread).filter(|thread| thread.rights.turns().has_had_any())?;
        let turns = thread.rights.turns_mut();
        thread.latest_turn.iter().for_each(|turn_id| turns.stop_for_user(turn_id));
        turns.is_expecting().then(|| turns.stop_server_turns());
        Some(())
    });
    if has_any.is_some() { finish_stop(&call.host, call.thread).await } else { Ok(()) }
}

pub async fn finish_stop(host: &Arc<Context>, key: Key) -> Result<()> {
    let _unfinished = host.hold(Hold::Stop);
    let stopped = |thread: &Thread| thread.rights.turns().unfinished_stops().iter().cloned().map(Ended::Turn).collect();
    killing_if_slow(host, key, stopped, stop_under_lock(host, key)).await
}

/// Processes are normally killed once their turn has ended, or the model would react to their death. But they must not
/// run on while `work` waits for a server that is frozen or busy.
pub async fn killing_if_slow<T>(
    host: &Arc<Context>,
    key: Key,
    ended: fn(&Thread) -> Vec<Ended>,
    work: impl Future<Output = T>,
) -> T {
    let kill = async {
        tokio::time::sleep(LONGEST_KILL_DELAY).await;
        if let Some(connection) = Connection::current(host) {
            host.read_thread(key, ended).into_iter().for_each(|what| connection.end_rights(key, what));
            sweep_after(&connection, Duration::ZERO);
        }
        std::future::pending::<Infallible>().await
    };
    tokio::select! {
        biased;
        value = work => value,
        never = kill => match never {},
    }
}

async fn stop_under_lock(host: &Arc<Context>, key: Key) -> Result<()> {
    let Some(thread) = ThreadGuard::lock(host, key).await else { return Ok(()) };
    // Whoever is unloading the thread may still be waiting for the lock, and the caller has to see the end of it.
    unload::finish_if_unloading(&thread).await?;
    let Some(connection) = thread.connection() else { return Ok(()) };
    if thread.read(|thread| thread.rights.turns().stops_server_turns())
        && let Err(error) = call_off_server_turns(&thread, &connection).await
    {
        return unload_instead(&thread, &error).await;
    }
    end_stopped_work(&thread, &connection).await
}

/// Pauses the goal, and catches the turn that it or the queue may have set off already.
async fn call_off_server_turns(thread: &ThreadGuard, connection: &Connection) -> Result<()> {
    goals::pause_if_active(thread, connection).await?;
    if thread.read(|thread| thread.rights.turns().is_expecting()) {
        interrupt_blindly(connection, &thread.id()).await?;
        thread.until(|thread| !thread.rights.turns().is_expecting()).await;
    }
    Ok(())
}

/// Stops the sub-agents and any turn that the server is beginning, and has Codex confirm the thread's new policy. The
/// caller goes on with `end_stopped_work`.
pub async fn change_policy_in_place(thread: &ThreadGuard, connection: &Connection) -> Result<()> {
    thread.update(|thread, _| {
        thread.rights.turns_mut().stop_server_turns();
        thread.work.stop_agents();
    });
    if thread.read(|thread| thread.rights.turns().has_had_any()) {
        interrupt_blindly(connection, &thread.id()).await?;
    }
    // Codex takes both in order. Once the echo is here, no turn that was set off under the old policy is left.
    policy::sync(thread, connection).await
}

/// Ends every turn that is marked as stopped, with its sub-agents' turns and all their processes.
pub async fn end_stopped_work(thread: &ThreadGuard, connection: &Connection) -> Result<()> {
    let (host, key) = (&thread.host, thread.key);
    if let Err(error) = interrupt_stopped_turns(thread, connection, host.options.request_timeout()).await {
        return unload_instead(thread, &error).await;
    }
    let stopped = thread.update(|thread, lock| thread.rights.turns_mut().finish_stops(lock));
    stopped.iter().for_each(|turn_id| connection.end_rights(key, Ended::Turn(turn_id.clone())));
    // This look comes first, while each process can still be traced through its parent.
    let (swept, terminated) = (connection.sweep().await, commands::terminate_stopped(thread, connection).await);
    let confirmed = match terminated {
        Err(error) => return unload_instead(thread, &error).await,
        Ok(0) if swept.is_ok_and(|alive| alive.is_empty()) => Ok(()),
        Ok(_) => connection.confirm_ended(key).await,
    };
    host.update(|state| state.settle_turns(key, |id| stopped.iter().any(|turn_id| turn_id == id)));
    look_again_soon(connection);
    confirmed
}

async fn unload_instead(thread: &ThreadGuard, error: &Error) -> Result<()> {
    tracing::warn!(error = trace::word(error.code), "a stop was not confirmed; unloading the thread");
    unload::unload(thread).await.map(drop)
}

pub fn look_again_soon(connection: &Connection) {
    sweep_after(connection, SECOND_LOOK);
}

fn sweep_after(connection: &Connection, delay: Duration) {
    let own = connection.clone();
    connection.host.spawn(async move {
        if own.while_alive(tokio::time::sleep(delay)).await.is_ok() {
            // The operation's own look reports any trouble.
            let _ = own.sweep().await;
        }
    });
}

/// Returns when none of the turns that have to stop is running.
pub async fn interrupt_stopped_turns(thread: &ThreadGuard, connection: &Connection, patience: Duration) -> Result<()> {
    let host = &thread.host;
    let next = || thread.read(|thread| thread.turns_to_interrupt().next().map(|(thread_id, _)| thread_id.to_owned()));
    let until_none_runs = async {
        loop {
            while let Some(thread_id) = next() {
                interrupt_one(thread, connection, &thread_id).await?;
            }
            // One of these may yet turn out to be a sub-agent.
            let unknown = host.read(State::unknown_thread_ids);
            let is_open = |state: &State, id: &String| state.is_holding_back(id) && state.may_be_unknown_agent(id);
            host.until(|state| !unknown.iter().any(|id| is_open(state, id))).await;
            match thread
                .update(|thread, _| thread.work.take_expected_agent(|cause| thread.rights.turns().was_stopped(cause)))
            {
                Some(agent_id) => interrupt_blindly(connection, &agent_id).await?,
                None if next().is_none() => return Ok(()),
                None => {}
            }
        }
    };
    host.within(patience, until_none_runs).await.unwrap_or_else(|| Err(Error::timeout(Interrupt::METHOD, patience)))
}

/// Returns when the turn has ended. Older servers do not answer for a turn that ended by itself meanwhile.
async fn interrupt_one(thread: &ThreadGuard, connection: &Connection, thread_id: &str) -> Result<()> {
    let running = |thread: &Thread| {
        thread.turns_to_interrupt().find(|(id, _)| *id == thread_id).map(|(_, turn_id)| turn_id.to_owned())
    };
    let insist = async {
        let mut refusals = 0;
        while let Some(turn_id) = thread.read(running) {
            let request = connection.request(Interrupt { thread_id: thread_id.into(), turn_id: turn_id.clone() });
            // After the interrupt is on its way, or the model would go on with the refusal.
            let withdraw =
                async { thread.host.update(|state| state.withdraw_turn_prompts(thread_id, &Decision::Cancel)) };
            match tokio::join!(biased; request, withdraw).0 {
                Ok(_) => thread.until(|thread| running(thread).is_none_or(|now| now != turn_id)).await,
                Err(error) if error.refusal().is_none() || refusals == MAX_REFUSALS => return Err(error),
                Err(_) => {
                    refusals += 1;
                    if refusals % REFUSALS_BEFORE_BLIND == 0 {
                        interrupt_blindly(connection, thread_id).await?;
                    }
                    tokio::time::sleep(RETRY_PAUSE).await;
                }
            }
        }
        Ok(())
    };
    tokio::select! {
        biased;
        () = thread.until(|thread| running(thread).is_none()) => Ok(()),
        outcome = insist => outcome,
    }
}

/// Interrupts whatever the thread is doing, even a turn that has not been announced. A refusal means that it is idle.
pub async fn interrupt_blindly(connection: &Connection, thread_id: &str) -> Result<()> {
    match connection.request(Interrupt { thread_id: thread_id.into(), turn_id: String::new() }).await {
        Err(error) if error.refusal().is_none() => Err(error),
        _ => Ok(()),
    }
}
