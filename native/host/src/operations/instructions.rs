//! Codex gives the model new developer instructions only after a compaction, so the host adds them to the history. Codex
//! does not tell which a thread has; a note in its home does. Without a note they are added, which at worst repeats them.

use std::fs;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::guard::ThreadGuard;
use super::home;
use crate::base::Result;
use crate::codex::requests::InjectItems;
use crate::server::{Connection, Context};
use crate::threads::Origin;

const FOLDER: &str = "codex-host/instructions";
const VERSION: u8 = 1;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Note {
    v: u8,
    text: String,
    /// They were added after the thread began, so an earlier part of its history lacks them.
    were_added: bool,
}

/// After a resume or a fork.
pub async fn deliver(thread: &ThreadGuard, connection: &Connection, origin: &Origin) -> Result<()> {
    let (Origin::Resume { thread_id } | Origin::Fork { thread_id, .. }) = origin else { return Ok(()) };
    let Some(text) = thread.read(|thread| thread.spec.developer_instructions.clone()) else { return Ok(()) };
    let is_fork = matches!(origin, Origin::Fork { .. });
    let is_known = match read(&thread.host, thread_id).await {
        Some(note) => note.text == text && !(is_fork && note.were_added),
        None => text.is_empty(),
    };
    if !is_known {
        let message =
            format!("The app's developer instructions replace any that it gave earlier. They are now:\n\n{text}");
        let item =
            json!({ "type": "message", "role": "developer", "content": [{ "type": "input_text", "text": message }] });
        connection.request(InjectItems { thread_id: thread.id(), items: [item] }).await?;
    }
    if !is_known || is_fork {
        write(thread, Note { v: VERSION, text, were_added: !is_known }).await;
    }
    Ok(())
}

/// As a new thread is about to be stored.
pub async fn note_first(thread: &ThreadGuard) {
    if let Some(text) = thread.read(|thread| thread.spec.developer_instructions.clone()) {
        write(thread, Note { v: VERSION, text, were_added: false }).await;
    }
}

/// A revert may have removed the message that added them.
pub async fn forget_if_added(thread: &ThreadGuard) {
    if read(&thread.host, &thread.id()).await.is_some_and(|note| note.were_added) {
        forget(&thread.host, &thread.id()).await;
    }
}

pub async fn forget(host: &Context, thread_id: &str) {
    if let Some(path) = path_of(host, thread_id) {
        // Most threads have none.
        let _ = host.blocking(move || Ok(fs::remove_file(path))).await;
    }
}

async fn read(host: &Context, thread_id: &str) -> Option<Note> {
    let path = path_of(host, thread_id)?;
    let bytes = host.blocking(move || Ok(fs::read(path))).await.ok()?.ok()?;
    serde_json::from_slice(&bytes).ok().filter(|note: &Note| note.v == VERSION)
}

async fn write(thread: &ThreadGuard, note: Note) {
    let is_ephemeral = thread.read(|thread| thread.spec.is_ephemeral());
    let Some(path) = path_of(&thread.host, &thread.id()).filter(|_| !is_ephemeral) else { return };
    let write = move || {
        path.parent().map(fs::create_dir_all).transpose()?;
        fs::write(path, json!(note).to_string())
    };
    if let Ok(Err(error)) = thread.host.blocking(move || Ok(write())).await {
        tracing::warn!(%error, "could not note a thread's instructions");
    }
}

fn path_of(host: &Context, thread_id: &str) -> Option<PathBuf> {
    Some(home::path(host)?.join(FOLDER).join(format!("{}.json", home::as_file_name(thread_id)?)))
}
