//! An approval for one of the app's own tools. It needs no server.

use serde::{Deserialize, Serialize};
use serde_json::json;
use tokio::sync::oneshot;

use super::Call;
use crate::approvals::{Asker, Context, Decision, Prompt, check_own_request};
use crate::error::Result;
use crate::event::{Key, Topic};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Request {
    raw_json: String,
    cache: Option<Key>,
    #[serde(default)]
    cache_keys: Vec<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Resolution {
    decision: Decision,
    source: &'static str,
    /// Why an amendment was not stored. The decision then holds for this once.
    #[serde(skip_serializing_if = "Option::is_none")]
    amendment_error: Option<String>,
}

pub async fn request(call: &Call, Request { raw_json, cache, cache_keys }: Request) -> Result<Resolution> {
    let host = &call.host;
    let resolution = |decision, source| Resolution { decision, source, amendment_error: None };
    let question = check_own_request(&raw_json)?;
    if let Some(cache) = cache
        && host.peek(|state| state.caches.covers(cache, &cache_keys, &question))?
    {
        return Ok(resolution(Decision::AcceptForSession, "cache"));
    }

    let (waiter, mut answer) = oneshot::channel();
    let root_thread_id = question.text("threadId").unwrap_or_default();
    let details = question.details(&Context { raw_json: &raw_json, root_thread_id, ..Context::default() });
    host.with(|state| {
        state.own_approvals += 1;
        state.open_prompt(Prompt::new(call.id, Asker::App(waiter), question, &tracing::Span::none()), &details);
    });
    let _finished = host.finally(|state| state.own_approvals -= 1);
    let answered = tokio::select! {
        biased;
        answered = &mut answer => answered,
        () = call.cancelled.cancelled() => {
            host.with(|state| state.withdraw(|prompt| prompt.owner == call.id, None));
            answer.await
        }
    };
    let Ok(decision) = answered else { return Ok(resolution(Decision::Cancel, "withdrawn")) };

    match (&decision, cache) {
        (Decision::AcceptForSession, Some(cache)) => host.peek(|state| state.caches.remember(cache, cache_keys)),
        // The rule is stored before the command is released. Neither an abort nor closing cuts that short.
        (Decision::AcceptWithExecpolicyAmendment { execpolicy_amendment }, _) => {
            let prefix = json!(execpolicy_amendment);
            let stored = host
                .within(host.options.request_timeout(), host.ask_app(call.id, Topic::PersistAmendment, &prefix))
                .await;
            let amendment_error =
                stored.map_or(Some("persistAmendment outlasted requestTimeoutMs".into()), |answer| answer.error);
            if amendment_error.is_some() {
                tracing::warn!("an amendment was not stored; approved once");
                return Ok(Resolution { amendment_error, ..resolution(Decision::Accept, "answerer") });
            }
        }
        _ => {}
    }
    Ok(resolution(decision, "answerer"))
}
