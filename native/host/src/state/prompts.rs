//! Requests from the server, and errands of our own, on their way to the app's handlers and back.

use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use tokio::sync::oneshot;
use tracing::Span;

use super::{Chore, State};
use crate::approvals::{Answer, Asker, Context, Decision, Prompt, Question};
use crate::event::{Event, Key, Topic};
use crate::wire::{Request, decode};

const METHOD_NOT_FOUND: i32 = -32601;

impl State {
    pub(super) fn requested(&mut self, owner: Option<Key>, request: &Request<'_>) {
        if self.link.as_ref().is_none_or(|link| link.is_stopping()) {
            return;
        }
        let request_id = request.id.get();
        // Codex sends a pending request again under the same id. One reply serves both.
        self.withdraw(|earlier| earlier.request_id() == Some(request_id), None);
        let Some(question) = Question::read(&request.method, request.params.get()) else {
            tracing::warn!(method = &*request.method, "refused an unknown request");
            let message = format!("codex-host does not handle {}", request.method);
            return self.reply(request_id, "error", &json!({ "code": METHOD_NOT_FOUND, "message": message }));
        };
        let (thread, nowhere) = (owner.and_then(|key| self.threads.get(key)), Span::none());
        let within = thread.map_or(&nowhere, |thread| thread.turn().map_or(&thread.span, |turn| &turn.span));
        let prompt = Prompt::new(owner.unwrap_or(0), Asker::Server { request_id: request_id.into() }, question, within);
        let Some((thread, live)) = thread.and_then(|thread| Some((thread, thread.live.as_ref()?))) else {
            return self.refuse(prompt, &Decision::Decline);
        };
        let thread_id = request.route.thread_id.as_deref().unwrap_or_default();
        let cause = thread.cause(thread_id, request.route.turn_id.as_deref());
        let is_unwanted = request.route.turn_id.is_some() && live.work.was_stopped(&cause);
        if thread.is_released || live.breach.is_some() || is_unwanted {
            return self.refuse(prompt, &Decision::Decline);
        }
        let details = prompt.question.details(&Context {
            raw_json: request.params.get(),
            root_thread_id: &thread.id,
            root_turn_id: Some(&cause),
            // Until a narrowing has reloaded the thread, the new mode is the one that counts.
            mode: Some(thread.spec.mode),
            changes: prompt.question.text("itemId").and_then(|item_id| live.work.changes(thread_id, item_id)),
        });
        self.open_prompt(prompt, &details);
    }

    pub fn open_prompt(&mut self, prompt: Prompt, details: &Value) {
        self.withdraw(|earlier| prompt.supersedes(earlier), Some(&Decision::Decline));
        if self.broker.is_full() {
            tracing::warn!("too many prompts are pending; declined another");
            return self.refuse(prompt, &Decision::Decline);
        }
        let (owner, topic) = (prompt.owner, prompt.question.topic());
        let id = self.broker.open(prompt);
        self.outbox.push(&Event::Ask { id: &id, owner, topic, details });
    }

    /// False if the id is unknown, settled or withdrawn.
    pub fn answer(&mut self, id: &str, answer: Answer) -> bool {
        if let Some(errand) = self.errands.remove(id) {
            self.outbox.push(&Event::Dismissed { id });
            return errand.send(answer).is_ok();
        }
        let Some(Prompt { owner, asker, question, span }) = self.broker.take(id) else { return false };
        self.outbox.push(&Event::Dismissed { id });
        let decision = question.decision(&answer);
        tracing::info!(parent: &span, decision = (question.topic() == Topic::Approval).then(|| decision.name()), "prompt answered");
        match asker {
            Asker::App(waiter) => drop(waiter.send(decision)),
            Asker::Server { request_id } => {
                self.reply(&request_id, "result", &question.reply(&answer));
                // Codex ends the turn at most, and leaves its commands and sub-agents running.
                if let Some(thread) = self.threads.get(owner).filter(|_| decision == Decision::Cancel) {
                    let cause = thread.cause(question.text("threadId").unwrap_or_default(), question.text("turnId"));
                    self.begin_stopping(owner, &cause);
                    self.chores.push(Chore::StopTurn(owner, cause));
                }
            }
        }
        true
    }

    /// Without a `refusal` the server gets no reply: it is gone, or no longer waits for one.
    pub fn withdraw(&mut self, matches: impl FnMut(&Prompt) -> bool, refusal: Option<&Decision>) {
        for (id, prompt) in self.broker.take_where(matches) {
            tracing::info!(parent: &prompt.span, "prompt withdrawn");
            self.outbox.push(&Event::Dismissed { id: &id });
            if let Some(refusal) = refusal {
                self.refuse(prompt, refusal);
            }
        }
    }

    pub(super) fn resolved(&mut self, params: &RawValue) {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Resolved<'a> {
            #[serde(borrow)]
            request_id: &'a RawValue,
        }
        if let Some(Resolved { request_id }) = decode(params) {
            self.withdraw(|prompt| prompt.request_id() == Some(request_id.get()), None);
        }
    }

    pub fn send_errand(&mut self, owner: Key, topic: Topic, details: &Value) -> (String, oneshot::Receiver<Answer>) {
        let (id, (sender, receiver)) = (self.broker.fresh_id(), oneshot::channel());
        self.outbox.push(&Event::Ask { id: &id, owner, topic, details });
        self.errands.insert(id.clone(), sender);
        (id, receiver)
    }

    pub fn drop_errand(&mut self, id: &str) {
        if self.errands.remove(id).is_some() {
            self.outbox.push(&Event::Dismissed { id });
        }
    }

    fn refuse(&mut self, prompt: Prompt, refusal: &Decision) {
        if let Some(request_id) = prompt.request_id() {
            let answer = Answer { error: Some("The app did not run this tool.".into()), ..Answer::of(refusal) };
            self.reply(request_id, "result", &prompt.question.reply(&answer));
        }
    }

    fn reply(&mut self, request_id: &str, member: &str, body: &Value) {
        if let Some(link) = &mut self.link {
            link.requests.write(&format!(r#"{{"id":{request_id},"{member}":{body}}}"#));
        }
    }
}
