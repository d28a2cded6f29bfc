//! Conversations join the list, and leave it.

use std::sync::Arc;

use serde_json::{Value, json};

use super::handle::Handle;
use super::{WindowAddress, binding, file, history, permission};
use crate::base::{Error, Key, Result};
use crate::bridge::{Address, Bridge, Record};
use crate::codex::Refusal;
use crate::operations::requests;
use crate::permissions::{Folder, Mode};
use crate::server::Context;
use crate::transcript::PAGE_TURNS;

/// Returns its id.
pub async fn create(
    host: &Arc<Context>,
    from: &WindowAddress,
    (cwd, mode, model): (String, Mode, String),
) -> Result<String> {
    // The app judges the real folder, which a link or `..` cannot disguise, and that is what the conversation gets.
    let cwd = host.blocking(move || Folder::resolve("cwd", &cwd)).await?.real_path;
    permission::ask(host, from, &cwd, mode).await?;
    add(host, from.bridge, Record::new(cwd, mode, model), ("start", Value::Null, None)).await
}

/// Returns the fork's id. A turn that is running is left out, since the fork would never see its end.
pub async fn fork(source: &Handle, before_turn_id: Option<String>) -> Result<String> {
    history::refresh(source, PAGE_TURNS).await?;
    let record = source.read(|source| source.record.clone())?;
    let thread_id =
        record.thread_id().ok_or_else(|| Error::invalid("There is nothing to fork before the first message."))?;
    let origin =
        ("fork", json!({ "threadId": thread_id, "cwd": record.cwd }), before_turn_id.or(source.running_turn()));
    add(&source.host, source.address.bridge, record.for_fork(), origin).await
}

async fn add(
    host: &Arc<Context>,
    bridge: Key,
    record: Record,
    (how, source, before_turn_id): (&str, Value, Option<String>),
) -> Result<String> {
    let conversation = Handle::new(host, Address { bridge, id: record.id.clone() });
    host.update(|state| state.bridge_mut(bridge)?.add(record.clone()))?;
    let _in_use = conversation.count(|conversation| &mut conversation.calls)?;
    let _turn = conversation.turn_to_change().await?;
    if let Err(error) = binding::bind(&conversation, &record, how, source, before_turn_id).await {
        // The caller needs the first failure, not this one.
        let _ = binding::release(&conversation).await;
        host.update(|state| state.bridge_mut(bridge).map(|bridge| bridge.remove(&record.id)))?;
        return Err(error);
    }
    conversation.change(|conversation| conversation.is_listed = true)?;
    Ok(record.id)
}

/// The record comes first here and last in `unarchive`, so that a kill leaves none that is listed and cannot be resumed.
pub async fn archive(conversation: &Handle) -> Result<()> {
    binding::release(conversation).await?;
    conversation.change(|conversation| conversation.record.is_archived = true)?;
    file::save(&conversation.host, conversation.address.bridge).await?;
    tell_codex(conversation, "thread/archive", json!({})).await
}

pub async fn unarchive(conversation: &Handle) -> Result<()> {
    if conversation.read(|conversation| conversation.record.is_archived)? {
        tell_codex(conversation, "thread/unarchive", json!({})).await?;
        conversation.change(|conversation| conversation.record.is_archived = false)?;
        history::refresh(conversation, PAGE_TURNS).await?;
        conversation.remember()?;
    }
    Ok(())
}

/// It cannot be undone, so it takes two steps.
pub async fn delete(conversation: &Handle) -> Result<()> {
    if !conversation.read(|conversation| conversation.record.is_archived)? {
        return Err(Error::invalid("Only an archived conversation can be deleted. Call archive() first."));
    }
    tell_codex(conversation, "thread/delete", json!({})).await.map_err(Error::explained)?;
    let Handle { host, address, .. } = conversation;
    host.update(|state| state.bridges.get_mut(&address.bridge).map(|bridge| bridge.remove(&address.id)))
        .ok_or_else(Bridge::closed)
}

/// The user's own Codex shows the name too.
pub async fn rename(conversation: &Handle, title: String) -> Result<()> {
    let title = title.trim();
    if title.is_empty() {
        return Err(Error::invalid("Invalid title: expected some text."));
    }
    tell_codex(conversation, "thread/name/set", json!({ "name": title })).await?;
    conversation.change(|conversation| conversation.record.title = title.into())
}

/// Codex may have nothing of the thread, or have it in that state already.
async fn tell_codex(conversation: &Handle, method: &str, mut params: Value) -> Result<()> {
    const NOTHING_TO_DO: [Refusal; 4] =
        [Refusal::ThreadNotFound, Refusal::NoRollout, Refusal::ThreadArchived, Refusal::ThreadNotArchived];
    let Some(thread_id) = conversation.read(|it| it.record.thread_id().map(String::from))? else { return Ok(()) };
    params["threadId"] = json!(thread_id);
    match requests::send(&conversation.call_on(0), method, params).await {
        Err(error) if error.is_refusal(&NOTHING_TO_DO) => Ok(()),
        outcome => outcome,
    }
}
