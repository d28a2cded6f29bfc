//! One server's life: starting, running, stopping, gone.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use serde_json::value::RawValue;
use tokio::sync::SetOnce;

use super::login::{Login, LoginSource};
use super::sandbox::Sandbox;
use super::unknown_threads::UnknownThreads;
use super::{FollowUp, State};
use crate::base::trace::word;
use crate::base::{Error, ExitReport, Reason, ServerInfo};
use crate::events::Event;
use crate::owners::Fact;
use crate::wire::{NoResult, Requests, StderrTail};

/// A server that lived this long was in no crash loop.
const STABLE_MS: u64 = 30_000;
const FIRST_BACK_OFF: Duration = Duration::from_millis(100);
const LONGEST_BACK_OFF: Duration = Duration::from_secs(5);
/// Facts wait for the next look at the processes. This many are a reason for one.
const MAX_WAITING_FACTS: usize = 256;

/// Runs as the response is read, before the next line, which may depend on it.
pub type Settle = Box<dyn FnOnce(&mut State, Result<&RawValue, NoResult>) + Send>;

pub struct Server {
    pub generation: u64,
    pub end: Arc<SetOnce<ServerEnd>>,
    pub requests: Requests<Settle>,
    pub stderr: StderrTail,
    pub guardian_pid: Option<u32>,
    pub pid: Option<u32>,
    /// How many reads of its output there have been.
    pub reads: u64,
    /// A request has timed out, so the server may be stuck.
    pub needs_probe: bool,
    /// A replay knows this beforehand. New calls wait for the next server.
    pub is_about_to_end: bool,
    /// As the server says, which may run in WSL.
    pub is_windows: bool,
    pub login: Login,
    pub sandbox: Sandbox,
    /// config.toml has been valid at some time since the server started.
    pub has_read_config: bool,
    /// It was invalid when the server started.
    pub(super) runs_on_defaults: bool,
    /// The threads whose unloading is being awaited.
    pub unloads: HashMap<String, Unload>,
    /// How often a thread has been archived in order to unload it.
    pub archivings: u64,
    phase: Phase,
    /// What the process table cannot show, each with its time, for the next look at it.
    facts: Vec<(u64, Fact)>,
    is_check_due: bool,
    pub(super) unknown_threads: UnknownThreads,
}

#[derive(Debug)]
pub enum Phase {
    Starting,
    Running(ServerInfo),
    /// `cause` is what pending work fails with; without one, the exit speaks for itself.
    Stopping {
        reason: Reason,
        cause: Option<Error>,
    },
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Unload {
    Awaited,
    /// A turn has begun, and keeps the thread loaded.
    HeldByTurn,
    Done,
}

#[derive(Debug)]
pub struct ServerEnd {
    pub error: Error,
    /// `None` if no process was started.
    pub report: Option<ExitReport>,
}

impl Server {
    pub fn phase(&self) -> &Phase {
        &self.phase
    }

    pub fn is_stopping(&self) -> bool {
        matches!(self.phase, Phase::Stopping { .. })
    }

    /// From the handshake until the server begins to stop.
    pub fn info(&self) -> Option<&ServerInfo> {
        match &self.phase {
            Phase::Running(info) => Some(info),
            _ => None,
        }
    }

    pub fn handshake_completed(&mut self, info: ServerInfo) {
        if !self.is_stopping() {
            tracing::info!(codexVersion = info.codex_version, "handshake complete");
            self.phase = Phase::Running(info);
        }
    }

    /// True if a new server would have a better login or configuration.
    pub fn is_outdated(&self) -> bool {
        self.runs_on_defaults
            || self.sandbox.has_changed()
            || self.login.source == LoginSource::Copied
            || self.login.may_be_in_keyring()
    }

    pub fn take_facts(&mut self) -> Vec<(u64, Fact)> {
        std::mem::take(&mut self.facts)
    }

    /// What happens from here on needs another check.
    pub fn begin_check(&mut self) {
        self.is_check_due = false;
    }
}

impl State {
    pub fn server(&self) -> Option<&Server> {
        self.server.as_ref()
    }

    pub fn server_mut(&mut self) -> Option<&mut Server> {
        self.server.as_mut()
    }

    /// Of the current server, or else the last.
    pub fn stderr(&mut self) -> String {
        self.server.as_mut().map_or_else(|| self.last_stderr.clone(), |server| server.stderr.text())
    }

    /// Returns the new server, and how long to wait before the launch.
    pub fn begin_server(&mut self, stderr_max_bytes: usize) -> (&Server, Duration) {
        let back_off = match self.crashes {
            0 | 1 => Duration::ZERO,
            crashes => (FIRST_BACK_OFF * 2u32.pow((crashes - 2).min(10))).min(LONGEST_BACK_OFF),
        };
        self.generations += 1;
        let server = self.server.insert(Server {
            generation: self.generations,
            end: Arc::default(),
            requests: Requests::default(),
            stderr: StderrTail::new(stderr_max_bytes),
            guardian_pid: None,
            pid: None,
            reads: 0,
            needs_probe: false,
            is_about_to_end: false,
            is_windows: false,
            has_read_config: false,
            runs_on_defaults: false,
            unloads: HashMap::new(),
            archivings: 0,
            phase: Phase::Starting,
            login: Login::default(),
            sandbox: Sandbox::default(),
            facts: Vec::new(),
            is_check_due: false,
            unknown_threads: UnknownThreads::default(),
        });
        (server, back_off)
    }

    /// The first reason stands.
    pub fn stop_server(&mut self, reason: Reason, cause: Option<Error>) {
        let Some(server) = self.server.as_mut().filter(|server| !server.is_stopping()) else { return };
        let (error, message) = cause.as_ref().map(|error| (word(error.code), error.message.as_str())).unzip();
        tracing::info!(server = server.generation, reason = word(reason), error, cause = message, "stopping");
        server.phase = Phase::Stopping { reason, cause };
        self.withdraw(|prompt| prompt.request_id().is_some(), None);
    }

    /// Fails everything that was pending, once.
    pub fn server_ended(&mut self, report: Option<ExitReport>) {
        self.stop_server(Reason::Exited, None);
        for thread_id in self.unknown_thread_ids() {
            self.deliver_held(&thread_id);
        }
        let Some(Server { phase: Phase::Stopping { cause, .. }, end, .. }) = self.server.take() else { return };
        let cause = cause.or_else(|| self.is_closed.then(Error::closed));
        let error = match (&report, cause) {
            (Some(report), cause) => Error::server_ended(report, cause),
            (None, cause) => cause.unwrap_or_else(Error::stopped_early),
        };
        let keys: Vec<_> = self.threads.iter().map(|(key, _)| key).collect();
        for key in keys {
            self.thread_left(key, Some(&error), |rights| rights.server_ended());
        }
        self.effects_lost(0);
        if let Some(report) = &report {
            let crashed = matches!(report.reason, Reason::Exited | Reason::Failed) && report.duration_ms < STABLE_MS;
            self.crashes = if crashed { self.crashes.saturating_add(1) } else { 0 };
            self.last_stderr.clone_from(&report.stderr);
            self.outbox.push(&Event::Exit { report });
        }
        let _ = end.set(ServerEnd { error, report });
    }

    /// Records something about who owns which process, as of now.
    pub fn note(&mut self, fact: Fact) {
        self.note_at(self.process_time(), fact);
    }

    pub(super) fn note_at(&mut self, time: u64, fact: Fact) {
        let Some(server) = &mut self.server else { return };
        trace_work(&fact);
        server.facts.push((time, fact));
        if server.facts.len() >= MAX_WAITING_FACTS {
            self.check_system_soon();
        }
    }

    /// One check serves a whole burst.
    pub fn check_system_soon(&mut self) {
        if self.server.as_mut().is_some_and(|server| !std::mem::replace(&mut server.is_check_due, true)) {
            self.follow_up(FollowUp::CheckSystem);
        }
    }
}

/// Lets a trace, which has no messages, say what a turn is waiting for.
fn trace_work(fact: &Fact) {
    match fact {
        Fact::CommandStarted { thread_id, item_id, .. } => {
            tracing::info!(parent: None, threadId = thread_id, itemId = item_id, "command started");
        }
        Fact::CommandCompleted { thread_id, item_id, .. } => {
            tracing::info!(parent: None, threadId = thread_id, itemId = item_id, "command ended");
        }
        _ => {}
    }
}
