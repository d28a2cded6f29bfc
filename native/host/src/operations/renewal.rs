//! Codex reads the login and some of its configuration once, as it starts. When the user has changed them since, a server
//! that nobody would miss is replaced before the next call that depends on them.

use std::sync::Arc;
use std::time::Duration;

use serde_json::json;

use super::guard::ThreadGuard;
use super::{Call, commands, config, lifecycle, login, sandbox};
use crate::base::{Code, Error, Key, Reason, Result};
use crate::events::Audience;
use crate::server::{Connection, Context};
use crate::state::{Hold, Server, State};

const WAITING: &str =
    "Codex's login has changed. It takes effect, and this turn can begin, when the running turns have ended.";
/// How long the app's other calls get to finish.
const PATIENCE: Duration = Duration::from_secs(1);

/// A server that has the user's present login and a valid configuration.
pub async fn connect(host: &Arc<Context>) -> Result<Connection> {
    Ok(renew(host).await?.0)
}

/// Also gives whether anything was out of date.
async fn renew(host: &Arc<Context>) -> Result<(Connection, bool)> {
    let mut connection = lifecycle::connect(host).await?;
    config::check(&connection).await?;
    sandbox::read_setting(&connection).await;
    let is_outdated = login::has_changed_on_disk(&connection).await || connection.read(Server::is_outdated);
    if is_outdated && stop_if_unused(&connection).await {
        connection = lifecycle::connect(host).await?;
        config::check(&connection).await?;
    }
    if is_outdated || host.read(|state| state.app_account_id.is_some()) {
        login::bring_up_to_date(&connection).await?;
    }
    Ok((connection, is_outdated))
}

/// The same for a call that begins no turn, and that is of use without a login.
pub async fn connect_for_reading(host: &Arc<Context>) -> Result<Connection> {
    match connect(host).await {
        Err(error) if error.code == Code::LoginRequired => lifecycle::connect(host).await,
        connection => connection,
    }
}

/// Before anything that begins a turn. If the login has changed while other threads are in a turn, it waits for those:
/// switching would cut them, and not switching would send the user's words to the wrong account.
pub async fn lock_for_turn(call: &Call, key: Key) -> Result<ThreadGuard> {
    let (host, patience) = (&call.host, call.host.options.request_timeout());
    let deadline = host.clock.now() + patience;
    loop {
        let thread = ThreadGuard::lock_usable(host, key).await?;
        // The app may take long to give its tokens, and `release()` needs the lock.
        let (connection, was_outdated) = tokio::select! {
            biased;
            renewed = renew(host) => renewed?,
            () = call.cancelled.cancelled() => return Err(Error::aborted()),
            () = thread.until(|thread| thread.rights.is_released()) => return Err(Error::released()),
        };
        if !was_outdated
            || thread.read(|thread| thread.turn().is_some())
            || !login::has_changed_on_disk(&connection).await
        {
            return Ok(thread);
        }
        let warning = json!({ "threadId": thread.id(), "message": WAITING });
        host.update(|state| state.notify_app(Audience { thread: key, in_turn: false }, "warning", &warning));
        drop(thread);
        let is_free = host.until(|state| !state.is_running_turns() || state.threads.usable(key).is_err());
        let left = deadline.saturating_sub(host.clock.now());
        match call.cancelled.run_until_cancelled(host.within(left, is_free)).await {
            None => return Err(Error::aborted()),
            Some(Some(())) if !left.is_zero() => {}
            Some(_) => return Err(Error::new(Code::Timeout, format!("{WAITING} Try again then, or interrupt them."))),
        }
    }
}

async fn stop_if_unused(connection: &Connection) -> bool {
    let host = &connection.host;
    let _waiting = host.hold(Hold::Renewal);
    let is_stopping = |state: &State| connection.server(state).is_none_or(Server::is_stopping);
    if !host.read(State::would_notice_restart) && !commands::is_any_running(connection).await {
        host.within(PATIENCE, host.until(|state| is_stopping(state) || state.all_calls_await_renewal())).await;
        if host.read(|state| state.all_calls_await_renewal() && !state.would_notice_restart()) {
            connection.stop(Reason::Idle, None);
        }
    }
    host.read(is_stopping)
}
