//! Gives a conversation a thread when a page acts on it, and releases that once nobody has a use for it.

use std::pin::pin;

use serde::Deserialize;
use serde_json::{Value, json};

use super::handle::{Handle, interrupted};
use super::{commands, tell_app};
use crate::approvals::{Answer, Topic};
use crate::base::{Code, Error, Key, Result};
use crate::bridge::{Bridge, Opening, Record};
use crate::operations::{requests, settings, unload};
use crate::state::State;

/// The caller has its turn to change the conversation.
pub async fn ensure_bound(conversation: &Handle) -> Result<Key> {
    if let Some(key) = conversation.thread() {
        return Ok(key);
    }
    let record = conversation.read(|conversation| conversation.record.clone())?;
    if record.is_archived {
        return Err(Error::new(Code::ThreadNotFound, "This conversation is archived. Call client.unarchive() first."));
    }
    if let Some(thread_id) = record.thread_id() {
        match bind(conversation, &record, "resume", json!({ "threadId": thread_id, "cwd": record.cwd }), None).await {
            Err(error) if error.code == Code::ThreadNotFound && record.is_unconfirmed => {}
            outcome => return outcome,
        }
    }
    bind(conversation, &record, "start", Value::Null, None).await
}

/// The app opens the thread, since it has options and handlers of its own to add.
pub async fn bind(
    conversation: &Handle,
    record: &Record,
    how: &str,
    source: Value,
    before_turn_id: Option<String>,
) -> Result<Key> {
    #[derive(Deserialize)]
    struct Failure {
        code: Code,
        message: String,
    }
    let mut options = json!({
        "cwd": record.cwd, "mode": record.mode, "effort": record.effort, "beforeTurnId": before_turn_id,
        "model": Some(&record.model).filter(|model| !model.is_empty()),
    });
    options.as_object_mut().into_iter().for_each(|options| options.retain(|_, value| !value.is_null()));
    let answer = ask_to_open(conversation, json!({ "how": how, "ref": source, "options": options })).await?;
    let Some(key) = conversation.thread() else {
        return Err(match Failure::deserialize(answer.value) {
            Ok(Failure { code, message }) => Error::new(code, message),
            Err(_) => Error::invalid(format!("The app's threadOptions failed: {}", answer.error.unwrap_or_default())),
        });
    };
    let own = conversation.clone();
    conversation.host.spawn(async move { look_after(&own, key).await });
    if conversation.read(|it| it.record.collaboration_mode != record.collaboration_mode)? {
        let mode = record.collaboration_mode.as_deref().unwrap_or("default");
        requests::send(&conversation.call_on(key), settings::UPDATE, json!({ "collaborationMode": { "mode": mode } }))
            .await?;
    }
    Ok(key)
}

/// The app's `threadOptions` may never return. Once it has, the host's own deadlines hold.
async fn ask_to_open(conversation: &Handle, mut arguments: Value) -> Result<Answer> {
    let Handle { host, address, .. } = conversation;
    arguments["conversation"] =
        json!(Opening { address: address.clone(), number: conversation.read(|it| it.opening)? });
    let mut asked = pin!(host.ask_app(address.bridge, Topic::OpenThread, &arguments));
    let reason = tokio::select! {
        biased;
        () = host.until(|state| state.is_bridge_closing(address.bridge)) => Bridge::closed(),
        () = conversation.interrupted.cancelled() => interrupted(),
        answer = host.within(host.options.request_timeout(), &mut asked) => match answer {
            Some(answer) => return Ok(answer),
            None => Error::new(Code::Timeout, "The app's threadOptions outlasted requestTimeoutMs. Try again."),
        },
    };
    let is_given_up = conversation.change(|it| {
        it.opening += 1;
        it.thread.is_none()
    })?;
    if is_given_up { Err(reason) } else { Ok(asked.await) }
}

/// For as long as the conversation has this thread.
async fn look_after(conversation: &Handle, key: Key) {
    let _turn = tokio::select! {
        biased;
        () = conversation.until(|conversation| conversation.thread != Some(key)) => return,
        turn = until_unused(conversation, key) => turn,
        never = commands::follow(conversation, key) => match never {},
    };
    if let Err(error) = release(conversation).await {
        tell_app(&conversation.host, conversation.address.bridge, &error);
    }
}

pub async fn release(conversation: &Handle) -> Result<()> {
    let Some(key) = conversation.thread() else { return Ok(()) };
    let released = unload::release(&conversation.call_on(key), ()).await;
    conversation.remember()?;
    released
}

/// Ends with the turn to change the conversation, so that no call can come between it and the release.
async fn until_unused(conversation: &Handle, key: Key) -> Result<tokio::sync::OwnedMutexGuard<()>> {
    let Handle { host, address, .. } = conversation;
    let is_unused = |state: &State| {
        state.conversation(address).is_some_and(|conversation| !conversation.does_work())
            && state.threads.get(key).is_some_and(|thread| !thread.rights.turns().has_active_goal())
            && state.bridge(address.bridge).is_ok_and(|bridge| bridge.first_shown(&address.id).is_none())
    };
    let patience = host.read(|state| state.bridge(address.bridge).map(|bridge| bridge.release_after))?;
    loop {
        host.until(is_unused).await;
        if host.within(patience, host.until(|state| !is_unused(state))).await.is_none() {
            let turn = conversation.turn_to_change().await?;
            if host.read(is_unused) {
                return Ok(turn);
            }
        }
    }
}
