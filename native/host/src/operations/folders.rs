//! A thread's rights belong to the folders that the user chose, whatever stands at their paths by now.

use std::sync::Arc;
use std::time::Duration;

use super::guard::ThreadGuard;
use crate::base::{Code, Key, Result};
use crate::server::Context;
use crate::threads::Thread;

const WATCH_INTERVAL: Duration = Duration::from_millis(50);

/// Before anything that begins a turn.
pub async fn check(thread: &ThreadGuard) -> Result<()> {
    check_folders(&thread.host, thread.key).await
}

/// A goal would otherwise go on for good, with every command failing.
pub async fn check_for_server_turn(host: &Arc<Context>, key: Key) {
    if let Err(error) = check_folders(host, key).await
        && error.code != Code::ThreadReleased
    {
        host.update(|state| state.revoke(key, Some(error)));
    }
}

async fn check_folders(host: &Context, key: Key) -> Result<()> {
    let (mode, workspace) = host
        .read(|state| state.threads.usable(key).map(|thread| (thread.rights.mode(), thread.spec.workspace.clone())))?;
    host.blocking(move || workspace.check_unmoved(mode).and_then(|()| workspace.check_present(mode))).await
}

/// A background process can make the link at any time, and a model takes far longer than this between two commands.
pub async fn watch(host: &Arc<Context>) {
    loop {
        host.until(|state| state.threads.iter().any(|(_, thread)| needs_watching(thread))).await;
        tokio::time::sleep(WATCH_INTERVAL).await;
        check_working_threads(host).await;
    }
}

fn needs_watching(thread: &Thread) -> bool {
    thread.rights.mode().is_bound_to_workspace() && thread.rights.is_loaded() && thread.is_running()
}

/// Also after any thread's command, which may have put a link in the place of a working thread's folder.
pub async fn check_working_threads(host: &Arc<Context>) {
    let working: Vec<_> = host.read(|state| {
        let threads = state.threads.iter().filter(|(_, thread)| needs_watching(thread));
        threads.map(|(key, thread)| (key, thread.rights.mode(), thread.spec.workspace.clone())).collect()
    });
    if working.is_empty() {
        return;
    }
    let find_moved = move || {
        let moved =
            working.into_iter().filter_map(|(key, mode, workspace)| Some((key, workspace.check_unmoved(mode).err()?)));
        Ok(moved.collect::<Vec<_>>())
    };
    for (key, breach) in host.blocking(find_moved).await.unwrap_or_default() {
        host.update(|state| state.revoke(key, Some(breach)));
    }
}
