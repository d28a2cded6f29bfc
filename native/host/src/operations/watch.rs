//! Notices a server that has frozen, and one that nobody uses. Neither wakes up while there is nothing to do.

use std::time::Duration;

use super::commands;
use crate::base::{Code, Reason};
use crate::codex::requests::Probe;
use crate::server::Connection;
use crate::state::State;

/// Keeps a tiny `idleMs` from spinning while the server is in use.
const SHORTEST_IDLE_CHECK: Duration = Duration::from_millis(25);
/// Silence is measured in this many parts of `requestTimeoutMs`.
const SILENT_PARTS: u32 = 4;

pub async fn health(connection: &Connection) {
    let host = &connection.host;
    let patience = host.options.request_timeout();
    let needs_probe = |state: &State| connection.server(state).is_some_and(|server| server.needs_probe);
    let is_awaited = |state: &State| {
        state.is_working() || connection.server(state).is_some_and(|server| server.requests.is_waiting())
    };
    let long_silence = async || {
        let mut silent_parts = 0;
        while silent_parts < SILENT_PARTS {
            let reads = connection.read(|server| server.reads);
            host.clock.sleep(patience / SILENT_PARTS).await;
            silent_parts = if connection.read(|server| server.reads) == reads { silent_parts + 1 } else { 0 };
        }
    };
    loop {
        host.until(|state| needs_probe(state) || is_awaited(state)).await;
        tokio::select! {
            biased;
            () = host.until(needs_probe) => {}
            () = host.until(|state| !is_awaited(state)) => continue,
            () = long_silence() => {}
        }
        // A long command or a thinking model is silent too.
        if connection.request(Probe { limit: 1 }).await.is_err_and(|error| error.code == Code::Timeout) {
            return connection
                .replace(&format!("it had frozen: a probe went unanswered for {} ms", patience.as_millis()));
        }
        connection.update_quietly(|server| server.needs_probe = false);
    }
}

pub async fn idleness(connection: &Connection) {
    let host = &connection.host;
    let idle = host.options.idle();
    let unused_since = || host.read(State::unused_since);
    loop {
        let since = unused_since();
        let left = since.map_or(idle, |since| (since + idle).saturating_sub(host.clock.now()));
        if !left.is_zero() {
            tokio::time::sleep(left.max(SHORTEST_IDLE_CHECK)).await;
        } else if commands::is_any_running(connection).await {
            tokio::time::sleep(idle.max(SHORTEST_IDLE_CHECK)).await;
        } else if unused_since() == since {
            return connection.stop(Reason::Idle, None);
        }
    }
}
