//! Beginning and steering turns.

use std::path::Path;

use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Map, Value, json};
use ts_rs::TS;

use super::guard::ThreadGuard;
use super::{Call, account, folders, instructions, open, policy, queue, renewal, stop};
use crate::base::arguments::FOREVER;
use crate::base::{Code, Error, Result};
use crate::codex::Refusal;
use crate::codex::requests::{Accepted, Steer};
use crate::permissions::check_turn_options;
use crate::server::{Connection, SendOptions};
use crate::state::State;
use crate::threads::{Input, SentWith, Thread};
use crate::wire::{Lane, decode};

#[derive(Deserialize, TS)]
pub struct StartArguments {
    #[serde(default)]
    #[ts(type = "unknown")]
    pub input: Value,
    #[serde(default)]
    #[ts(type = "object")]
    pub options: Map<String, Value>,
}

#[derive(Deserialize, TS)]
pub struct ReviewArguments {
    #[ts(type = "Protocol.ReviewTarget")]
    target: Map<String, Value>,
}

#[derive(Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct SteerArguments {
    pub turn_id: String,
    #[serde(default)]
    #[ts(type = "unknown")]
    pub input: Value,
}

enum Kind {
    Message(Input, Map<String, Value>),
    Review(Map<String, Value>),
    Compact,
}

pub async fn start(call: &Call, StartArguments { input, options }: StartArguments) -> Result<String> {
    check_turn_options(&options)?;
    begin(call, Kind::Message(Input::read(input)?, options)).await
}

pub async fn review(call: &Call, ReviewArguments { target }: ReviewArguments) -> Result<String> {
    begin(call, Kind::Review(target)).await
}

pub async fn compact(call: &Call, (): ()) -> Result<String> {
    begin(call, Kind::Compact).await
}

async fn begin(call: &Call, kind: Kind) -> Result<String> {
    let (host, key) = (&call.host, call.thread);
    host.update(|state| state.threads.usable_mut(key)?.rights.turns_mut().request(call.id))?;
    let request = host.finally(|state| {
        state.threads.get_mut(key).into_iter().for_each(|thread| thread.rights.turns_mut().end_request(call.id))
    });
    let thread = renewal::lock_for_turn(call, key).await?;
    let (connection, method, params) = match prepare(call, &thread, kind).await {
        Ok(prepared) => prepared,
        Err(error) => return queue::keep_waiting(&thread).await.and(Err(error)),
    };

    // From here a turn may exist whatever becomes of the call, so the thread stays busy until its fate is known.
    let timeout = host.options.request_timeout();
    let mut sent = Box::pin(send(call, &thread, &connection, method, params));
    let outcome = match host.within(timeout, &mut sent).await {
        Some(outcome) => outcome,
        None => {
            call.finish(Err(Error::timeout(method, timeout)));
            call.cancelled.cancel();
            sent.as_mut().await
        }
    };
    drop((sent, request));
    // The caller needs the turn's outcome. Messages that are still set aside go back with the thread's next use.
    let _ = match &outcome {
        Ok(_) => queue::put_back(&thread).await,
        Err(error) if error.refusal().is_some() => queue::keep_waiting(&thread).await,
        Err(_) => Ok(()),
    };
    match &outcome {
        Ok(turn_id) if call.cancelled.is_cancelled() => {
            drop(thread);
            stop::interrupt(call, turn_id.clone()).await?;
        }
        Err(error) if error.code == Code::Timeout => {
            // The request carries rights, cannot be called back, and could be acted on at any later time.
            connection.replace(&format!("it never said what became of {method}"));
            connection.ended().await;
        }
        _ => {}
    }
    outcome
}

async fn prepare(call: &Call, thread: &ThreadGuard, kind: Kind) -> Result<(Connection, &'static str, Value)> {
    let (method, mut params, carries_policy) = match kind {
        Kind::Message(input, options) => {
            let mut params = Value::Object(options);
            params["input"] = with_images_checked(call, input).await?;
            ("turn/start", params, true)
        }
        Kind::Review(target) => ("review/start", json!({ "target": target, "delivery": "inline" }), false),
        Kind::Compact => ("thread/compact/start", json!({}), false),
    };
    folders::check(thread).await?;
    let connection = open::ensure_loaded(thread).await?;
    account::check_ready(thread, &connection).await?;
    if !carries_policy {
        policy::sync(thread, &connection).await?;
    }
    instructions::before_turn(thread).await;
    // Codex would take a message as a steer of the turn that it is about to begin, and end that turn for a review.
    connection.while_alive(thread.until(|thread| !thread.rights.turns().is_expecting())).await?;
    let now = call.host.read(State::process_time);
    thread.update_usable(|thread, lock| {
        if call.cancelled.is_cancelled() {
            return Err(Error::aborted());
        }
        policy::check_loaded(thread)?;
        thread.settings.complete_collaboration_mode(&mut params)?;
        thread.rights.turns_mut().send_request(lock, now)?;
        thread.may_be_stored();
        params["threadId"] = json!(thread.id);
        if carries_policy {
            policy::add_to(&mut params, thread, lock, SentWith::Turn)?;
        }
        Ok((connection, method, params))
    })
}

async fn send(
    call: &Call,
    thread: &ThreadGuard,
    connection: &Connection,
    method: &str,
    params: Value,
) -> Result<String> {
    let key = call.thread;
    let on_reply = move |state: &mut State, reply: &RawValue| {
        let turn_id = decode::<Accepted>(reply).map(|accepted| accepted.turn.id);
        turn_id.iter().for_each(|turn_id| state.turn_accepted(key, turn_id));
        Ok(turn_id)
    };
    let options =
        SendOptions { timeout: FOREVER, cancelled: call.cancelled.clone(), ..connection.options(Lane::Normal) };
    let accepted = connection.send(method, &params, options, on_reply).await;
    if let Some(turn_id) = accepted.map_err(|error| policy::not_accepted(thread, error))? {
        return Ok(turn_id);
    }
    // A compaction is named only by its `turn/started`.
    let first_turn = |thread: &Thread| thread.rights.turns().first_turn_since_request().map(String::from);
    let timeout = call.host.options.request_timeout();
    connection
        .while_alive(
            call.host
                .within(timeout, thread.until(|thread| first_turn(thread).is_some() || !thread.rights.is_loaded())),
        )
        .await?;
    let Some(turn_id) = thread.read(first_turn) else {
        return thread.read_usable(policy::check_loaded)?.and(Err(Error::timeout(method, timeout)));
    };
    call.host.update(|state| state.turn_accepted(key, &turn_id));
    Ok(turn_id)
}

pub async fn steer(call: &Call, SteerArguments { turn_id, input }: SteerArguments) -> Result<()> {
    let (host, key) = (&call.host, call.thread);
    let input = with_images_checked(call, Input::read(input)?).await?;
    let ended =
        || Error::new(Code::TurnEnded, "This turn has ended, and the input was not sent. Start a new turn with it.");
    let target = || {
        host.update_quietly(|state| {
            let thread = state.threads.get_mut(key).filter(|thread| !thread.rights.turns().is_stopping())?;
            let turn = thread.rights.turns_mut().current_mut().filter(|turn| turn.id == turn_id)?;
            turn.is_steered = true;
            Some((thread.id.clone(), turn.wire_id().to_owned()))
        })
    };
    let ((thread_id, expected_turn_id), connection) = target().zip(Connection::current(host)).ok_or_else(ended)?;
    match connection.request(Steer { thread_id, expected_turn_id, input }).await {
        Err(error) if error.refusal().is_some_and(|refusal| refusal == Refusal::NoActiveTurn || target().is_none()) => {
            Err(ended())
        }
        outcome => outcome.map(drop),
    }
}

/// Codex would tell only the model about an image that it cannot read.
async fn with_images_checked(call: &Call, mut input: Input) -> Result<Value> {
    if input.image_paths().next().is_none() {
        return Ok(input.into_items());
    }
    let cwd = call
        .host
        .read(|state| state.threads.usable(call.thread).map(|thread| thread.spec.workspace.cwd.path.clone()))?;
    let check = move || {
        for path in input.image_paths() {
            let file = Path::new(&cwd).join(path.as_str().unwrap_or_default());
            if !file.is_file() {
                return Err(Error::invalid(format!("Invalid input: there is no image file at {}.", file.display())));
            }
            *path = json!(file.to_string_lossy());
        }
        Ok(input.into_items())
    };
    call.host.blocking(check).await
}
