//! Everything that a host knows, and how each message changes it. Nothing here waits or does I/O: messages go in, and
//! lines to write, events for the app and follow-ups come out.

mod bridges;
mod dispatch;
mod endings;
mod lasting;
mod loading;
mod login;
mod notified;
mod prompts;
mod sandbox;
mod server;
mod turns;
mod unknown_threads;

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use tokio::sync::oneshot;

use self::lasting::Effect;
pub use self::login::LoginSource;
pub use self::server::{Phase, Server, ServerEnd, Settle, Unload};
use crate::approvals::{Answer, Broker, SessionCaches};
use crate::base::Key;
use crate::base::clock::Clock;
use crate::bridge::{Address, Bridge};
use crate::events::{Activity, Event, Outbox};
use crate::threads::Registry;

/// Work that a message calls for, and that takes further requests or time.
#[derive(Debug, PartialEq)]
pub enum FollowUp {
    /// Find out whose sub-agent this thread is, if anyone's.
    Identify(String),
    /// Turns of this thread have been marked as stopped.
    FinishStop(Key),
    /// This thread has lost its rights.
    Unload(Key),
    /// The server has loaded a thread that nobody waits for any more.
    UnloadAbandoned(String),
    /// Give up on the turn that the server was expected to begin, if it does not come.
    StopExpecting(Key, u64),
    /// A turn has changed the policy, and Codex has not echoed it yet.
    AwaitEcho(Key),
    /// A command has begun or ended: check the working threads' folders, and look at the processes.
    CheckSystem,
    /// The server has begun a turn by itself, so nothing has checked that the thread's folder still exists.
    CheckFolder(Key),
    /// Find out whether this change has left the thread's queue empty.
    LookAtQueue(Key, u64),
    /// The server has written a new login to its home.
    NoteStoredLogin,
    /// The server asks for new tokens, with this request id and these parameters.
    RefreshTokens(String, serde_json::Value),
}

/// What an unfinished operation holds off.
#[derive(Debug, Clone, Copy)]
pub enum Hold {
    IdleStop,
    /// For a moment only. Cut short, an operation would leave a thread archived or a goal active.
    Stop,
    /// An approval for one of the app's own tools may be storing an amendment, or a bridge has its file to write.
    Close,
    /// Not a hold of its own: one of the calls that hold off the idle stop is waiting for a new server.
    Renewal,
}

/// Gives a notification's `emittedAtMs`, or else the present, in the unit and origin of the process table's start times.
pub type ProcessTime = Box<dyn Fn(Option<u64>) -> u64 + Send>;

pub struct State {
    pub threads: Registry,
    pub caches: SessionCaches,
    pub bridges: HashMap<Key, Bridge>,
    /// The conversation of each thread that a bridge has opened.
    shown_threads: HashMap<Key, Address>,
    /// Threads that were archived only to unload them, and are not yet back.
    pub archived_by_us: BTreeSet<String>,
    /// Kept from the last server.
    pub codex_home: Option<String>,
    /// Set while the app manages the login with tokens of its own.
    pub app_account_id: Option<String>,
    /// The line that is being received, if it has a buffer of its own that a reply can keep. Otherwise it is empty.
    pub long_line: Bytes,
    server: Option<Server>,
    effects: Vec<Effect>,
    outbox: Outbox,
    clock: Arc<Clock>,
    process_time: ProcessTime,
    follow_ups: Vec<FollowUp>,
    broker: Broker,
    /// What operations have asked of the app.
    app_requests: HashMap<String, oneshot::Sender<Answer>>,
    /// By `Hold`.
    holds: [usize; 4],
    is_closed: bool,
    stop_calls: u64,
    last_used: Duration,
    last_stderr: String,
    generations: u64,
    crashes: u32,
    announced: Activity,
}

impl State {
    pub fn new(outbox: Outbox, clock: Arc<Clock>, process_time: ProcessTime) -> Self {
        Self {
            threads: Registry::default(),
            caches: SessionCaches::default(),
            bridges: HashMap::new(),
            shown_threads: HashMap::new(),
            archived_by_us: BTreeSet::new(),
            codex_home: None,
            app_account_id: None,
            long_line: Bytes::new(),
            server: None,
            effects: Vec::new(),
            outbox,
            clock,
            process_time,
            follow_ups: Vec::new(),
            broker: Broker::default(),
            app_requests: HashMap::new(),
            holds: [0; 4],
            is_closed: false,
            stop_calls: 0,
            last_used: Duration::ZERO,
            last_stderr: String::new(),
            generations: 0,
            crashes: 0,
            announced: Activity::default(),
        }
    }

    /// Follows every change. It brings what is derived up to date, and returns what is left to do.
    pub fn finish_change(&mut self) -> Vec<FollowUp> {
        self.follow_shown_threads();
        let working = self.broker.server_is_waiting() || self.threads.iter().any(|(_, thread)| thread.is_working());
        if working || self.announced.working {
            self.last_used = self.clock.now();
        }
        let activity = Activity { running: self.server.is_some(), working: working && self.server.is_some() };
        if std::mem::replace(&mut self.announced, activity) != activity {
            self.outbox.push(&Event::Activity(activity));
        }
        let is_stopping = self.server.as_ref().is_some_and(Server::is_stopping);
        self.clock.set_paused(self.outbox.is_full() && !is_stopping);
        std::mem::take(&mut self.follow_ups)
    }

    pub fn follow_up(&mut self, follow_up: FollowUp) {
        self.follow_ups.push(follow_up);
    }

    pub fn is_working(&self) -> bool {
        self.announced.working
    }

    /// `None` while the server is in use.
    pub fn unused_since(&self) -> Option<Duration> {
        (!self.is_held(Hold::IdleStop) && !self.is_working() && !self.has_to_keep_running()).then_some(self.last_used)
    }

    pub fn is_held(&self, hold: Hold) -> bool {
        self.holds[hold as usize] > 0
    }

    /// True if one operation is all that the server is in use for, apart from commands that still run.
    pub fn is_used_only_by(&self, key: Key) -> bool {
        self.holds[Hold::IdleStop as usize] <= 1
            && !self.has_something_to_lose()
            && !self.threads.iter().any(|(other, thread)| other != key && thread.is_working())
    }

    pub fn is_running_turns(&self) -> bool {
        self.threads.iter().any(|(_, thread)| thread.is_running() || thread.rights.turns().is_expecting())
    }

    /// True if replacing the server now would cut a turn or lose something, apart from commands and the app's calls.
    pub fn would_notice_restart(&self) -> bool {
        self.is_running_turns() || self.has_something_to_lose() || self.broker.server_is_waiting()
    }

    pub fn all_calls_await_renewal(&self) -> bool {
        self.holds[Hold::IdleStop as usize] <= self.holds[Hold::Renewal as usize]
    }

    pub fn hold(&mut self, hold: Hold) {
        self.holds[hold as usize] += 1;
    }

    pub fn let_go(&mut self, hold: Hold) {
        self.holds[hold as usize] -= 1;
        if matches!(hold, Hold::IdleStop) {
            self.last_used = self.clock.now();
        }
    }

    pub fn is_closed(&self) -> bool {
        self.is_closed
    }

    pub fn close(&mut self) {
        self.is_closed = true;
        self.withdraw(|_| true, None);
    }

    /// How often the app has called `stop()`.
    pub fn stop_calls(&self) -> u64 {
        self.stop_calls
    }

    pub fn count_stop_call(&mut self) {
        self.stop_calls += 1;
    }

    pub fn process_time(&self) -> u64 {
        (self.process_time)(None)
    }
}
