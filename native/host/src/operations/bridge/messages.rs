//! A page's messages on their way to a turn, and the interrupt that stops them wherever they are.

use serde_json::{Map, Value, json};

use super::binding::ensure_bound;
use super::handle::{Handle, interrupted};
use super::{commands, history};
use crate::base::{Code, Key, Result};
use crate::bridge::{Conversation, PageInput, random_id};
use crate::codex::requests::{QueueAdd, QueueDelete, Queued, Request};
use crate::operations::turns::{StartArguments, SteerArguments};
use crate::operations::{Call, lifecycle, queue, requests, stop, turns};
use crate::transcript::PAGE_TURNS;

/// Returns the turn's id. `call` is the page's message, whose id tells this request for a turn from any other.
pub async fn send(conversation: &Handle, call: &Call, input: PageInput, options: Map<String, Value>) -> Result<String> {
    let _underway = set_out(conversation).await?;
    let input = items_of(conversation, input).await?;
    let (title, key) = (first_text(&input), ensure_bound(conversation).await?);
    let start = Call::part_of(call, key, conversation.interrupted.child_token());
    match turns::start(&start, StartArguments { input, options }).await {
        Ok(turn_id) => conversation.change(|conversation| conversation.name_after(&title)).map(|()| turn_id),
        Err(error) if conversation.interrupted.is_cancelled() && error.code == Code::Closed => Err(interrupted()),
        Err(error) => Err(error),
    }
}

pub async fn enqueue(conversation: &Handle, input: PageInput) -> Result<()> {
    let _underway = set_out(conversation).await?;
    let input = items_of(conversation, input).await?;
    let title = first_text(&input);
    change_queue(conversation, QueueAdd::METHOD, json!({ "input": input, "clientUserMessageId": random_id() })).await?;
    conversation.change(|conversation| conversation.name_after(&title))
}

pub async fn start_queue(conversation: &Handle) -> Result<()> {
    let _underway = set_out(conversation).await?;
    history::refresh(conversation, PAGE_TURNS).await?;
    // A queue goes on by itself behind a turn.
    if !conversation.read(Conversation::has_queue)? || conversation.running_turn().is_some() {
        return Ok(());
    }
    change_queue(conversation, "thread/queue/start", json!({})).await
}

/// The caller has its turn to change the conversation, as for `unqueue`.
pub async fn steer(conversation: &Handle, input: PageInput) -> Result<()> {
    let (input, key) = (items_of(conversation, input).await?, conversation.thread().unwrap_or(0));
    let turn_id = conversation.running_turn().unwrap_or_default();
    turns::steer(&conversation.call_on(key), SteerArguments { turn_id, input }).await
}

/// False if the message has begun its turn, or was taken out already.
pub async fn unqueue(conversation: &Handle, id: &str) -> Result<bool> {
    let Some(thread_id) = conversation.read(|it| it.record.thread_id().map(String::from))? else { return Ok(false) };
    let connection = lifecycle::connect(&conversation.host).await?;
    let messages = queue::list(&connection, thread_id.clone()).await?;
    let was_queued = match messages.into_iter().find(|message| message.client_id() == id) {
        Some(Queued { id, .. }) => {
            connection.request(QueueDelete { thread_id, queued_submission_id: id }).await?.deleted
        }
        None => false,
    };
    match conversation.thread().filter(|_| conversation.is_loaded()) {
        Some(key) => queue::look_again(&connection, key).await?,
        None => history::refresh(conversation, PAGE_TURNS).await?,
    }
    Ok(was_queued)
}

/// It waits for no other call. If there is nothing else to stop, it ends what the latest turn has left running.
pub async fn interrupt(conversation: &Handle) -> Result<()> {
    let has_sends = conversation.change(|conversation| {
        std::mem::take(&mut conversation.sending).cancel();
        conversation.sends > 0
    })?;
    if let Some(key) = conversation.thread().filter(|key| !has_sends || is_in_turn(conversation, *key)) {
        stop::interrupt_latest(&conversation.call_on(key)).await?;
    }
    conversation.until(|conversation| conversation.sends == 0).await;
    if let Some(key) = conversation.thread() {
        // The list is also kept without this, only a moment later.
        let _ = commands::list(conversation, key).await;
    }
    Ok(())
}

pub async fn interrupt_turn(conversation: &Handle, turn_id: String) -> Result<()> {
    match conversation.thread().filter(|_| conversation.running_turn().as_ref() == Some(&turn_id)) {
        Some(key) => stop::interrupt(&conversation.call_on(key), turn_id).await,
        None => Ok(()),
    }
}

/// Until the guard goes, the caller has its turn to change the conversation, and an `interrupt()` waits for it.
async fn set_out(conversation: &Handle) -> Result<impl Sized + use<>> {
    let counted = conversation.count(|conversation| &mut conversation.sends)?;
    let turn = conversation.interrupted.run_until_cancelled(conversation.turn_to_change()).await;
    Ok((turn.ok_or_else(interrupted)??, counted))
}

async fn change_queue(conversation: &Handle, method: &str, params: Value) -> Result<()> {
    let key = ensure_bound(conversation).await?;
    if conversation.interrupted.is_cancelled() {
        return Err(interrupted());
    }
    requests::send(&conversation.call_on(key), method, params).await?;
    // The change is made, and a failure here would have the page send the message again.
    if let Ok(connection) = lifecycle::connect(&conversation.host).await {
        let _ = queue::look_again(&connection, key).await;
    }
    if conversation.interrupted.is_cancelled() && is_in_turn(conversation, key) {
        stop::interrupt_latest(&conversation.call_on(key)).await?;
    }
    Ok(())
}

/// Also if Codex has yet to announce one that it is beginning.
fn is_in_turn(conversation: &Handle, key: Key) -> bool {
    conversation.host.read_thread(key, |thread| thread.turn().is_some() || thread.rights.turns().is_expecting())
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
