//! An ephemeral thread lives only in the server's memory. Unloading it would lose the conversation, so its rights are taken
//! away in place. That is enough, because it is never given a grant for the session.

use serde_json::json;

use super::guard::ThreadGuard;
use super::unsubscribe::unloads_on_request;
use super::{stop, unload};
use crate::base::{Code, Error, Result};
use crate::codex::requests::TerminalsClean;
use crate::owners::{Ended, Fact};
use crate::server::Connection;
use crate::threads::{History, Thread};
use crate::wire::Lane;

/// An older Codex unloads a thread only when it is archived, which an ephemeral one cannot be.
pub fn check_supported(thread: &ThreadGuard, connection: &Connection) -> Result<()> {
    if !thread.read(|thread| thread.spec.is_ephemeral()) || unloads_on_request(connection) {
        return Ok(());
    }
    let message = "This Codex is too old to release an ephemeral thread. Update it, or use launch: 'direct'.";
    Err(Error::new(Code::UnsupportedVersion, message))
}

/// For a thread that has a history and is not loaded. Starting afresh would hide from the user that the model has forgotten.
pub fn check_not_lost(thread: &Thread) -> Result<()> {
    if !thread.spec.is_ephemeral() {
        return Ok(());
    }
    let message =
        "This ephemeral thread has left the server, as when that exits, and its history is gone. Start a new thread.";
    Err(Error::new(Code::ThreadNotFound, message))
}

pub fn check_movable(thread: &Thread) -> Result<()> {
    if !thread.spec.is_ephemeral() || thread.history == History::Empty {
        return Ok(());
    }
    Err(Error::invalid(
        "An ephemeral thread would lose its history if it changed its folder. Start a new thread in that folder.",
    ))
}

/// After a change of mode that takes something away. If Codex does not confirm a step, the thread is unloaded after all.
pub async fn restrict(thread: &ThreadGuard, connection: &Connection, is_narrower: bool) -> Result<()> {
    let in_place = async {
        let thread_id = thread.id();
        if thread.host.read(|state| state.has_voice_session(&thread_id)) {
            let params = json!({ "threadId": thread_id });
            connection.send("thread/realtime/stop", &params, connection.options(Lane::Urgent), |_, _| Ok(())).await?;
        }
        stop::change_policy_in_place(thread, connection).await?;
        stop::end_stopped_work(thread, connection).await?;
        unload::unload_agents(thread, connection).await;
        if is_narrower { end_processes(thread, connection).await } else { Ok(()) }
    };
    let ended = if is_narrower { |_: &_| vec![Ended::Everything] } else { |_: &_| Vec::new() };
    match stop::killing_if_slow(&thread.host, thread.key, ended, in_place).await {
        Err(error) if error.code != Code::ProcessSurvived => unload::unload(thread).await.map(drop),
        outcome => {
            // For the process table it is a thread that has been opened again, so what it starts from here on lives.
            let (key, thread_id) = (thread.key, thread.id());
            let facts = [Fact::Opening { thread: key }, Fact::Named { thread: key, thread_id }];
            thread.host.update(|state| facts.into_iter().for_each(|fact| state.note(fact)));
            outcome
        }
    }
}

async fn end_processes(thread: &ThreadGuard, connection: &Connection) -> Result<()> {
    connection.end_rights(thread.key, Ended::Everything);
    // This look comes first, while each process can still be traced through its parent.
    connection.sweep().await?;
    connection.request(TerminalsClean { thread_id: thread.id() }).await?;
    connection.confirm_ended(thread.key).await
}
