//! Everything that a host knows, and how each message changes it. Nothing here waits or does I/O.

mod dispatch;
mod link;
mod loading;
#[cfg(test)]
mod model_test;
mod notified;
mod prompts;
mod strangers;
mod turns;

use std::collections::{HashMap, HashSet};
use std::time::{Duration, Instant};

use tokio::sync::oneshot;
use tokio_util::sync::CancellationToken;

pub use self::link::{Fate, Link, Phase, Settle};
use crate::approvals::{Answer, Broker, SessionCaches};
use crate::clock::Clock;
use crate::event::{Activity, Event, Key};
use crate::outbox::Outbox;
use crate::threads::Registry;

/// Work that a message calls for and that takes further requests.
#[derive(Debug, PartialEq)]
pub enum Chore {
    /// Find out whose sub-agent this thread is, if anyone's.
    Identify(String),
    StopTurn(Key, String),
    /// The server did not keep this thread's mode.
    Contain(Key),
    /// Stay at work for a moment: the server is about to begin a turn.
    Linger,
}

pub struct State {
    pub link: Option<Link>,
    pub threads: Registry,
    pub outbox: Outbox,
    pub chores: Vec<Chore>,
    /// The app's calls that have no reply yet.
    pub calls: HashMap<Key, CancellationToken>,
    pub caches: SessionCaches,
    pub is_closed: bool,
    /// How many operations need the server to stay.
    pub uses: usize,
    pub lingering: usize,
    /// How many of the app's own approvals are unfinished. Closing waits for them.
    pub own_approvals: usize,
    pub stops: u64,
    /// Operations that change what Codex has stored in several steps. A stop lets them finish.
    pub stop_delays: usize,
    /// Threads that were archived only to unload them, and are not yet back.
    pub archived_by_us: HashSet<String>,
    pub clock: Clock,
    pub last_used: Duration,
    /// Kept from the last server, for `inspect()`.
    pub last_stderr: String,
    pub codex_home: Option<String>,
    broker: Broker,
    /// What operations have asked of the app.
    errands: HashMap<String, oneshot::Sender<Answer>>,
    generations: u64,
    crashes: u32,
    announced: Activity,
}

impl State {
    pub fn new(now: Instant) -> Self {
        Self {
            link: None,
            threads: Registry::default(),
            outbox: Outbox::default(),
            chores: Vec::new(),
            calls: HashMap::new(),
            caches: SessionCaches::default(),
            is_closed: false,
            uses: 0,
            lingering: 0,
            own_approvals: 0,
            stops: 0,
            stop_delays: 0,
            archived_by_us: HashSet::new(),
            clock: Clock::new(now),
            last_used: Duration::ZERO,
            last_stderr: String::new(),
            codex_home: None,
            broker: Broker::default(),
            errands: HashMap::new(),
            generations: 0,
            crashes: 0,
            announced: Activity::default(),
        }
    }

    /// Brings what is derived up to date. It follows every change.
    pub fn settle(&mut self, now: Instant) {
        let working = self.lingering > 0
            || self.broker.server_is_waiting()
            || self.threads.iter().any(|(_, thread)| thread.is_working());
        if working || self.announced.working {
            self.last_used = self.clock.read(now);
        }
        let activity = Activity { running: self.link.is_some(), working: working && self.link.is_some() };
        if std::mem::replace(&mut self.announced, activity) != activity {
            self.outbox.push(&Event::Activity(activity));
        }
        let is_stopping = self.link.as_ref().is_some_and(Link::is_stopping);
        self.clock.set_paused(self.outbox.is_full() && !is_stopping, now);
    }

    pub fn is_working(&self) -> bool {
        self.announced.working
    }

    pub fn linger(&mut self) {
        self.lingering += 1;
        self.chores.push(Chore::Linger);
    }
}
