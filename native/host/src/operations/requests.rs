//! Calls that pass through to the server.

use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use ts_rs::TS;

use super::guard::ThreadGuard;
use super::{Call, account, eviction_notes, folders, lifecycle, open, policy};
use crate::base::arguments::Millis;
use crate::base::{Error, Result};
use crate::codex::requests::{GoalReply, GoalSet, Model, ModelList, Request};
use crate::events::Reply;
use crate::owners::Fact;
use crate::permissions::{Access, check_method, default_params};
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

pub async fn request(call: &Call, RequestArguments { method, mut params, options }: RequestArguments) -> Result<Reply> {
    let (host, on_thread) = (&call.host, call.thread != 0);
    let access = check_method(&method, on_thread, options.unchecked.unwrap_or(false))?;
    if params.is_null() || params.as_object().is_some_and(|fields| fields.is_empty()) {
        params = default_params(&method);
    }
    let (connection, guard) = if on_thread {
        let (connection, thread) = prepare_thread(call, &method, &mut params, access).await?;
        // The mode must not change until a request that begins turns has been heard.
        (connection, (access == Access::BeginsTurns).then_some(thread))
    } else {
        // On an older Codex, a thread is archived for a moment as it is unloaded.
        if let Some(thread_id) = params["threadId"].as_str() {
            host.until(|state| !state.is_leaving(thread_id)).await;
        }
        (lifecycle::connect(host).await?, None)
    };

    let (id, key, sets_goal, begins_turns) = (call.id, call.thread, method == GoalSet::METHOD, guard.is_some());
    let on_reply = move |state: &mut State, result: &RawValue| {
        // The notifications that say so come only after the thread's lock is free again.
        if sets_goal {
            state.goal_changed(key, decode::<GoalReply>(result).is_some_and(|reply| reply.is_active()));
        } else if begins_turns {
            state.expect_turn(key);
        }
        Ok(Reply::new(id, result))
    };
    let _spawning = (access == Access::Spawns).then(|| {
        let fact = move |is_over| Fact::OtherProcess { id: id.to_string(), is_over };
        host.update_quietly(|state| state.note(fact(false)));
        host.finally(move |state| state.note(fact(true)))
    });
    let usual = host.options.request_timeout();
    let timeout = options.timeout_ms.map_or(usual, |Millis(time)| time);
    let lane = if timeout > usual { Lane::Long } else { Lane::Normal };
    let options = SendOptions { timeout, cancelled: call.cancelled.clone(), ..connection.options(lane) };
    let reply = connection.send(&method, &params, options, on_reply).await?;
    // A note that a killed app left must not undo what the user has asked for.
    if let Some(thread_id) = params["threadId"].as_str().filter(|_| method == "thread/archive") {
        eviction_notes::remove(host, thread_id).await;
    }
    Ok(reply)
}

/// Loads the thread, and fills in its id.
async fn prepare_thread(
    call: &Call,
    method: &str,
    params: &mut Value,
    access: Access,
) -> Result<(Connection, ThreadGuard)> {
    if !(params.is_object() || params.is_null()) {
        return Err(Error::invalid("Invalid params: expected an object."));
    }
    let thread = ThreadGuard::lock_usable(&call.host, call.thread).await?;
    let connection = open::ensure_loaded(&thread).await?;
    // Pausing a goal has to work whatever has become of the folders or the mode.
    if access == Access::BeginsTurns && params["status"] != "paused" {
        folders::check(&thread).await?;
        account::check_mode(&thread, &connection, thread.read_usable(|thread| thread.rights.mode())?).await?;
        policy::sync(&thread, &connection).await?;
    }
    thread.update_usable(|thread, _| {
        if params.is_object() {
            params["threadId"] = json!(thread.id);
        }
        // Codex stores a thread that gets a name or a goal, also before its first turn.
        if access == Access::BeginsTurns || method.ends_with("/set") {
            thread.may_be_stored();
        }
        Ok(())
    })?;
    Ok((connection, thread))
}

pub async fn models(call: &Call, (): ()) -> Result<Vec<Model>> {
    lifecycle::connect(&call.host).await?.pages(ModelList {}).await
}
