//! `request()`: sends a method, and does around it what its class calls for.

use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use ts_rs::TS;

use super::guard::ThreadGuard;
use super::{
    Call, account, eviction_notes, folders, instructions, lasting, lifecycle, login, open, policy, queue, renewal,
    revert, settings,
};
use crate::base::arguments::Millis;
use crate::base::{Error, Key, Result};
use crate::codex::Refusal;
use crate::codex::requests::{GoalReply, GoalSet, Model, ModelList, QueueAdd, Request};
use crate::events::{Reply, ToReply};
use crate::owners::Fact;
use crate::permissions::{
    Handling, check_config_write, check_method, check_settings, default_params, depends_on_account,
};
use crate::server::{Connection, SendOptions};
use crate::state::State;
use crate::threads::History;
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
struct Outgoing<'a> {
    call: &'a Call,
    method: String,
    params: Value,
    handling: Handling,
    timeout: Option<Millis>,
    /// The open thread that it is about, or zero.
    thread: Key,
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
    match handling {
        Handling::ChangesSettings => check_settings(&method, &params)?,
        Handling::WritesConfig if !unchecked => check_config_write(&method, &params)?,
        _ => {}
    }
    // Sent with `unchecked` through the host, it is followed all the same if its thread is open.
    let named = params["threadId"].as_str().filter(|_| call.thread == 0 && handling.needs_thread());
    let thread = named.and_then(|id| host.read(|state| state.threads.with_own_id(id))).unwrap_or(call.thread);
    let request = Outgoing { call, method, params, handling, timeout: options.timeout_ms, thread };
    if thread == 0 { request.send_through_host().await } else { request.send_through_thread().await }
}

pub async fn models(call: &Call, (): ()) -> Result<Vec<Model>> {
    renewal::connect_for_reading(&call.host).await?.pages(ModelList {}).await
}

impl Outgoing<'_> {
    async fn send_through_host(self) -> Result<Reply> {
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

    async fn send_through_thread(mut self) -> Result<Reply> {
        // Pausing a goal has to work whatever has become of the login, the folders or the mode.
        let begins_turns = self.handling == Handling::BeginsTurns && self.params["status"] != "paused";
        let thread = if begins_turns {
            renewal::lock_for_turn(self.call, self.thread).await?
        } else {
            ThreadGuard::lock_usable(&self.call.host, self.thread).await?
        };
        if let Some(reply) = self.send_without_loading(&thread).await? {
            return Ok(reply);
        }
        if depends_on_account(&self.method) {
            renewal::connect(&thread.host).await?;
        }
        let connection = open::ensure_loaded(&thread).await?;
        self.name_thread(&thread);
        if !self.handling.needs_thread() {
            self.mark_as_stored(&thread).await;
            // It may take long, and must not hold up a Stop.
            if thread.read(|thread| thread.queue.set_aside.is_empty()) {
                drop(thread);
                return self.send(&connection).await;
            }
        }
        // The mode must not change until Codex has heard the request.
        let outcome = self.send_under_lock(&thread, &connection, begins_turns).await;
        let queued = if begins_turns && outcome.is_ok() {
            queue::put_back(&thread).await
        } else {
            queue::keep_waiting(&thread).await
        };
        outcome.and_then(|reply| queued.map(|()| reply))
    }

    /// Loading a thread whose queue is waiting would disturb the queue, and most requests work without that.
    async fn send_without_loading(&mut self, thread: &ThreadGuard) -> Result<Option<Reply>> {
        let is_waiting = thread.read(|thread| thread.rights.is_unloaded() && thread.queue.is_ready());
        if !is_waiting || (self.handling != Handling::Plain && self.method != QueueAdd::METHOD) {
            return Ok(None);
        }
        queue::put_back(thread).await?;
        self.name_thread(thread);
        let reply = match self.send(&lifecycle::connect(&thread.host).await?).await {
            Err(error) if error.is_refusal(&[Refusal::ThreadNotFound]) => return Ok(None),
            reply => reply?,
        };
        if self.method.starts_with("thread/queue/") && !self.only_reads() {
            queue::note_change(thread);
        }
        Ok(Some(reply))
    }

    async fn send_under_lock(
        &mut self,
        thread: &ThreadGuard,
        connection: &Connection,
        begins_turns: bool,
    ) -> Result<Reply> {
        if begins_turns {
            folders::check(thread).await?;
            account::check_ready(thread, connection).await?;
            policy::sync(thread, connection).await?;
        }
        match (self.handling, self.method.as_str()) {
            (Handling::Reverts, _) => return revert::around(thread, connection, self.send(connection)).await,
            (Handling::ChangesSettings, settings::UPDATE) => {
                let params = &mut self.params;
                thread.read_usable(|thread| thread.settings.complete_collaboration_mode(params))??;
                let is_change = thread.read(|thread| thread.settings.would_change(params));
                return settings::confirmed(thread, connection, is_change, self.send(connection)).await;
            }
            (_, "thread/queue/start") => {
                let message_id = self.params["queuedSubmissionId"].as_str();
                if let Some(reply) = queue::start_set_aside(thread, connection, message_id).await? {
                    return reply.to_reply(self.call.id);
                }
            }
            // What was queued earlier goes first.
            (_, QueueAdd::METHOD) => queue::put_back(thread).await?,
            _ => {}
        }
        self.mark_as_stored(thread).await;
        self.send(connection).await
    }

    fn name_thread(&mut self, thread: &ThreadGuard) {
        if self.params.is_object() {
            self.params["threadId"] = json!(thread.id());
        }
    }

    fn only_reads(&self) -> bool {
        ["/get", "/list", "/read"].iter().any(|verb| self.method.ends_with(verb))
    }

    /// Codex also stores a thread before its first turn, as when it gets a name or a goal.
    async fn mark_as_stored(&self, thread: &ThreadGuard) {
        let (is_empty, is_ephemeral) =
            thread.read(|thread| (thread.history == History::Empty, thread.spec.is_ephemeral()));
        let may_store = self.method.starts_with("thread/") && !self.only_reads() && !is_ephemeral;
        if is_empty && (may_store || matches!(self.handling, Handling::BeginsTurns | Handling::AddsHistory)) {
            instructions::note_first(thread).await;
            thread.update(|thread, _| thread.may_be_stored());
        }
    }

    async fn send(&self, connection: &Connection) -> Result<Reply> {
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
            Ok(Reply::new(id, result))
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
            ("thread/delete", Some(thread_id)) => instructions::forget(host, thread_id).await,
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
