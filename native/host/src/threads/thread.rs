use tracing::Span;

use super::usage::Update;
use super::{AgentMeters, Binding, Meter, OpenItems, Queue, Rights, Settings, Spec, Turn, TurnResult, Usage, Work};
use crate::base::{Code, Error, Result};
use crate::permissions::{Mode, Policy};

/// A bound thread. It outlives any one server.
#[derive(Debug)]
pub struct Thread {
    pub spec: Spec,
    /// Empty until Codex has named a new thread.
    pub id: String,
    pub history: History,
    pub latest_turn: Option<String>,
    /// The app's choices until Codex has first opened the thread, and from then on what Codex has confirmed.
    pub settings: Settings,
    /// How often Codex has confirmed the settings.
    pub confirmations: u64,
    pub queue: Queue,
    pub open_items: OpenItems,
    pub rights: Rights,
    pub work: Work,
    pub meter: Meter,
    pub agent_meters: AgentMeters,
    /// Outcomes of turns that have ended while their commands are still being stopped.
    pub unsettled: Vec<(String, Result<TurnResult>)>,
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

impl Thread {
    pub fn new(mode: Mode, settings: Settings, spec: Spec) -> Self {
        Self {
            spec,
            id: String::new(),
            history: History::Empty,
            latest_turn: None,
            settings,
            confirmations: 0,
            queue: Queue::default(),
            open_items: OpenItems::default(),
            rights: Rights::new(mode),
            work: Work::default(),
            meter: Meter::default(),
            agent_meters: AgentMeters::default(),
            unsettled: Vec::new(),
            span: tracing::info_span!(parent: None, "thread", threadId = tracing::field::Empty),
        }
    }

    pub fn turn(&self) -> Option<&Turn> {
        self.rights.turns().current()
    }

    /// What the thread's mode means in its workspace.
    pub fn policy(&self) -> Policy {
        Policy::new(self.rights.mode(), &self.spec.workspace)
    }

    pub fn binding_at(&self, turn_id: &str) -> Binding {
        Binding::new(&self.id, turn_id, &self.spec.workspace.cwd.path)
    }

    /// Codex has been sent something that makes it store the thread.
    pub fn may_be_stored(&mut self) {
        if self.history == History::Empty {
            self.history = History::Unconfirmed;
        }
    }

    /// True if the server has something of it that a resume would not bring back.
    pub fn lives_in_server(&self) -> bool {
        let is_irreplaceable =
            self.history != History::Empty && (self.spec.is_ephemeral() || self.spec.has_raw_events());
        self.rights.is_loaded() && (is_irreplaceable || self.work.has_session_grant)
    }

    /// Fails while a turn runs or has been asked for, and while Codex is just beginning a queued message.
    pub fn check_between_turns(&self) -> Result<()> {
        let turns = self.rights.turns();
        if self.queue.is_ready() && turns.is_expecting() && !turns.stops_server_turns() {
            let message =
                "This thread is beginning its next queued message. Interrupt that turn, which makes the queue wait.";
            return Err(Error::new(Code::TurnActive, message));
        }
        turns.check_free_for_mode()
    }

    /// True if it or one of its sub-agents is in a turn.
    pub fn is_running(&self) -> bool {
        self.turn().is_some() || self.work.running_agents().next().is_some()
    }

    /// True also for a turn that has been asked for or is expected.
    pub fn is_working(&self) -> bool {
        !self.rights.turns().is_idle() || self.is_running()
    }

    /// The turn of this thread to which something that happens in `thread_id` is owed.
    pub fn cause(&self, thread_id: &str, turn_id: Option<&str>) -> String {
        let own = match (turn_id, self.turn()) {
            (Some(id), Some(turn)) if turn.is_named(id) => Some(turn.id.as_str()),
            _ => turn_id.or(self.latest_turn.as_deref()),
        };
        self.work.agent_cause(thread_id).or(own).unwrap_or_default().to_owned()
    }

    /// This thread's id, then its sub-agents'.
    pub fn family(&self) -> Vec<String> {
        [self.id.as_str()].into_iter().chain(self.work.agent_ids()).map(String::from).collect()
    }

    pub fn agents(&self) -> Vec<String> {
        self.work.agent_ids().map(String::from).collect()
    }

    /// The turns that still run although they have to stop, each as a thread id and the turn id to interrupt. The
    /// thread's own comes first, so that it can spawn no more.
    pub fn turns_to_interrupt(&self) -> impl Iterator<Item = (&str, &str)> {
        let turns = self.rights.turns();
        let own = self.turn().filter(|_| turns.is_stopping()).map(|turn| (self.id.as_str(), turn.wire_id()));
        let agents = self.work.running_agents().filter(|agent| agent.must_stop || turns.was_stopped(agent.cause));
        own.into_iter().chain(agents.map(|agent| (agent.thread_id, agent.turn_id)))
    }

    /// Returns the active turn's usage so far. An update that is not its own is the replay that follows a resume.
    pub fn count_usage(&mut self, update: Update, in_turn: bool) -> Option<Usage> {
        let turns = self.rights.turns_mut();
        let expects_repeat = turns.current().is_some_and(|turn| turn.expects_repeated_usage(turns.is_stopping()));
        let growth = self.meter.advance(update, expects_repeat);
        let turn = turns.current_mut().filter(|_| in_turn)?;
        turn.usage.add(growth);
        Some(turn.usage)
    }
}
