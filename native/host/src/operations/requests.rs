//! `request()`: sends a method, and does around it what its class calls for.

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;
use ts_rs::TS;

use super::{Call, config, eviction_notes, lasting, lifecycle, login, notes, renewal};
use crate::base::arguments::Millis;
use crate::base::{Error, Key, Result};
use crate::codex::Refusal;
use crate::codex::requests::{GoalReply, GoalSet, Model, ModelList, QueueAdd, Request};
use crate::events::Reply;
use crate::owners::Fact;
use crate::permissions::{
    Handling, check_config_write, check_method, check_settings, default_params, depends_on_account,
};
use crate::server::{Connection, SendOptions};
use crate::state::State;
use crate::wire::{Lane, decode};

#[derive(Deserialize, TS)]
pub struct RequestArguments {
    method: String,
    #[serde(default)]
    #[ts(type = "unknown")]
    params: Value,
    #[serde(default)]
    #[ts(inline)]
    options: RequestOptions,
}

#[derive(Default, Deserialize, TS)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct RequestOptions {
    #[ts(optional, type = "number")]
    timeout_ms: Option<Millis>,
    #[ts(optional)]
    unchecked: Option<bool>,
}

/// A request of the app's that has passed the checks.
pub struct Outgoing<'a> {
    pub call: &'a Call,
    pub method: String,
    pub params: Value,
    pub handling: Handling,
    timeout: Option<Millis>,
    /// The open thread that it is about, or zero.
    pub thread: Key,
}

pub async fn request(call: &Call, RequestArguments { method, mut params, options }: RequestArguments) -> Result<Reply> {
    let (host, unchecked) = (&call.host, options.unchecked.unwrap_or(false));
    let handling = check_method(&method, call.thread != 0, unchecked)?;
    if params.is_null() || params.as_object().is_some_and(|fields| fields.is_empty()) {
        params = default_params(&method);
    }
    // Codex also reads its parameters from an array, which would pass the checks of their fields.
    if !(params.is_object() || params.is_null()) && (call.thread != 0 || handling != Handling::Plain) {
        return Err(Error::invalid("Invalid params: expected an object."));
    }
    // Each is checked against a read of its own, and Codex answers reads in any order.
    let _turn_to_write = match handling {
        Handling::WritesConfig => {
            Some(call.cancelled.run_until_cancelled(host.config_writes.acquire()).await.ok_or_else(Error::aborted)?)
        }
        _ => None,
    };
    match handling {
        Handling::ChangesSettings => check_settings(&method, &params)?,
        Handling::WritesConfig if !unchecked => check_config_write(&method, &params, &config::users_own(host).await?)?,
        _ => {}
    }
    // Sent with `unchecked` through the host, it is followed all the same if its thread is open.
    let named = params["threadId"].as_str().filter(|_| call.thread == 0 && handling.needs_thread());
    let thread = named.and_then(|id| host.read(|state| state.threads.with_own_id(id))).unwrap_or(call.thread);
    let request = Outgoing { call, method, params, handling, timeout: options.timeout_ms, thread };
    if thread != 0 {
        return Box::pin(request.send_through_thread()).await;
    }
    let outcome = request.send_through_host().await;
    // Some methods need the thread loaded, and the app cannot know that a restart has unloaded it.
    let missing = request.params["threadId"].as_str().filter(|_| is_not_loaded(&outcome));
    match missing.and_then(|id| host.read(|state| state.threads.with_own_id(id))) {
        Some(thread) => Box::pin(Outgoing { thread, ..request }.send_through_thread()).await,
        None => outcome,
    }
}

/// The same for the host itself, which needs only to know that it worked.
pub async fn send(call: &Call, method: &str, params: Value) -> Result<()> {
    let arguments = RequestArguments { method: method.into(), params, options: RequestOptions::default() };
    Box::pin(request(call, arguments)).await.map(drop)
}

pub fn is_not_loaded(outcome: &Result<Reply>) -> bool {
    outcome.as_ref().is_err_and(|error| error.is_refusal(&[Refusal::ThreadNotFound]))
}

pub async fn models(call: &Call, (): ()) -> Result<Vec<Model>> {
    renewal::connect_for_reading(&call.host).await?.pages(ModelList {}).await
}

impl Outgoing<'_> {
    async fn send_through_host(&self) -> Result<Reply> {
        let host = &self.call.host;
        // On an older Codex, a thread is archived for a moment as it is unloaded.
        if let Some(thread_id) = self.params["threadId"].as_str() {
            host.until(|state| !state.is_leaving(thread_id)).await;
        }
        let connection = if self.handling != Handling::ChangesLogin && depends_on_account(&self.method) {
            renewal::connect_for_reading(host).await?
        } else {
            lifecycle::connect(host).await?
        };
        self.send(&connection).await
    }

    pub async fn send(&self, connection: &Connection) -> Result<Reply> {
        let Self { call, method, params, handling, .. } = self;
        let (host, id) = (&call.host, call.id);
        let _spawning = (*handling == Handling::Spawns).then(|| {
            let fact = move |is_over| Fact::OtherProcess { id: id.to_string(), is_over };
            host.update_quietly(|state| state.note(fact(false)));
            host.finally(move |state| state.note(fact(true)))
        });
        let (note_turns, note_effect) = (self.note_turns(), lasting::on_reply(method, params));
        let on_reply = move |state: &mut State, result: &RawValue| {
            note_turns(state, result);
            note_effect(state, result.get());
            Ok(Reply::within(&state.long_line, id, result))
        };
        let usual = host.options.request_timeout();
        let timeout = self.timeout.map_or(usual, |Millis(time)| time);
        let lane = if timeout > usual { Lane::Long } else { Lane::Normal };
        let options = SendOptions { timeout, cancelled: call.cancelled.clone(), ..connection.options(lane) };
        let sent = lasting::follow(connection, method, params, connection.send(method, params, options, on_reply));
        let reply = if *handling == Handling::ChangesLogin {
            login::change(connection, params, sent).await?
        } else {
            sent.await?
        };
        match (method.as_str(), params["threadId"].as_str()) {
            // A note that a killed app left must not undo what the user has asked for.
            ("thread/archive", Some(thread_id)) => eviction_notes::remove(host, thread_id).await,
            ("thread/delete", Some(thread_id)) => notes::remove_all(host, thread_id).await,
            _ => {}
        }
        Ok(reply)
    }

    /// The notifications that tell of a turn to come arrive only after the thread's lock is free again.
    fn note_turns(&self) -> impl FnOnce(&mut State, &RawValue) + Clone + Send + use<> {
        let note: fn(&mut State, Key, &RawValue) = match self.method.as_str() {
            _ if self.handling != Handling::BeginsTurns => |_, _, _| {},
            GoalSet::METHOD => |state, key, reply| {
                state.goal_changed(key, decode::<GoalReply>(reply).is_some_and(|reply| reply.is_active()))
            },
            QueueAdd::METHOD => |state, key, _| state.queue_changed(key),
            _ => |state, key, _| state.expect_turn(key),
        };
        let key = self.thread;
        move |state, reply| note(state, key, reply)
    }
}
