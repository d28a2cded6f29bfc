//! An approval for one of the app's own tools. It needs no server.

use serde::{Deserialize, Serialize};
use serde_json::json;
use tokio::sync::oneshot;
use ts_rs::TS;

use super::Call;
use crate::approvals::{Asker, Context, Decision, Prompt, Topic, check_own_request};
use crate::base::{Key, Result};
use crate::state::Hold;

#[derive(Deserialize, TS)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[ts(optional_fields)]
pub struct OwnApprovalArguments {
    raw_json: String,
    cache: Option<Key>,
    cache_keys: Option<Vec<String>>,
}

#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct OwnApprovalResult {
    /// 'cancel' for a prompt that was withdrawn, and 'accept' for an amendment that could not be stored.
    #[ts(type = "Protocol.CommandExecutionApprovalDecision")]
    decision: Decision,
    #[ts(inline)]
    source: Source,
    /// Why an amendment was not stored. The decision then holds for this once.
    #[serde(skip_serializing_if = "Option::is_none")]
    amendment_error: Option<String>,
}

#[derive(Serialize, TS)]
#[serde(rename_all = "lowercase")]
enum Source {
    Answerer,
    Cache,
    Withdrawn,
}

/// The call's own id names the cache.
pub async fn open_cache(call: &Call, (): ()) -> Result<()> {
    call.host.update_quietly(|state| state.caches.open(call.id));
    Ok(())
}

pub async fn close_cache(call: &Call, cache: Key) -> Result<()> {
    call.host.update_quietly(|state| state.caches.close(cache));
    Ok(())
}

pub async fn request(
    call: &Call,
    OwnApprovalArguments { raw_json, cache, cache_keys }: OwnApprovalArguments,
) -> Result<OwnApprovalResult> {
    let (host, cache_keys) = (&call.host, cache_keys.unwrap_or_default());
    let resolution = |decision, source| OwnApprovalResult { decision, source, amendment_error: None };
    let question = check_own_request(&raw_json)?;
    if let Some(cache) = cache
        && host.read(|state| state.caches.covers(cache, &cache_keys, &question))?
    {
        return Ok(resolution(Decision::AcceptForSession, Source::Cache));
    }

    let (waiter, mut answer) = oneshot::channel();
    let root_thread_id = question.text("threadId").unwrap_or_default();
    let details = question.details(&Context { raw_json: &raw_json, root_thread_id, ..Context::default() });
    host.update(|state| {
        state.open_prompt(Prompt::new(call.id, Asker::App(waiter), question, &tracing::Span::none()), &details);
    });
    let _finished = host.hold(Hold::Close);
    let answered = tokio::select! {
        biased;
        answered = &mut answer => answered,
        () = call.cancelled.cancelled() => {
            host.update(|state| state.withdraw(|prompt| prompt.owner == call.id, None));
            answer.await
        }
    };
    let Ok(decision) = answered else { return Ok(resolution(Decision::Cancel, Source::Withdrawn)) };

    match (&decision, cache) {
        (Decision::AcceptForSession, Some(cache)) => {
            host.update_quietly(|state| state.caches.remember(cache, cache_keys))
        }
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
                return Ok(OwnApprovalResult { amendment_error, ..resolution(Decision::Accept, Source::Answerer) });
            }
        }
        _ => {}
    }
    Ok(resolution(decision, Source::Answerer))
}
