//! Telling the server a thread's policy, and making sure that it has adopted it.

use std::time::Duration;

use serde_json::{Value, json};

use super::guard::ThreadGuard;
use crate::base::{Code, Error, Key, Result};
use crate::codex::requests::LoadedList;
use crate::server::Connection;
use crate::threads::{Lock, SentWith, Thread};
use crate::wire::Lane;

/// The echo follows the reply within milliseconds.
pub const ECHO_PATIENCE: Duration = Duration::from_secs(3);

/// Puts the thread's id and policy into the parameters of a request that is about to be sent.
pub fn add_to(params: &mut Value, thread: &mut Thread, lock: &Lock, with: SentWith) -> Result<()> {
    let policy = thread.policy();
    params["threadId"] = json!(thread.id);
    policy.add_to_turn(params);
    thread.rights.send_policy(lock, policy, with);
    check_loaded(thread)
}

pub fn check_loaded(thread: &Thread) -> Result<()> {
    match thread.rights.breach() {
        Some(breach) => Err(breach.clone()),
        None if thread.rights.is_loaded() => Ok(()),
        None => Err(Error::new(Code::ServerExited, "The thread left the server just now. Try again; that resumes it.")),
    }
}

/// Reviews, compactions, goals and the queue carry no policy, and run under the last that the server heard.
pub async fn sync(thread: &ThreadGuard, connection: &Connection) -> Result<()> {
    let mut params = json!({});
    thread.update_usable(|thread, lock| add_to(&mut params, thread, lock, SentWith::SettingsUpdate))?;
    if thread.read(|thread| thread.rights.awaited_echo().is_none()) {
        return Ok(());
    }
    let sent =
        connection.send("thread/settings/update", &params, connection.options(Lane::Normal), |_, _| Ok(())).await;
    sent.map_err(|error| not_accepted(thread, error))?;
    connection.while_alive(await_echo(connection, thread.key)).await?;
    thread.read_usable(check_loaded)?
}

/// A request that carried a policy has failed. If Codex refused it, the earlier policy holds.
pub fn not_accepted(thread: &ThreadGuard, error: Error) -> Error {
    if error.refusal().is_some() {
        thread.update(|thread, _| thread.rights.policy_refused());
    }
    error.explained()
}

/// An echo that does not come is a breach.
pub async fn await_echo(connection: &Connection, key: Key) {
    let host = &connection.host;
    let patience = ECHO_PATIENCE.min(host.options.request_timeout());
    let echoed = || host.until_thread(key, |thread| thread.rights.awaited_echo().is_none());
    let too_long = async {
        host.clock.sleep(patience).await;
        // A server that is frozen or far behind has not had its chance yet.
        let _ = connection.request(LoadedList {}).await;
        host.clock.sleep(patience / 3).await;
    };
    tokio::select! {
        biased;
        () = echoed() => {}
        () = too_long => host.update(|state| state.echo_missed(key)),
    }
}
