//! Beginning and steering turns.

use std::path::Path;

use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Map, Value, json};
use tokio::sync::oneshot;

use super::{Call, account, halt, modes, open};
use crate::arguments::FOREVER;
use crate::connection::{Connection, Terms};
use crate::error::{Code, Error, Result};
use crate::permissions::check_turn_options;
use crate::runtime::on_disk;
use crate::state::State;
use crate::threads::{Claim, History, Input};
use crate::wire::{Lane, decode};

#[derive(Deserialize)]
pub struct Start {
    #[serde(default)]
    input: Value,
    #[serde(default)]
    options: Map<String, Value>,
}

#[derive(Deserialize)]
pub struct Review {
    target: Map<String, Value>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Steer {
    turn_id: String,
    #[serde(default)]
    input: Value,
}

enum Kind {
    Message(Input, Map<String, Value>),
    Review(Map<String, Value>),
    Compact,
}

/// Each of these returns the turn's id.
pub async fn start(call: &Call, Start { input, options }: Start) -> Result<String> {
    check_turn_options(&options)?;
    begin(call, Kind::Message(Input::read(input)?, options)).await
}

pub async fn review(call: &Call, Review { target }: Review) -> Result<String> {
    begin(call, Kind::Review(target)).await
}

pub async fn compact(call: &Call) -> Result<String> {
    begin(call, Kind::Compact).await
}

async fn begin(call: &Call, kind: Kind) -> Result<String> {
    let (host, key) = (&call.host, call.thread);
    let (began, has_begun) = oneshot::channel();
    host.with(|state| {
        let thread = state.threads.usable(key)?;
        thread.check_free()?;
        let is_review = matches!(kind, Kind::Review(_));
        thread.claim = Some(Claim { call: call.id, is_review, is_sent: false, second_id: None, began });
        Ok::<_, Error>(())
    })?;
    let _unclaim = host.finally(|state| {
        if let Some(thread) = state.threads.get_mut(key) {
            thread.claim.take_if(|claim| claim.call == call.id);
        }
    });
    let gate = open::enter(host, key).await?;
    let (connection, method, params) = prepare(call, kind).await?;

    // From here a turn may exist whatever becomes of the call, so the thread stays busy until its fate is known.
    let timeout = host.options.request_timeout();
    let sent = send(call, &connection, method, params, has_begun);
    tokio::pin!(sent);
    let outcome = match host.within(timeout, &mut sent).await {
        Some(outcome) => outcome,
        None => {
            call.finish(Err(Error::timeout(method, timeout)));
            call.cancelled.cancel();
            sent.await
        }
    };
    match &outcome {
        Ok(turn_id) if call.cancelled.is_cancelled() => {
            drop(gate);
            halt::stop_turn(host, key, turn_id.clone()).await;
        }
        Err(error) if error.code == Code::Timeout => {
            connection.replace(&format!("it never said what became of {method}"));
            connection.ended().await;
        }
        _ => {}
    }
    outcome
}

async fn prepare(call: &Call, kind: Kind) -> Result<(Connection, &'static str, Value)> {
    let (host, key) = (&call.host, call.thread);
    let (method, mut params, choices) = match kind {
        Kind::Message(input, options) => {
            let mut params = Value::Object(options.clone());
            params["input"] = with_images_checked(call, input).await?;
            ("turn/start", params, Some(options))
        }
        Kind::Review(target) => ("review/start", json!({ "target": target, "delivery": "inline" }), None),
        Kind::Compact => ("thread/compact/start", json!({}), None),
    };
    let connection = open::ensure_loaded(host, key).await?;
    account::check_ready(&connection, host.peek(|state| state.threads.usable(key).map(|thread| thread.spec.mode))?)
        .await?;
    if choices.is_none() {
        modes::sync_policy(&connection, key).await?;
    }
    host.with(|state| {
        let thread = state.threads.usable(key)?;
        let live = thread.live.as_mut().ok_or_else(modes::unloaded)?;
        // During a turn that the server has begun meanwhile, Codex would take this as a steer.
        if live.turn.is_some() {
            return Err(Error::turn_active());
        }
        params["threadId"] = json!(thread.id);
        if let Some(choices) = &choices {
            let policy = thread.spec.policy();
            policy.add_to_turn(&mut params);
            live.send(policy);
            thread.spec.keep_choices(choices);
        }
        if thread.history == History::Empty {
            thread.history = History::Unconfirmed;
        }
        thread.claim.iter_mut().for_each(|claim| claim.is_sent = true);
        Ok((connection, method, params))
    })
}

async fn send(
    call: &Call,
    connection: &Connection,
    method: &str,
    params: Value,
    has_begun: oneshot::Receiver<String>,
) -> Result<String> {
    #[derive(Deserialize)]
    struct Accepted {
        turn: Named,
    }
    #[derive(Deserialize)]
    struct Named {
        id: String,
    }
    let key = call.thread;
    let on_response = move |state: &mut State, response: &RawValue| {
        let turn_id = decode::<Accepted>(response).map(|accepted| accepted.turn.id);
        turn_id.iter().for_each(|turn_id| state.begin_turn(key, turn_id));
        Ok(turn_id)
    };
    let terms = Terms { lane: Lane::Normal, timeout: FOREVER, cancelled: call.cancelled.clone() };
    if let Some(turn_id) = connection.exchange(method, params, terms, on_response).await.map_err(Error::or_forbidden)? {
        return Ok(turn_id);
    }
    // A compaction is named only by its `turn/started`.
    let timeout = call.host.options.request_timeout();
    let begun = connection.while_alive(call.host.within(timeout, has_begun)).await?;
    begun.and_then(|begun| begun.ok()).ok_or_else(|| Error::timeout(method, timeout))
}

pub async fn steer(call: &Call, Steer { turn_id, input }: Steer) -> Result<()> {
    let (host, key) = (&call.host, call.thread);
    let input = with_images_checked(call, Input::read(input)?).await?;
    let ended =
        || Error::new(Code::TurnEnded, "This turn has ended, and the input was not sent. Start a new turn with it.");
    let target = || {
        host.peek(|state| {
            let thread = state.threads.get_mut(key)?;
            let turn = thread.live.as_mut()?.turn.as_mut().filter(|turn| turn.id == turn_id && !turn.is_stopping)?;
            turn.is_steered = true;
            Some((thread.id.clone(), turn.wire_id().to_owned()))
        })
    };
    let ((thread_id, wire_id), connection) = target().zip(Connection::current(host)).ok_or_else(ended)?;
    let params = json!({ "threadId": thread_id, "expectedTurnId": wire_id, "input": input });
    match connection.request("turn/steer", params).await {
        Err(error) if error.server_says("no active turn") || (error.rpc.is_some() && target().is_none()) => {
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
        .peek(|state| state.threads.usable(call.thread).map(|thread| thread.spec.workspace.cwd.path.clone()))?;
    on_disk(move || {
        for path in input.image_paths() {
            let file = Path::new(&cwd).join(path.as_str().unwrap_or_default());
            if !file.is_file() {
                return Err(Error::invalid(format!("Invalid input: there is no image file at {}.", file.display())));
            }
            *path = json!(file.to_string_lossy());
        }
        Ok(input.into_items())
    })
    .await
}
