//! What else a page does in a conversation's thread.

use serde_json::{Value, json};

use super::binding::ensure_bound;
use super::handle::Handle;
use super::{commands, history};
use crate::base::{Code, Error, Result};
use crate::operations::commands::StopCommandArguments;
use crate::operations::{self, requests, settings};
use crate::transcript::PAGE_TURNS;

/// The caller has its turn to change the conversation, as for `revert`.
pub async fn change_settings(conversation: &Handle, mut params: Value) -> Result<()> {
    params.as_object_mut().into_iter().for_each(|params| params.retain(|_, value| !value.is_null()));
    requests::send(&conversation.call_on(ensure_bound(conversation).await?), settings::UPDATE, params).await
}

pub async fn revert(conversation: &Handle, before_turn_id: String) -> Result<()> {
    // The user has not seen what another process has added, and it would be gone for good.
    let changed = conversation.read(|conversation| conversation.history_as_shown.child_token())?;
    let mut call = conversation.call_on(ensure_bound(conversation).await?);
    call.cancelled = changed;
    match requests::send(&call, "thread/revert", json!({ "beforeTurnId": before_turn_id })).await {
        Err(_) if call.cancelled.is_cancelled() => {
            let message =
                "Another process has changed this conversation, so nothing was reverted. Look, and try again.";
            return Err(Error::new(Code::ThreadLocked, message));
        }
        outcome => outcome?,
    }
    history::refresh(conversation, PAGE_TURNS).await
}

pub async fn stop_command(conversation: &Handle, process_id: String) -> Result<()> {
    let Some(key) = conversation.thread() else { return Ok(()) };
    operations::commands::stop_command(&conversation.call_on(key), StopCommandArguments { process_id }).await?;
    commands::list(conversation, key).await
}
