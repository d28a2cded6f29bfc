//! The server's requests, and the host's own, on their way to the app's handlers and back.

use serde_json::{Value, json};
use tokio::sync::oneshot;
use tracing::Span;

use super::{FollowUp, State};
use crate::approvals::{Answer, Asker, Context, Decision, Prompt, Question, Topic};
use crate::base::Key;
use crate::events::Event;
use crate::wire::Request;

const METHOD_NOT_FOUND: i32 = -32601;

impl State {
    pub(super) fn requested(&mut self, owner: Option<Key>, request: &Request<'_>) {
        if self.server.as_ref().is_none_or(|server| server.is_stopping()) {
            return;
        }
        let request_id = request.id.get();
        // Codex sends a pending request again under the same id. One reply serves both.
        self.withdraw(|earlier| earlier.request_id() == Some(request_id), None);
        if request.method == "account/chatgptAuthTokens/refresh" {
            let params = serde_json::from_str(request.params.get()).unwrap_or_default();
            return self.follow_up(FollowUp::RefreshTokens(request_id.into(), params));
        }
        let Some(mut question) = Question::read(&request.method, request.params.get()) else {
            tracing::warn!(method = &*request.method, "refused an unknown request");
            let message = format!("codex-host does not handle {}", request.method);
            return self.reply(request_id, "error", &json!({ "code": METHOD_NOT_FOUND, "message": message }));
        };
        let (key, thread_id) = (owner.unwrap_or(0), request.route.thread_id.as_deref().unwrap_or_default());
        let turn_id = request.route.turn_id.as_deref();
        if turn_id.is_some() && self.threads.get(key).is_some_and(|thread| thread.id == thread_id) {
            self.check_echo_came(key);
        }
        let (thread, nowhere) = (self.threads.get(key), Span::none());
        // Only an unloading ends such a grant, and an ephemeral thread would not survive that.
        question.is_once_only = thread.is_some_and(|thread| thread.spec.is_ephemeral());
        let cause = thread.map(|thread| thread.cause(thread_id, turn_id));
        let asker =
            Asker::Server { request_id: request_id.into(), turn_id: cause.clone().filter(|_| turn_id.is_some()) };
        let within = thread.map_or(&nowhere, |thread| thread.turn().map_or(&thread.span, |turn| &turn.span));
        let prompt = Prompt::new(key, asker, question, within);
        let Some(thread) = thread.filter(|_| self.may_grant(&prompt)) else {
            return self.refuse(prompt, &Decision::Decline);
        };
        let details = prompt.question.details(&Context {
            raw_json: request.params.get(),
            root_thread_id: &thread.id,
            root_turn_id: cause.as_deref(),
            mode: Some(thread.rights.mode()),
            changes: prompt.question.text("itemId").and_then(|item_id| thread.work.changes(thread_id, item_id)),
        });
        self.open_prompt(prompt, &details);
    }

    fn may_grant(&self, prompt: &Prompt) -> bool {
        match &prompt.asker {
            Asker::App(_) => true,
            Asker::Server { turn_id, .. } => {
                self.threads.get(prompt.owner).is_some_and(|thread| thread.rights.may_grant(turn_id.as_deref()))
            }
        }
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

    /// Does nothing if the id is unknown, settled or withdrawn.
    pub fn answer(&mut self, id: &str, answer: Answer) {
        if let Some(waiter) = self.app_requests.remove(id) {
            self.outbox.push(&Event::Dismissed { id });
            return drop(waiter.send(answer));
        }
        let Some(prompt) = self.broker.take(id) else { return };
        self.outbox.push(&Event::Dismissed { id });
        let decision = prompt.question.decision(&answer);
        if decision != Decision::Cancel && !self.may_grant(&prompt) {
            tracing::info!(parent: &prompt.span, "prompt withdrawn");
            return self.refuse(prompt, &Decision::Decline);
        }
        let Prompt { owner, asker, question, span } = prompt;
        tracing::info!(parent: &span, decision = (question.topic() == Topic::Approval).then(|| decision.name()), "prompt answered");
        match asker {
            Asker::App(waiter) => drop(waiter.send(decision)),
            Asker::Server { request_id, turn_id } => {
                self.reply(&request_id, "result", &question.reply(&answer));
                if let Some(thread) = self.threads.get_mut(owner) {
                    thread.work.has_session_grant |= decision == Decision::AcceptForSession;
                }
                // Codex ends the turn at most, and leaves its commands and sub-agents running.
                let latest_turn = || self.threads.get(owner)?.latest_turn.clone();
                if let Some(turn_id) = turn_id.or_else(latest_turn).filter(|_| decision == Decision::Cancel) {
                    self.stop_turn_for_user(owner, &turn_id);
                    self.follow_up(FollowUp::FinishStop(owner));
                }
            }
        }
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

    /// Those outside any turn, such as an MCP server's own elicitations, stay.
    pub fn withdraw_turn_prompts(&mut self, thread_id: &str, refusal: &Decision) {
        let is_meant = |prompt: &Prompt| {
            matches!(prompt.asker, Asker::Server { turn_id: Some(_), .. })
                && prompt.question.text("threadId") == Some(thread_id)
        };
        self.withdraw(is_meant, Some(refusal));
    }

    /// Asks one of the app's handlers on an operation's behalf. Returns the id for `withdraw_app_request`.
    pub fn ask_app(&mut self, owner: Key, topic: Topic, details: &Value) -> (String, oneshot::Receiver<Answer>) {
        let (id, (sender, receiver)) = (self.broker.fresh_id(), oneshot::channel());
        self.outbox.push(&Event::Ask { id: &id, owner, topic, details });
        self.app_requests.insert(id.clone(), sender);
        (id, receiver)
    }

    pub fn withdraw_app_request(&mut self, id: &str) {
        if self.app_requests.remove(id).is_some() {
            self.outbox.push(&Event::Dismissed { id });
        }
    }

    fn refuse(&mut self, prompt: Prompt, refusal: &Decision) {
        if let Some(request_id) = prompt.request_id() {
            let answer = Answer { error: Some("The app did not run this tool.".into()), ..Answer::of(refusal) };
            self.reply(request_id, "result", &prompt.question.reply(&answer));
        }
    }

    pub fn reply(&mut self, request_id: &str, member: &str, body: &Value) {
        if let Some(server) = &mut self.server {
            server.requests.write(&format!(r#"{{"id":{request_id},"{member}":{body}}}"#));
        }
    }
}
