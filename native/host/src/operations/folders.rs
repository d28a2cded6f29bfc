//! A thread's rights belong to the folders that the user chose, whatever stands at their paths by now.

use std::sync::Arc;

use super::guard::ThreadGuard;
use crate::base::Result;
use crate::permissions::Folder;
use crate::server::Context;

/// Before anything that begins a turn.
pub async fn check(thread: &ThreadGuard) -> Result<()> {
    let (mode, workspace) = thread.read_usable(|thread| (thread.rights.mode(), thread.spec.workspace.clone()))?;
    let check =
        move || workspace.check_unmoved(mode).and_then(|()| Folder::resolve("cwd", &workspace.cwd.path).map(drop));
    thread.host.blocking(check).await
}

/// After any thread's command, which may have put a link in the place of a working thread's folder.
pub async fn check_working_threads(host: &Arc<Context>) {
    let working: Vec<_> = host.read(|state| {
        let threads = state.threads.iter().filter(|(_, thread)| thread.rights.is_loaded() && thread.is_running());
        threads.map(|(key, thread)| (key, thread.rights.mode(), thread.spec.workspace.clone())).collect()
    });
    let find_moved = move || {
        let moved =
            working.into_iter().filter_map(|(key, mode, workspace)| Some((key, workspace.check_unmoved(mode).err()?)));
        Ok(moved.collect::<Vec<_>>())
    };
    for (key, breach) in host.blocking(find_moved).await.unwrap_or_default() {
        host.update(|state| state.revoke(key, Some(breach)));
    }
}
