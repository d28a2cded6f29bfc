use std::collections::VecDeque;
use std::sync::Arc;

use tokio::sync::{Mutex, oneshot};
use tracing::Span;

use super::usage::{Meter, Update, Usage};
use super::work::Work;
use super::{Binding, Scope, Spec, Turn, TurnResult};
use crate::error::{Code, Error, Result};
use crate::event::Key;
use crate::permissions::Policy;

const REMEMBERED_TURNS: usize = 256;

/// A bound thread. It outlives any one server.
#[derive(Debug)]
pub struct Thread {
    pub spec: Spec,
    /// Empty until Codex has named a new thread.
    pub id: String,
    pub history: History,
    pub latest_turn: Option<String>,
    pub claim: Option<Claim>,
    pub live: Option<Live>,
    /// Outcomes of turns that have ended while their commands are still being stopped.
    pub unsettled: Vec<(String, Result<TurnResult>)>,
    pub is_released: bool,
    /// Held through every change to what the server knows of the thread, so that they happen in the order asked.
    pub gate: Arc<Mutex<()>>,
    pub span: Span,
}

/// What Codex has on disk.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum History {
    Empty,
    /// The first turn was sent, and the server may have died before it stored anything.
    Unconfirmed,
    Stored,
}

/// The app has asked for a turn that has not begun. The thread is busy from here.
#[derive(Debug)]
pub struct Claim {
    pub call: Key,
    pub is_review: bool,
    pub is_sent: bool,
    pub second_id: Option<String>,
    pub began: oneshot::Sender<String>,
}

/// The thread on the current server, from the request that opens it until it is unsubscribed.
#[derive(Debug)]
pub struct Live {
    pub is_open: bool,
    /// What any echo must fit.
    pub sent: Policy,
    /// The server has echoed `sent`, so a turn that it begins by itself runs under it.
    pub is_confirmed: bool,
    pub breach: Option<Error>,
    pub turn: Option<Turn>,
    pub goal: Goal,
    /// The latest turn that ended with the goal still active. Stopping it means stopping the goal.
    pub last_goal_turn: Option<String>,
    /// Codex reloads an unsubscribed thread only from this status, which a failed turn does not leave it in.
    pub is_idle: bool,
    pub work: Work,
    pub meter: Meter,
    ended_turns: VecDeque<String>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Goal {
    Inactive,
    Active,
    /// We have paused it. A turn that it had already set off may still be announced.
    Stopped,
}

impl Thread {
    pub fn new(spec: Spec) -> Self {
        Self {
            spec,
            id: String::new(),
            history: History::Empty,
            latest_turn: None,
            claim: None,
            live: None,
            unsettled: Vec::new(),
            is_released: false,
            gate: Arc::default(),
            span: tracing::info_span!(parent: None, "thread", threadId = tracing::field::Empty),
        }
    }

    pub fn turn(&self) -> Option<&Turn> {
        self.live.as_ref()?.turn.as_ref()
    }

    pub fn binding_at(&self, turn_id: &str) -> Binding {
        Binding::new(&self.id, turn_id, &self.spec.workspace.cwd.path)
    }

    pub fn check_free(&self) -> Result<()> {
        if self.claim.is_some() || self.turn().is_some() { Err(Error::turn_active()) } else { Ok(()) }
    }

    pub fn is_working(&self) -> bool {
        self.claim.is_some()
            || self.live.as_ref().is_some_and(|live| live.turn.is_some() || live.work.has_working_agent())
    }

    /// The turn of this thread to which something that happens in `thread_id` is owed.
    pub fn cause(&self, thread_id: &str, turn_id: Option<&str>) -> String {
        let agent = self.live.as_ref().and_then(|live| live.work.agents.get(thread_id));
        let own = match (turn_id, self.turn()) {
            (Some(id), Some(turn)) if turn.is_named(id) => Some(turn.id.as_str()),
            _ => turn_id.or(self.latest_turn.as_deref()),
        };
        agent.map(|agent| agent.cause.as_str()).or(own).unwrap_or_default().to_owned()
    }

    /// The id to interrupt, if `thread_id`, this thread or a sub-agent, is running a turn within `scope`.
    pub fn running_turn(&self, thread_id: &str, scope: &Scope) -> Option<&str> {
        let live = self.live.as_ref()?;
        match live.work.agents.get(thread_id) {
            Some(agent) => agent.turn.as_deref().filter(|_| scope.covers(&agent.cause)),
            None => live.turn.as_ref().filter(|turn| thread_id == self.id && scope.covers(&turn.id)).map(Turn::wire_id),
        }
    }

    /// This thread's id, then its sub-agents'.
    pub fn family(&self) -> Vec<String> {
        let agents = self.live.iter().flat_map(|live| live.work.agents.keys());
        [&self.id].into_iter().chain(agents).cloned().collect()
    }
}

impl Live {
    pub fn new(sent: Policy) -> Self {
        Self {
            is_open: false,
            sent,
            is_confirmed: false,
            breach: None,
            turn: None,
            goal: Goal::Inactive,
            last_goal_turn: None,
            is_idle: true,
            work: Work::default(),
            ended_turns: VecDeque::new(),
            meter: Meter::default(),
        }
    }

    pub fn send(&mut self, policy: Policy) {
        self.is_confirmed &= policy == self.sent;
        self.sent = policy;
    }

    pub fn take_turn(&mut self) -> Option<Turn> {
        let turn = self.turn.take()?;
        self.ended_turns.extend([&turn.id].into_iter().chain(&turn.second_id).cloned());
        self.ended_turns.drain(..self.ended_turns.len().saturating_sub(REMEMBERED_TURNS));
        Some(turn)
    }

    /// An ended turn's id goes on appearing, on the items of its commands and sub-agents.
    pub fn knows_turn(&self, id: &str) -> bool {
        self.turn.as_ref().is_some_and(|turn| turn.is_named(id)) || self.ended_turns.iter().any(|ended| ended == id)
    }

    pub fn has_had_turn(&self) -> bool {
        self.turn.is_some() || !self.ended_turns.is_empty()
    }

    /// Returns the active turn's usage so far. An update that is not its own is the replay that follows a resume.
    pub fn count_usage(&mut self, update: Update, in_turn: bool) -> Option<Usage> {
        let growth = self.meter.advance(update, self.turn.as_ref().is_some_and(Turn::expects_repeated_usage));
        let turn = self.turn.as_mut().filter(|_| in_turn)?;
        turn.usage.add(growth);
        Some(turn.usage)
    }
}

impl Error {
    pub(crate) fn turn_active() -> Self {
        Self::new(Code::TurnActive, "This thread is in a turn. Await its result, steer it or interrupt it first.")
    }
}
