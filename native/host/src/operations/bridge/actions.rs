//! What a page does in a conversation's thread. Each of these has its turn to change the conversation, or takes it.

use serde_json::{Map, Value, json};

use super::binding::ensure_bound;
use super::handle::Handle;
use super::{commands, history};
use crate::base::{Code, Error, Key, Result};
use crate::bridge::{PageInput, random_id};
use crate::codex::requests::{QueueAdd, QueueDelete, Request};
use crate::operations::commands::StopCommandArguments;
use crate::operations::turns::{StartArguments, SteerArguments};
use crate::operations::{self, Call, lifecycle, queue, requests, settings, stop, turns};
use crate::transcript::PAGE_TURNS;

/// `call` is the page's message. Its id tells this request for a turn from any other.
pub async fn send(conversation: &Handle, call: &Call, input: PageInput, options: Map<String, Value>) -> Result<()> {
    let _sending = conversation.count(|conversation| &mut conversation.sends)?;
    let cancelled = conversation.read(|conversation| conversation.sending.clone())?;
    let stopped = || Error::new(Code::TurnEnded, "The conversation was interrupted before this message was sent.");
    let _turn = cancelled.run_until_cancelled(conversation.turn_to_change()).await.ok_or_else(stopped)??;
    let input = items_of(conversation, input).await?;
    let (title, key) = (first_text(&input), ensure_bound(conversation).await?);
    let start = Call::part_of(call, key, cancelled.child_token());
    match turns::start(&start, StartArguments { input, options }).await {
        Ok(_) => conversation.change(|conversation| conversation.name_after(&title)),
        Err(error) if cancelled.is_cancelled() && error.code == Code::Closed => Err(stopped()),
        Err(error) => Err(error),
    }
}

/// It waits for no other call. Between turns, it ends what the latest one has left running.
pub async fn interrupt(conversation: &Handle) -> Result<()> {
    conversation.change(|conversation| std::mem::take(&mut conversation.sending).cancel())?;
    if let Some(key) = conversation.thread() {
        let latest = conversation
            .host
            .read_thread(key, |thread| thread.latest_turn.clone().filter(|_| thread.rights.turns().has_had_any()));
        if let Some(turn_id) = latest {
            stop::interrupt(&conversation.call_on(key), turn_id).await?;
        }
    }
    conversation.until(|conversation| conversation.sends == 0).await;
    if let Some(key) = conversation.thread() {
        // The list is also kept without this, only a moment later.
        let _ = commands::list(conversation, key).await;
    }
    Ok(())
}

pub async fn steer(conversation: &Handle, input: PageInput) -> Result<()> {
    let (input, key) = (items_of(conversation, input).await?, conversation.thread().unwrap_or(0));
    let turn_id = conversation.host.read_thread(key, |thread| thread.turn().map(|turn| turn.id.clone()));
    turns::steer(&conversation.call_on(key), SteerArguments { turn_id: turn_id.unwrap_or_default(), input }).await
}

pub async fn enqueue(conversation: &Handle, input: PageInput) -> Result<()> {
    let input = items_of(conversation, input).await?;
    let (title, key) = (first_text(&input), ensure_bound(conversation).await?);
    change_queue(conversation, key, QueueAdd::METHOD, json!({ "input": input, "clientUserMessageId": random_id() }))
        .await?;
    conversation.change(|conversation| conversation.name_after(&title))
}

/// False if the message has begun its turn, or was taken out already.
pub async fn unqueue(conversation: &Handle, id: &str) -> Result<bool> {
    let Some(thread_id) = conversation.read(|it| it.record.thread_id().map(String::from))? else { return Ok(false) };
    let connection = lifecycle::connect(&conversation.host).await?;
    let messages = queue::list(&connection, thread_id.clone()).await?;
    let Some(message) = messages.into_iter().find(|message| message.client_id() == id) else { return Ok(false) };
    let was_queued = connection.request(QueueDelete { thread_id, queued_submission_id: message.id }).await?.deleted;
    match conversation.thread() {
        Some(key) => queue::look_again(&connection, key).await?,
        None => history::refresh(conversation, PAGE_TURNS).await?,
    }
    Ok(was_queued)
}

pub async fn start_queue(conversation: &Handle) -> Result<()> {
    if !conversation.read(|conversation| conversation.has_queue())? {
        return Ok(());
    }
    change_queue(conversation, ensure_bound(conversation).await?, "thread/queue/start", json!({})).await
}

async fn change_queue(conversation: &Handle, key: Key, method: &str, params: Value) -> Result<()> {
    requests::send(&conversation.call_on(key), method, params).await?;
    // The change is made, and a failure here would have the page send the message again.
    if let Ok(connection) = lifecycle::connect(&conversation.host).await {
        let _ = queue::look_again(&connection, key).await;
    }
    Ok(())
}

pub async fn change_settings(conversation: &Handle, mut params: Value) -> Result<()> {
    params.as_object_mut().into_iter().for_each(|params| params.retain(|_, value| !value.is_null()));
    requests::send(&conversation.call_on(ensure_bound(conversation).await?), settings::UPDATE, params).await
}

pub async fn stop_command(conversation: &Handle, process_id: String) -> Result<()> {
    let Some(key) = conversation.thread() else { return Ok(()) };
    operations::commands::stop_command(&conversation.call_on(key), StopCommandArguments { process_id }).await?;
    commands::list(conversation, key).await
}

pub async fn revert(conversation: &Handle, before_turn_id: String) -> Result<()> {
    let call = conversation.call_on(ensure_bound(conversation).await?);
    requests::send(&call, "thread/revert", json!({ "beforeTurnId": before_turn_id })).await?;
    history::refresh(conversation, PAGE_TURNS).await
}

async fn items_of(conversation: &Handle, input: PageInput) -> Result<Value> {
    let cwd = conversation.read(|conversation| conversation.record.cwd.clone())?;
    if input.names_files() {
        conversation.host.blocking(move || input.into_items(&cwd)).await
    } else {
        input.into_items(&cwd)
    }
}

fn first_text(items: &Value) -> String {
    let text = items.as_array().into_iter().flatten().find_map(|item| item["text"].as_str());
    text.unwrap_or_default().chars().take(1000).collect()
}
