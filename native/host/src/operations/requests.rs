//! Calls that pass through to the server.

use std::sync::Arc;

use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::{Call, eviction_notes, modes, open, server};
use crate::arguments::Millis;
use crate::connection::{Connection, Terms};
use crate::error::{Code, Error, Result};
use crate::host::Shared;
use crate::outbox::Reply;
use crate::permissions::{Access, check_method, default_params};
use crate::state::State;
use crate::threads::{Goal, History};
use crate::wire::Lane;

#[derive(Deserialize)]
pub struct Request {
    method: String,
    #[serde(default)]
    params: Value,
    #[serde(default)]
    options: RequestOptions,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct RequestOptions {
    timeout_ms: Option<Millis>,
    unchecked: Option<bool>,
}

pub async fn request(call: &Call, Request { method, mut params, options }: Request) -> Result<Reply> {
    let (host, on_thread) = (&call.host, call.thread != 0);
    let access = check_method(&method, on_thread, options.unchecked.unwrap_or(false))?;
    if params.is_null() || params.as_object().is_some_and(|fields| fields.is_empty()) {
        params = default_params(&method);
    }
    let (connection, gate) = if on_thread {
        if !(params.is_object() || params.is_null()) {
            return Err(Error::invalid("Invalid params: expected an object."));
        }
        let gate = open::enter(host, call.thread).await?;
        let connection = open::ensure_loaded(host, call.thread).await?;
        if access == Access::BeginsTurns {
            modes::sync_policy(&connection, call.thread).await?;
        }
        host.peek(|state| {
            let thread = state.threads.usable(call.thread)?;
            if params.is_object() {
                params["threadId"] = json!(thread.id);
            }
            // Codex stores a thread that gets a name or a goal, also before its first turn.
            if thread.history == History::Empty && (access == Access::BeginsTurns || method.ends_with("/set")) {
                thread.history = History::Unconfirmed;
            }
            Ok::<_, Error>(())
        })?;
        // The mode must not change until a request that begins turns has been heard.
        (connection, (access == Access::BeginsTurns).then_some(gate))
    } else {
        (server::connect(host).await?, None)
    };

    let usual = host.options.request_timeout();
    let timeout = options.timeout_ms.map_or(usual, |Millis(time)| time);
    let lane = if timeout > usual { Lane::Long } else { Lane::Normal };
    let begins_turns = gate.is_some();
    let (id, key, sets_goal) = (call.id, call.thread, method == "thread/goal/set");
    let keep = move |state: &mut State, result: &RawValue| {
        // The notification that says so comes only after the gate has opened again.
        if sets_goal
            && serde_json::from_str::<Value>(result.get()).is_ok_and(|reply| reply["goal"]["status"] == "active")
            && let Some(live) = state.threads.get_mut(key).and_then(|thread| thread.live.as_mut())
        {
            live.goal = Goal::Active;
        }
        if begins_turns {
            state.linger();
        }
        Ok(Reply::new(id, result))
    };
    let archived = params["threadId"].as_str().filter(|_| method == "thread/archive").map(String::from);
    let terms = Terms { lane, timeout, cancelled: call.cancelled.clone() };
    let reply = connection.exchange(&method, params, terms, keep).await?;
    // A note that a killed app left must not undo what the user has asked for.
    if let Some(thread_id) = archived {
        eviction_notes::remove(host, &thread_id).await;
    }
    Ok(reply)
}

pub async fn models(host: &Arc<Shared>) -> Result<Vec<Value>> {
    server::connect(host).await?.pages(Lane::Normal, "model/list", json!({})).await
}

pub async fn running_commands(connection: &Connection, lane: Lane, thread_id: &str) -> Result<Vec<Value>> {
    connection.pages(lane, "thread/backgroundTerminals/list", json!({ "threadId": thread_id })).await
}

pub async fn end_command(connection: &Connection, thread_id: &str, process_id: &Value) -> Result<()> {
    let params = json!({ "threadId": thread_id, "processId": process_id });
    connection.request_in(Lane::Urgent, "thread/backgroundTerminals/terminate", params).await.map(drop)
}

/// Of the thread and its sub-agents, each with its `threadId`. A thread that is not loaded has none.
pub async fn commands(call: &Call) -> Result<Vec<Value>> {
    let family = call.host.peek(|state| {
        let thread = state.threads.usable(call.thread)?;
        Ok::<_, Error>(if thread.live.as_ref().is_some_and(|live| live.is_open) { thread.family() } else { Vec::new() })
    })?;
    let Some(connection) = Connection::current(&call.host) else { return Ok(Vec::new()) };
    let mut commands = Vec::new();
    for (index, thread_id) in family.iter().enumerate() {
        let own = match running_commands(&connection, Lane::Normal, thread_id).await {
            // A sub-agent may have been closed.
            Err(error) if index > 0 && error.code == Code::ServerError => continue,
            own => own?,
        };
        commands.extend(own.into_iter().filter(Value::is_object).map(|mut command| {
            command["threadId"] = json!(thread_id);
            command
        }));
    }
    Ok(commands)
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct StopCommand {
    process_id: String,
}

/// A command that has ended already is no error: the user cannot know that when they click.
pub async fn stop_command(call: &Call, StopCommand { process_id }: StopCommand) -> Result<()> {
    let command = commands(call).await?.into_iter().find(|command| command["processId"] == process_id);
    let Some((command, connection)) = command.zip(Connection::current(&call.host)) else { return Ok(()) };
    end_command(&connection, command["threadId"].as_str().unwrap_or_default(), &command["processId"]).await
}
