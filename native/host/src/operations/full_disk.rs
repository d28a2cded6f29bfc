//! Codex keeps what it cannot save in memory, and tries again later. If it has to unload the thread meanwhile, it loses
//! that history, and keeps the thread's lock until it exits.

use std::io::{ErrorKind, Write};

use super::commands;
use super::guard::ThreadGuard;
use crate::base::{Code, Error};
use crate::server::Connection;
use crate::threads::Thread;

const ENOUGH_BYTES: usize = 1 << 20;

/// True if the thread's unloading had better wait for space. It may wait only if nothing but the app can set the thread
/// to work, because the host starts nothing in a thread that is unloading.
pub async fn puts_off_unloading(thread: &ThreadGuard) -> bool {
    let may_wait = |thread: &Thread| {
        let turns = thread.rights.turns();
        let may_go_on = thread.is_running() || turns.is_expecting() || turns.has_active_goal() || turns.has_queue();
        thread.work.has_failed_to_save && !thread.rights.is_released() && !may_go_on
    };
    let Some(home) = thread.host.read(|state| state.codex_home.clone()).filter(|_| thread.read(may_wait)) else {
        return false;
    };
    let is_full = move || {
        let written = tempfile::tempfile_in(home).and_then(|mut file| file.write_all(&vec![1; ENOUGH_BYTES]));
        Ok(written.is_err_and(|error| matches!(error.kind(), ErrorKind::StorageFull | ErrorKind::QuotaExceeded)))
    };
    thread.host.blocking(is_full).await.unwrap_or_default()
}

pub fn no_space() -> Error {
    let message = "The disk that holds codexHome is full, so Codex cannot save this thread and load it again under its \
                   new mode. Free some space and try again; nothing has been lost.";
    Error::new(Code::Overloaded, message)
}

/// Replaces a server that keeps a thread's lock by mistake, if nobody would notice. True if it did.
pub async fn replace_if_unused(thread: &ThreadGuard, connection: &Connection) -> bool {
    let is_unused =
        !commands::is_any_running(connection).await && thread.host.read(|state| state.is_used_only_by(thread.key));
    if is_unused {
        connection.replace("it kept the lock of a thread that it had failed to save");
        connection.ended().await;
    }
    is_unused
}
