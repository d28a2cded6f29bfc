//! An older Codex keeps an unsubscribed thread loaded for half an hour, and archiving is the only way to make it unload
//! one now. On a newer one it is left for a thread that did not unload by itself, and for the sub-agents of a thread
//! that stays loaded.
//!
//! The archiving is undone at once, and the app does not hear of it.

use indexmap::IndexSet;

use super::eviction_notes;
use crate::base::Result;
use crate::codex::Refusal;
use crate::codex::requests::{Archive, Delete, DescendantsList, LoadedList, Unarchive};
use crate::server::Connection;
use crate::state::Hold;
use crate::threads::History;

/// Returns when Codex has none of these threads loaded. Archiving a thread also archives all its sub-agents, loaded or
/// not, so all of them are noted first and restored last.
pub async fn unload(connection: &Connection, ids: &[String]) -> Result<()> {
    let Some(first) = ids.first() else { return Ok(()) };
    let host = &connection.host;
    let _unfinished = host.hold(Hold::Stop);
    let mut affected: IndexSet<String> = ids.iter().cloned().collect();
    match connection.pages(DescendantsList::of(first)).await {
        Ok(descendants) => affected.extend(descendants.into_iter().map(|descendant| descendant.id)),
        // The server has ended, and nothing must be noted for the next one to restore.
        Err(error) if error.exit.is_some() => return Err(error),
        Err(_) => {}
    }
    connection.update_quietly(|server| server.archivings += 1);
    for id in &affected {
        host.update_quietly(|state| state.archived_by_us.insert(id.clone()));
        eviction_notes::write(host, id).await;
    }
    let mut unloaded = Ok(());
    for id in ids {
        unloaded = unloaded.and(archive(connection, id).await);
    }
    for id in &affected {
        match unarchive(connection, id).await {
            // The note stays, and the next resume or server restores the thread.
            Err(error) if error.exit.is_none() => tracing::warn!("a thread was left archived"),
            outcome => outcome?,
        }
    }
    unloaded
}

async fn archive(connection: &Connection, thread_id: &str) -> Result<()> {
    let Err(error) = connection.request(Archive { thread_id: thread_id.into() }).await else { return Ok(()) };
    if !connection.pages(LoadedList {}).await?.iter().any(|id| id == thread_id) {
        return Ok(());
    }
    // A thread without a turn cannot be archived, and has nothing to lose. An interrupted spawn leaves such a sub-agent.
    let is_stored = connection.host.read(|state| {
        let owner = state.threads.owner(thread_id).and_then(|key| state.threads.get(key));
        owner.is_some_and(|thread| thread.id == thread_id && thread.history == History::Stored)
    });
    if !is_stored && error.is_refusal(&[Refusal::NoRollout]) {
        return connection.request(Delete { thread_id: thread_id.into() }).await.map(drop);
    }
    Err(error)
}

/// Before a new server is used: restores the threads that the end of an earlier server, or of an app, left archived.
pub async fn restore_all(connection: &Connection) -> Result<()> {
    let mut unfinished = connection.host.read(|state| state.archived_by_us.clone());
    unfinished.extend(eviction_notes::list(&connection.host).await);
    for thread_id in unfinished {
        unarchive(connection, &thread_id).await?;
    }
    Ok(())
}

/// Before a resume: restores the thread if this host, or another app, has left it archived.
pub async fn restore(connection: &Connection, thread_id: &str) -> Result<()> {
    let host = &connection.host;
    if host.read(|state| state.archived_by_us.contains(thread_id)) || eviction_notes::exists(host, thread_id).await {
        unarchive(connection, thread_id).await?;
    }
    Ok(())
}

async fn unarchive(connection: &Connection, thread_id: &str) -> Result<()> {
    let host = &connection.host;
    // `thread/unarchived` takes it out again.
    host.update_quietly(|state| state.archived_by_us.insert(thread_id.into()));
    if let Err(error) = connection.request(Unarchive { thread_id: thread_id.into() }).await {
        let Some(refusal) = error.refusal() else { return Err(error) };
        host.update_quietly(|state| state.archived_by_us.remove(thread_id));
        // Any other refusal may pass, as when another process is in the middle of the same steps.
        if refusal != Refusal::ThreadNotArchived {
            return Ok(());
        }
    }
    eviction_notes::remove(host, thread_id).await;
    Ok(())
}
