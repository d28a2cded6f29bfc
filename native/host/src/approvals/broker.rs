//! The prompts that await an answer. Settling one removes it, so nothing can be answered twice.

use std::hash::{BuildHasher, RandomState};

use indexmap::IndexMap;
use tokio::sync::oneshot;
use tracing::Span;

use super::{Decision, Question};
use crate::base::Key;

/// Beyond this, a new request is refused at once.
const MAX_PENDING: usize = 1024;

#[derive(Debug)]
pub struct Prompt {
    /// Whose handlers are asked: a thread's, or those of the call that asks.
    pub owner: Key,
    pub asker: Asker,
    pub question: Question,
    pub span: Span,
}

#[derive(Debug)]
pub enum Asker {
    Server {
        request_id: String,
        /// The bound thread's turn to which it is owed. An MCP server can also ask outside any turn.
        turn_id: Option<String>,
    },
    /// One of the app's own tools. Withdrawal drops the sender.
    App(oneshot::Sender<Decision>),
}

impl Prompt {
    /// `within` is the span of its turn or thread.
    pub fn new(owner: Key, asker: Asker, question: Question, within: &Span) -> Self {
        let kind = crate::base::trace::word(question.kind);
        let span = tracing::info_span!(parent: within, "prompt", kind, promptId = tracing::field::Empty);
        Self { owner, asker, question, span }
    }

    pub fn request_id(&self) -> Option<&str> {
        match &self.asker {
            Asker::Server { request_id, .. } => Some(request_id),
            Asker::App(_) => None,
        }
    }

    pub fn supersedes(&self, earlier: &Self) -> bool {
        self.request_id().is_some() == earlier.request_id().is_some()
            && self.question.subject().is_some_and(|subject| Some(subject) == earlier.question.subject())
    }
}

#[derive(Debug)]
pub struct Broker {
    /// Random, so that an id which a window kept from another host or run matches nothing.
    prefix: u64,
    issued: u64,
    pending: IndexMap<String, Prompt>,
}

impl Default for Broker {
    fn default() -> Self {
        Self { prefix: RandomState::new().hash_one(()), issued: 0, pending: IndexMap::new() }
    }
}

impl Broker {
    pub fn fresh_id(&mut self) -> String {
        self.issued += 1;
        format!("{:016x}-{}", self.prefix, self.issued)
    }

    pub fn is_full(&self) -> bool {
        self.pending.len() >= MAX_PENDING
    }

    pub fn open(&mut self, prompt: Prompt) -> String {
        let id = self.fresh_id();
        prompt.span.record("promptId", &id);
        tracing::info!(parent: &prompt.span, "prompt opened");
        self.pending.insert(id.clone(), prompt);
        id
    }

    pub fn is_pending(&self, id: &str) -> bool {
        self.pending.contains_key(id)
    }

    pub fn take(&mut self, id: &str) -> Option<Prompt> {
        self.pending.shift_remove(id)
    }

    pub fn take_where(&mut self, mut matches: impl FnMut(&Prompt) -> bool) -> Vec<(String, Prompt)> {
        self.pending.extract_if(.., |_, prompt| matches(prompt)).collect()
    }

    pub fn server_is_waiting(&self) -> bool {
        self.pending.values().any(|prompt| prompt.request_id().is_some())
    }
}
