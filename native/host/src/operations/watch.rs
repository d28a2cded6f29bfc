//! Notices a server that has frozen, and one that nobody uses. Neither wakes up while there is nothing to do.

use std::time::Duration;

use serde_json::json;

use super::requests::running_commands;
use crate::connection::Connection;
use crate::error::Code;
use crate::process::Reason;
use crate::state::State;
use crate::wire::Lane;

/// Keeps a tiny `idleMs` from spinning while the server is in use.
const SHORTEST_IDLE_CHECK: Duration = Duration::from_millis(25);

pub async fn health(connection: &Connection) {
    let host = &connection.host;
    let patience = host.options.request_timeout();
    let needs_probe = |state: &State| connection.is(state, |link| link.needs_probe);
    let is_awaited = |state: &State| state.is_working() || connection.is(state, |link| link.requests.is_waiting());
    loop {
        host.until(|state| needs_probe(state) || is_awaited(state)).await;
        let mut quiet_since = host.now();
        while host.within((quiet_since + patience).saturating_sub(host.now()), host.until(needs_probe)).await.is_none()
        {
            match host.peek(|state| connection.link(state).map(|link| link.last_heard)) {
                Some(last_heard) if last_heard > quiet_since => quiet_since = last_heard,
                _ => break,
            }
        }
        if !host.peek(|state| needs_probe(state) || is_awaited(state)) {
            continue;
        }
        // A long command or a thinking model is silent too. Any answer will do, even a refusal.
        let probe = connection.request_in(Lane::Urgent, "thread/loaded/list", json!({ "limit": 1 })).await;
        if probe.is_err_and(|error| error.code == Code::Timeout) {
            return connection
                .replace(&format!("it had frozen: a probe went unanswered for {} ms", patience.as_millis()));
        }
        host.peek(|state| connection.link(state).map(|link| link.needs_probe = false));
    }
}

pub async fn idleness(connection: &Connection) {
    let host = &connection.host;
    let idle = host.options.idle();
    let unused_since = || host.peek(|state| (state.uses == 0 && !state.is_working()).then_some(state.last_used));
    loop {
        let Some(since) = unused_since() else {
            host.sleep(idle.max(SHORTEST_IDLE_CHECK)).await;
            continue;
        };
        host.sleep_until(since + idle).await;
        if unused_since() != Some(since) {
            continue;
        }
        if has_running_command(connection).await {
            host.sleep(idle.max(SHORTEST_IDLE_CHECK)).await;
        } else if unused_since() == Some(since) {
            return connection.stop(Reason::Idle, None);
        }
    }
}

/// The server is asked, because a command that never ran may never report its end either.
async fn has_running_command(connection: &Connection) -> bool {
    let thread_ids: Vec<String> = connection.host.peek(|state| {
        let threads = state.threads.iter().map(|(_, thread)| thread);
        let with_commands =
            threads.filter(|thread| thread.live.as_ref().is_some_and(|live| live.work.command_count() > 0));
        with_commands.flat_map(|thread| thread.family()).collect()
    });
    for thread_id in thread_ids {
        if running_commands(connection, Lane::Normal, &thread_id).await.is_ok_and(|commands| !commands.is_empty()) {
            return true;
        }
    }
    false
}
