//! Keeps a conversation's list of running commands.

use std::convert::Infallible;
use std::time::Duration;

use serde_json::{Value, json};

use super::handle::Handle;
use crate::base::{Key, Result};
use crate::operations::commands::commands;
use crate::state::State;

/// A daemon ends without a word, so while any command runs they are listed again after this long.
const PAUSE: Duration = Duration::from_secs(1);
/// Figures such as its memory would make a patch of every look.
const SHOWN: [&str; 6] = ["processId", "itemId", "threadId", "command", "cwd", "detached"];

pub async fn follow(conversation: &Handle, key: Key) -> Infallible {
    // Most commands are over in a moment. Those that matter are the ones that last, or outlast their turn.
    let is_due = |state: &State| {
        state.threads.get(key).is_some_and(|thread| thread.turn().is_none())
            && state.conversation(&conversation.address).is_some_and(|it| it.commands_may_differ)
    };
    loop {
        conversation.until(|conversation| conversation.commands_may_differ || conversation.has_commands).await;
        let _ = tokio::time::timeout(PAUSE, conversation.host.until(is_due)).await;
        if list(conversation, key).await.is_err() {
            tokio::time::sleep(PAUSE).await;
        }
    }
}

/// Also ends the items of ended turns whose command does not run. Codex never completes one that was waiting for approval.
pub async fn list(conversation: &Handle, key: Key) -> Result<()> {
    let _in_use = conversation.count(|conversation| &mut conversation.calls)?;
    let mut in_doubt: Vec<(String, String)> = conversation.change(|conversation| {
        conversation.commands_may_differ = false;
        let open = conversation.transcript.commands_of_ended_turns();
        open.map(|(turn_id, item)| (turn_id.into(), item.id.clone())).collect()
    })?;
    let listed = commands(&conversation.call_on(key), ()).await;
    conversation.change(|conversation| {
        // What cannot be confirmed counts as running.
        let listed = listed.inspect_err(|_| conversation.commands_may_differ = true)?;
        let shown = |command: Value| SHOWN.iter().map(|name| (*name, command[name].clone())).collect();
        let running: Vec<Value> = listed.iter().map(|command| shown(json!(command))).collect();
        in_doubt.retain(|(_, item_id)| !running.iter().any(|command| command["itemId"] == *item_id));
        conversation.transcript.cut_short(|turn_id, item| in_doubt.iter().any(|it| it.0 == turn_id && it.1 == item.id));
        conversation.show_commands(running);
        Ok(())
    })?
}
