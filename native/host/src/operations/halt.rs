//! Really stopping things. Codex's interrupt ends a turn, and leaves its commands and sub-agents running.
//!
//! If the server will not stop something, the server is stopped.

use std::sync::Arc;
use std::time::Duration;

use serde_json::{Value, json};
use tokio::sync::OwnedMutexGuard;

use super::evict::evict;
use super::goals;
use super::requests::{end_command, running_commands};
use super::server::delay_stop;
use crate::approvals::Decision;
use crate::connection::Connection;
use crate::error::{Error, Result};
use crate::event::Key;
use crate::host::Shared;
use crate::state::State;
use crate::threads::{Goal, Live, Scope, Thread};
use crate::wire::Lane;

/// Codex refuses to interrupt a turn that it has accepted but not yet started.
const INTERRUPT_RETRY: Duration = Duration::from_millis(25);

/// The server that has the thread, if one does.
pub fn connection_of(host: &Arc<Shared>, key: Key) -> Option<Connection> {
    Connection::current(host).filter(|_| look(host, key, |thread| thread.live.is_some()))
}

fn look<T: Default>(host: &Shared, key: Key, at: impl FnOnce(&Thread) -> T) -> T {
    host.peek(|state| state.threads.get(key).map(at).unwrap_or_default())
}

async fn pass_gate(host: &Shared, key: Key) -> Option<OwnedMutexGuard<()>> {
    Some(look(host, key, |thread| Some(thread.gate.clone()))?.lock_owned().await)
}

/// Stops a turn and what it started, and pauses the thread's goal.
pub async fn stop_turn(host: &Arc<Shared>, key: Key, turn_id: String) {
    let _unfinished = delay_stop(host);
    host.with(|state| state.begin_stopping(key, &turn_id));
    let _gate = pass_gate(host, key).await;
    let mut turns = vec![turn_id];
    if let Some(connection) = connection_of(host, key) {
        let stopped = async {
            let is_current = |live: &Live| {
                [live.turn.as_ref().map(|turn| &turn.id), live.last_goal_turn.as_ref()].contains(&turns.first())
            };
            if look(host, key, |thread| thread.live.as_ref().is_some_and(is_current))
                && pause_goal(&connection, key).await?
            {
                // The goal may have gone on to its next turn before the pause arrived.
                turns.extend(look(host, key, |thread| {
                    thread.turn().filter(|turn| !turn.is_requested).map(|turn| turn.id.clone())
                }));
            }
            halt(&connection, key, &Scope::Turns(turns.clone())).await
        };
        or_replace(&connection, stopped.await).await;
    }
    host.with(|state| turns.iter().for_each(|turn_id| state.finish_stopping(key, Some(turn_id))));
}

pub async fn release(host: &Arc<Shared>, key: Key) {
    let _unfinished = delay_stop(host);
    host.with(|state| {
        state.threads.get_mut(key)?.is_released = true;
        state.withdraw(|prompt| prompt.owner == key, Some(&Decision::Cancel));
        Some(())
    });
    let _gate = pass_gate(host, key).await;
    if let Some(connection) = connection_of(host, key) {
        retire(&connection, key).await;
    }
    host.with(|state| state.forget(key));
}

pub async fn contain(host: &Arc<Shared>, key: Key) {
    let _gate = pass_gate(host, key).await;
    retire_if_in_breach(host, key).await;
}

/// Returns the breach. The caller holds the gate.
pub async fn retire_if_in_breach(host: &Arc<Shared>, key: Key) -> Option<Error> {
    let breach = look(host, key, |thread| thread.live.as_ref()?.breach.clone())?;
    retire(&connection_of(host, key)?, key).await;
    Some(breach)
}

/// Takes the thread off the server, with nothing left that holds its rights. The caller holds the gate.
///
/// True if that paused a goal.
pub async fn retire(connection: &Connection, key: Key) -> bool {
    let host = &connection.host;
    let is = |holds: fn(&Live) -> bool| look(host, key, |thread| thread.live.as_ref().is_some_and(holds));
    let mut had_goal = false;
    let retired = async {
        had_goal = pause_goal(connection, key).await?;
        if is(Live::has_had_turn) {
            halt(connection, key, &Scope::Everything).await?;
        }
        evict_agents(connection, key).await?;
        let thread_id = look(host, key, |thread| thread.id.clone());
        connection.request_in(Lane::Urgent, "thread/unsubscribe", json!({ "threadId": thread_id })).await?;
        // A goal may have set off a turn that we have not heard of, and now never would.
        if is(|live| live.turn.is_some() || live.goal != Goal::Inactive) {
            evict(connection, &thread_id).await?;
        } else if is(|live| !live.is_idle) {
            host.peek(|state| connection.link(state).map(|link| link.stale_threads.insert(thread_id)));
        }
        Ok(())
    };
    or_replace(connection, retired.await).await;
    host.with(|state| state.unload(key, None));
    had_goal
}

/// A sub-agent keeps the reviewer that it was spawned with. The caller holds the gate.
pub async fn retire_agents(connection: &Connection, key: Key) {
    let retired = async {
        interrupt_all(connection, key, &Scope::Everything).await?;
        evict_agents(connection, key).await
    };
    or_replace(connection, retired.await).await;
}

async fn evict_agents(connection: &Connection, key: Key) -> Result<()> {
    for agent_id in look(&connection.host, key, Thread::family).iter().skip(1).rev() {
        evict(connection, agent_id).await?;
    }
    Ok(())
}

async fn or_replace(connection: &Connection, outcome: Result<()>) {
    if let Err(error) = outcome {
        connection.replace(&format!("it would not stop a thread's work ({})", error.message.trim_end_matches('.')));
        connection.ended().await;
    }
}

/// True if the goal was active.
async fn pause_goal(connection: &Connection, key: Key) -> Result<bool> {
    let is_active = |thread: &&Thread| thread.live.as_ref().is_some_and(|live| live.goal == Goal::Active);
    match look(&connection.host, key, |thread| Some(thread).filter(is_active).map(|thread| thread.id.clone())) {
        Some(thread_id) => goals::pause(connection, key, &thread_id).await,
        None => Ok(false),
    }
}

async fn halt(connection: &Connection, key: Key, scope: &Scope) -> Result<()> {
    let host = &connection.host;
    let own_turn = look(host, key, |thread| thread.turn().map(|turn| turn.id.clone()));
    if let Some(turn_id) = own_turn.filter(|turn_id| scope.covers(turn_id)) {
        host.with(|state| state.begin_stopping(key, &turn_id));
    }
    interrupt_all(connection, key, scope).await?;
    for thread_id in look(host, key, Thread::family) {
        end_commands(connection, key, &thread_id, scope).await?;
    }
    Ok(())
}

async fn interrupt_all(connection: &Connection, key: Key, scope: &Scope) -> Result<()> {
    let host = &connection.host;
    let next_running =
        || look(host, key, |thread| thread.family().into_iter().find(|id| thread.running_turn(id, scope).is_some()));
    let until_none_runs = async {
        loop {
            // The parent goes first, so that it can spawn no more.
            while let Some(thread_id) = next_running() {
                interrupt(connection, key, &thread_id, scope).await;
            }
            // One of these may yet turn out to be a sub-agent.
            let strangers = host.peek(|state| state.held_threads());
            host.until(|state| !strangers.iter().any(|thread_id| state.is_holding(thread_id))).await;
            if next_running().is_none() {
                return;
            }
        }
    };
    let timeout = host.options.request_timeout();
    host.within(timeout, until_none_runs).await.ok_or_else(|| Error::timeout("turn/interrupt", timeout))
}

/// Returns when the turn has ended. Older servers do not answer for a turn that ended by itself meanwhile.
async fn interrupt(connection: &Connection, key: Key, thread_id: &str, scope: &Scope) {
    let host = &connection.host;
    let running = |state: &State| state.threads.get(key)?.running_turn(thread_id, scope).map(String::from);
    let insist = async {
        while let Some(turn_id) = host.peek(|state| running(state)) {
            let request = connection.request_in(
                Lane::Urgent,
                "turn/interrupt",
                json!({ "threadId": thread_id, "turnId": turn_id }),
            );
            // After the interrupt is on its way, or the model would go on with the refusal.
            let withdraw = async { host.with(|state| state.withdraw_turn_prompts(thread_id, &Decision::Cancel)) };
            match tokio::join!(biased; request, withdraw).0 {
                Ok(_) => host.until(|state| running(state).is_none_or(|now| now != turn_id)).await,
                Err(_) => host.sleep(INTERRUPT_RETRY).await,
            }
        }
    };
    tokio::select! {
        () = insist => {}
        () = host.until(|state| running(state).is_none()) => {}
    }
}

async fn end_commands(connection: &Connection, key: Key, thread_id: &str, scope: &Scope) -> Result<()> {
    let host = &connection.host;
    let commands = match running_commands(connection, Lane::Urgent, thread_id).await {
        // A thread that the server does not have runs nothing.
        Err(error) if error.server_says("not found") => return Ok(()),
        Err(error)
            if error.rpc.is_some()
                && look(host, key, |thread| thread.live.as_ref().is_none_or(|live| live.work.command_count() == 0)) =>
        {
            return Ok(());
        }
        commands => commands?,
    };
    let is_in_scope = |command: &Value| {
        look(host, key, |thread| {
            let known =
                thread.live.as_ref().and_then(|live| live.work.command_cause(thread_id, command["itemId"].as_str()?));
            // A command is announced a moment after it starts, so one that we have not heard of is the latest turn's.
            scope.covers(known.unwrap_or(&thread.cause(thread_id, None)))
        })
    };
    for command in commands.iter().filter(|command| is_in_scope(command)) {
        end_command(connection, thread_id, &command["processId"]).await?;
    }
    Ok(())
}
