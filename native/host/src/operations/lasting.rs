//! Follows the requests whose effect outlasts their reply, and sends them again after a restart.

use serde_json::{Value, json};

use crate::base::{Code, Key, Result};
use crate::codex::lasting::Lasting;
use crate::server::Connection;
use crate::state::State;
use crate::wire::Lane;

/// Sets up on a new server, or with `thread` on a thread that was loaded again, what the app had set up before.
pub async fn restore(connection: &Connection, thread: Key) -> Result<()> {
    let host = &connection.host;
    for mut effect in host.read(|state| state.effects_to_restore(thread)) {
        if let Some(thread_id) = host.read_thread(thread, |thread| Some(thread.id.clone())) {
            effect.params["threadId"] = json!(thread_id);
        }
        let method = effect.kind.begun_by;
        match connection.send(method, &effect.params, connection.options(Lane::Normal), |_, _| Ok(())).await {
            Err(error) if error.refusal().is_some() => {
                tracing::warn!(method, "Codex refused to restore something");
                host.update(|state| state.end_effect(effect.kind, &effect.id));
            }
            outcome => outcome?,
        }
    }
    Ok(())
}

/// What to do as the reply is read. That is in time for an id which only the reply has.
pub fn on_reply(method: &str, params: &Value) -> impl FnOnce(&mut State, &str) + Clone + Send + use<> {
    let begun = Lasting::begun_by(method).map(|kind| (kind, params.clone()));
    let ended = Lasting::ended_by(method).and_then(|kind| Some((kind, kind.id_in(params)?)));
    move |state, reply| {
        if let Some((kind, id)) = ended {
            state.end_effect(kind, &id);
        }
        let Some((kind, params)) = begun else { return };
        let id = match kind.id_in(&params) {
            // It may have ended already.
            Some(id) => Some(id).filter(|id| state.has_effect(kind, id)),
            None => kind.id_in(&serde_json::from_str(reply).unwrap_or_default()),
        };
        id.into_iter().for_each(|id| state.begin_effect(kind, id, &params));
    }
}

/// Notes the effect before the request is sent, because the notification that ends it can come ahead of the reply.
pub async fn follow<T>(
    connection: &Connection,
    method: &str,
    params: &Value,
    send: impl Future<Output = Result<T>>,
) -> Result<T> {
    let host = &connection.host;
    let Some((kind, id)) = Lasting::begun_by(method).and_then(|kind| Some((kind, kind.id_in(params)?))) else {
        return send.await;
    };
    let is_new = !host.read(|state| state.has_effect(kind, &id));
    if is_new {
        host.update_quietly(|state| {
            state.check_room_for_effect().map(|()| state.begin_effect(kind, id.clone(), params))
        })?;
    }
    let outcome = send.await;
    // After a timeout, Codex may still act on it.
    if is_new && outcome.as_ref().is_err_and(|error| error.code != Code::Timeout) {
        host.update(|state| state.end_effect(kind, &id));
    }
    outcome
}
