//! Codex gives the model new developer instructions only after a compaction, so the host adds them to the history. Codex
//! does not tell which a thread has; a note does. Without a note they are added, which at worst repeats them.

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::guard::ThreadGuard;
use super::notes::Note;
use crate::base::Result;
use crate::codex::requests::InjectItems;
use crate::server::Connection;
use crate::threads::{History, Origin};

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Given {
    text: String,
    /// They were added after the thread began, so an earlier part of its history lacks them.
    were_added: bool,
}

/// After a resume or a fork.
pub async fn deliver(thread: &ThreadGuard, connection: &Connection, origin: &Origin) -> Result<()> {
    let (Origin::Resume { thread_id } | Origin::Fork { thread_id, .. }) = origin else { return Ok(()) };
    let Some(text) = thread.read(|thread| thread.spec.developer_instructions.clone()) else { return Ok(()) };
    let is_fork = matches!(origin, Origin::Fork { .. });
    let is_known = match Note::Instructions.read::<Given>(&thread.host, thread_id).await {
        Some(given) => given.text == text && !(is_fork && given.were_added),
        None => text.is_empty(),
    };
    if !is_known {
        let text =
            format!("The app's developer instructions replace any that it gave earlier. They are now:\n\n{text}");
        let item =
            json!({ "type": "message", "role": "developer", "content": [{ "type": "input_text", "text": text }] });
        connection.request(InjectItems { thread_id: thread.id(), items: [item] }).await?;
    }
    if !is_known || is_fork {
        note(thread, Given { text, were_added: !is_known }).await;
    }
    Ok(())
}

/// Before a turn: notes those of a new thread. In a thread that was opened without any, a compaction would remove the
/// earlier ones, so the note no longer holds.
pub async fn before_turn(thread: &ThreadGuard) {
    let (is_new, is_first) =
        thread.read(|thread| (thread.history == History::Empty, !thread.rights.turns().has_had_any()));
    match thread.read(|thread| thread.spec.developer_instructions.clone()) {
        Some(text) if is_new => note(thread, Given { text, were_added: false }).await,
        None if is_first && !is_new => Note::Instructions.remove(&thread.host, &thread.id()).await,
        _ => {}
    }
}

/// A revert may have removed the message that added them.
pub async fn forget_if_added(thread: &ThreadGuard) {
    let (host, thread_id) = (&thread.host, thread.id());
    if Note::Instructions.read::<Given>(host, &thread_id).await.is_some_and(|given| given.were_added) {
        Note::Instructions.remove(host, &thread_id).await;
    }
}

async fn note(thread: &ThreadGuard, given: Given) {
    if !thread.read(|thread| thread.spec.is_ephemeral()) {
        Note::Instructions.write(&thread.host, &thread.id(), given).await;
    }
}
