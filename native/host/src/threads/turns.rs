//! Which turn a thread is in, whether the app asked for it or the server began it, and which turns have been stopped.

use indexmap::IndexSet;

use super::{Lock, Turn};
use crate::base::{Error, Key, Result};
use crate::codex::Notice;

/// An ended turn's id goes on appearing, on the items of its commands and sub-agents.
const REMEMBERED_TURNS: usize = 256;

#[derive(Debug, Default)]
pub struct Turns {
    /// Apart from `state`, because the server can begin a turn of its own while the app's is on its way.
    request: Request,
    state: TurnState,
    ended: IndexSet<String>,
    stopped: IndexSet<String>,
    /// Stopped turns whose commands have not been ended yet.
    unfinished_stops: Vec<String>,
    goal: Goal,
    /// The latest turn, if a goal or the queue was to follow it. Stopping it means stopping those.
    followed_turn: Option<String>,
    /// A Stop is under way that also covers the turns which the server begins next.
    stops_server_turns: bool,
    has_queue: bool,
    expectations: u64,
}

/// The app has asked for a turn. The thread is busy from then on.
#[derive(Debug, Default)]
enum Request {
    #[default]
    None,
    Requested {
        call: Key,
    },
    /// `at` is in the process table's time. `first_turn` is the first that has begun since.
    Sent {
        call: Key,
        at: u64,
        first_turn: Option<String>,
    },
}

#[derive(Debug, Default)]
enum TurnState {
    #[default]
    Idle,
    /// A goal or the queue may have set off a turn that is not announced yet. The number tells such spells apart.
    Expected(u64),
    Running(Turn),
    /// It is granted nothing more, and its result waits until what it started has been stopped.
    Stopping(Turn),
}

#[derive(Debug, Default, PartialEq)]
enum Goal {
    #[default]
    Inactive,
    Active,
}

/// What a notification shows of the turn that it names.
#[derive(Debug, PartialEq)]
pub enum Sighting {
    Current,
    Begins,
    Other,
}

impl Turns {
    pub fn current(&self) -> Option<&Turn> {
        match &self.state {
            TurnState::Running(turn) | TurnState::Stopping(turn) => Some(turn),
            TurnState::Idle | TurnState::Expected(_) => None,
        }
    }

    pub fn current_mut(&mut self) -> Option<&mut Turn> {
        match &mut self.state {
            TurnState::Running(turn) | TurnState::Stopping(turn) => Some(turn),
            TurnState::Idle | TurnState::Expected(_) => None,
        }
    }

    pub fn is_stopping(&self) -> bool {
        matches!(self.state, TurnState::Stopping(_))
    }

    pub fn is_expecting(&self) -> bool {
        matches!(self.state, TurnState::Expected(_))
    }

    pub fn is_idle(&self) -> bool {
        matches!((&self.request, &self.state), (Request::None, TurnState::Idle))
    }

    /// Since the thread was loaded.
    pub fn has_had_any(&self) -> bool {
        !matches!(self.state, TurnState::Idle) || !self.ended.is_empty()
    }

    pub fn knows(&self, id: &str) -> bool {
        self.current().is_some_and(|turn| turn.is_named(id)) || self.ended.contains(id)
    }

    pub fn was_stopped(&self, id: &str) -> bool {
        self.stopped.contains(id)
    }

    pub fn unfinished_stops(&self) -> &[String] {
        &self.unfinished_stops
    }

    pub fn has_active_goal(&self) -> bool {
        self.goal == Goal::Active
    }

    /// True if the queue has been used since the thread was loaded.
    pub fn has_queue(&self) -> bool {
        self.has_queue
    }

    pub fn stops_server_turns(&self) -> bool {
        self.stops_server_turns
    }

    /// A turn that is being stopped does not count: the change waits for it.
    pub fn check_free_for_mode(&self) -> Result<()> {
        let is_busy = !matches!(self.request, Request::None) || matches!(self.state, TurnState::Running(_));
        if is_busy { Err(Error::turn_active()) } else { Ok(()) }
    }

    /// The thread has left the server. A request stays, because its call loads the thread again or fails.
    pub(super) fn reset(&mut self) {
        *self = Self { request: std::mem::take(&mut self.request), expectations: self.expectations, ..Self::default() };
    }
}

/// The app's request.
impl Turns {
    pub fn request(&mut self, call: Key) -> Result<()> {
        if !matches!(self.request, Request::None) || self.current().is_some() {
            return Err(Error::turn_active());
        }
        self.request = Request::Requested { call };
        Ok(())
    }

    /// Fails if the server has begun a turn meanwhile, since Codex would take the request as a steer.
    pub fn send_request(&mut self, _: &Lock, at: u64) -> Result<()> {
        match self.request {
            Request::Requested { call } if self.current().is_none() => {
                self.request = Request::Sent { call, at, first_turn: None };
                Ok(())
            }
            _ => Err(Error::turn_active()),
        }
    }

    pub fn request_sent_at(&self) -> Option<u64> {
        match self.request {
            Request::Sent { at, .. } => Some(at),
            _ => None,
        }
    }

    /// A compaction has no id in its reply, and is known only by this.
    pub fn first_turn_since_request(&self) -> Option<&str> {
        match &self.request {
            Request::Sent { first_turn, .. } => first_turn.as_deref(),
            _ => None,
        }
    }

    pub fn end_request(&mut self, ended: Key) {
        if matches!(self.request, Request::Requested { call } | Request::Sent { call, .. } if call == ended) {
            self.request = Request::None;
        }
    }
}

/// What Codex says.
impl Turns {
    pub fn sight(&mut self, id: &str, notice: &Notice<'_>) -> Sighting {
        let is_sent = self.request_sent_at().is_some();
        let has_ended = self.ended.contains(id);
        match (self.current_mut(), notice) {
            (Some(turn), _) if turn.is_named(id) => Sighting::Current,
            _ if has_ended => Sighting::Other,
            (Some(turn), Notice::TurnStarted { root_turn_id }) if turn.takes_second_id(root_turn_id.as_deref()) => {
                turn.set_second_id(id);
                Sighting::Current
            }
            // The server had set this one off when the app's request arrived, and ends it to make way.
            (Some(turn), Notice::TurnStarted { .. }) if !turn.is_announced() => {
                remember(&mut self.ended, id);
                Sighting::Other
            }
            (_, Notice::TurnStarted { .. }) => Sighting::Begins,
            (_, Notice::ItemStarted(item)) if item.enters_review() => Sighting::Begins,
            // The reply that names a turn is not always the first word of it.
            (None, Notice::ItemStarted(_) | Notice::Delta | Notice::TurnCompleted(_)) if is_sent => Sighting::Begins,
            _ => Sighting::Other,
        }
    }

    /// Any earlier turn has been ended. True if this one has to be stopped.
    pub fn begin(&mut self, turn: Turn) -> bool {
        let is_unwanted = match &mut self.request {
            Request::Sent { first_turn, .. } => {
                first_turn.get_or_insert_with(|| turn.id.clone());
                false
            }
            _ => self.stops_server_turns,
        };
        let is_unwanted = is_unwanted || self.was_stopped(&turn.id);
        self.state = TurnState::Running(turn);
        is_unwanted
    }

    pub fn end(&mut self, is_followed: bool) -> Option<Turn> {
        self.current()?;
        let (TurnState::Running(turn) | TurnState::Stopping(turn)) = std::mem::take(&mut self.state) else {
            return None;
        };
        turn.ids().for_each(|id| remember(&mut self.ended, id));
        self.followed_turn = is_followed.then(|| turn.id.clone());
        Some(turn)
    }

    pub fn set_goal(&mut self, is_active: bool) {
        self.goal = if is_active { Goal::Active } else { Goal::Inactive };
    }

    pub fn queue_changed(&mut self) {
        self.has_queue = true;
    }

    /// Returns the number for `stop_expecting`, unless a turn is running. Pausing or clearing a goal does not call off a
    /// turn that it has set off, so only the turn itself or time ends this state.
    pub fn expect(&mut self) -> Option<u64> {
        self.current().is_none().then(|| {
            self.expectations += 1;
            self.state = TurnState::Expected(self.expectations);
            self.expectations
        })
    }

    pub fn stop_expecting(&mut self, number: u64) {
        if matches!(self.state, TurnState::Expected(current) if current == number) {
            self.state = TurnState::Idle;
        }
    }
}

/// Stopping.
impl Turns {
    /// From here the turn, and each sub-agent that it has set to work, is granted nothing.
    pub fn stop(&mut self, id: &str) {
        remember(&mut self.stopped, id);
        if !self.unfinished_stops.iter().any(|unfinished| unfinished == id) {
            self.unfinished_stops.push(id.into());
        }
        self.state = match std::mem::take(&mut self.state) {
            TurnState::Running(turn) if turn.id == id => TurnState::Stopping(turn),
            state => state,
        };
    }

    /// The user's Stop. On the latest turn it also covers the goal or the queue that would follow that turn.
    pub fn stop_for_user(&mut self, id: &str) {
        self.stop(id);
        if self.current().is_some_and(|turn| turn.id == id) || self.followed_turn.as_deref() == Some(id) {
            self.stop_server_turns();
        }
    }

    /// Stops the running turn if the server began it, and each that it begins until `finish_stops`.
    pub fn stop_server_turns(&mut self) {
        self.stops_server_turns = true;
        if let Some(id) = self.current().filter(|turn| !turn.is_requested).map(|turn| turn.id.clone()) {
            self.stop(&id);
        }
    }

    /// No stopped turn is running any more. Returns those whose commands the caller now has to end.
    pub fn finish_stops(&mut self, _: &Lock) -> Vec<String> {
        self.stops_server_turns = false;
        std::mem::take(&mut self.unfinished_stops)
    }
}

fn remember(ids: &mut IndexSet<String>, id: &str) {
    if ids.insert(id.into()) && ids.len() > REMEMBERED_TURNS {
        ids.shift_remove_index(0);
    }
}
