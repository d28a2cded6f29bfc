//! Keeps a thread's model, effort and other settings from one server to the next.

use serde_json::{Value, json};

use super::guard::ThreadGuard;
use super::policy::ECHO_PATIENCE;
use crate::base::Result;
use crate::codex::requests::{Request, ThreadRead};
use crate::server::Connection;
use crate::state::State;
use crate::threads::{Origin, Settings};
use crate::wire::{Lane, decode};

pub const UPDATE: &str = "thread/settings/update";

/// Before the app's resume or fork: what it has not chosen stays as the conversation has it.
pub async fn inherit(thread: &ThreadGuard, connection: &Connection, origin: &Origin, config: &Value) -> Result<()> {
    #[derive(serde::Deserialize)]
    struct Stored {
        thread: Settings,
    }
    let thread_id = match origin {
        Origin::Fork { thread_id, .. } => thread_id.clone(),
        // Without any choice, Codex restores them all by itself.
        Origin::Resume { thread_id } if thread.read(|thread| thread.settings.has_choice()) => thread_id.clone(),
        _ => return Ok(()),
    };
    let source = |state: &State| Some(state.threads.get(state.threads.with_own_id(&thread_id)?)?.settings.clone());
    if let Some(source) = thread.host.read(source) {
        thread.update(|thread, _| thread.settings.keep_collaboration_mode_of(&source));
    }
    let read = |_: &mut _, reply: &_| Ok(decode::<Stored>(reply).map(|stored| stored.thread).unwrap_or_default());
    let options = connection.options(Lane::Normal);
    let mut stored = match connection.send(ThreadRead::METHOD, &ThreadRead { thread_id }, options, read).await {
        // Opening the thread will say what is wrong with it.
        Err(error) if error.refusal().is_some() => return Ok(()),
        stored => stored?,
    };
    // The user may have renamed it since.
    stored.model_provider.take_if(|name| name != "openai" && config["model_providers"][&*name].is_null());
    thread.update(|thread, _| thread.settings.fill_from(stored));
    Ok(())
}

/// After the thread has been loaded again, with `opened` as its settings.
pub async fn restore(thread: &ThreadGuard, connection: &Connection, opened: Settings) -> Result<()> {
    let mut update = thread.read(|thread| thread.settings.missing_from(&opened));
    if update.is_empty() {
        return Ok(());
    }
    update.insert("threadId".into(), json!(thread.id()));
    let sent = connection.send(UPDATE, &update, connection.options(Lane::Normal), |_, _| Ok(()));
    match confirmed(thread, connection, true, sent).await {
        // A setting that Codex no longer takes must not lock the thread for good.
        Err(error) if error.refusal().is_some() => {
            thread.host.update(|state| state.settings_confirmed(thread.key, opened));
            Ok(())
        }
        outcome => outcome,
    }
}

/// Awaits an update, and then Codex's confirmation if it `is_change`. That follows the reply.
pub async fn confirmed<T>(
    thread: &ThreadGuard,
    connection: &Connection,
    is_change: bool,
    update: impl Future<Output = Result<T>>,
) -> Result<T> {
    let before = thread.read(|thread| thread.confirmations);
    let reply = update.await?;
    if is_change {
        let is_confirmed = thread.until(|thread| thread.confirmations != before || !thread.rights.is_loaded());
        connection.while_alive(thread.host.within(ECHO_PATIENCE, is_confirmed)).await?;
    }
    Ok(reply)
}
