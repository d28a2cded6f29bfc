//! One server's life: starting, running, stopping, gone.

use std::collections::{HashSet, VecDeque};
use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;
use serde_json::value::RawValue;
use tokio::sync::SetOnce;

use super::State;
use super::strangers::Strangers;
use crate::error::{Error, RpcError};
use crate::event::Event;
use crate::permissions::Mode;
use crate::process::{ExitReport, Reason, ServerInfo, StderrTail};
use crate::trace::word;
use crate::version;
use crate::wire::Requests;

/// A server that lived this long was in no crash loop.
const STABLE_MS: u64 = 30_000;
const FIRST_BACK_OFF: Duration = Duration::from_millis(100);
const LONGEST_BACK_OFF: Duration = Duration::from_secs(5);

/// Runs as the response is read, before the next line, which may depend on it.
pub type Settle = Box<dyn FnOnce(&mut State, Result<&RawValue, RpcError>) + Send>;

pub struct Link {
    pub generation: u64,
    pub phase: Phase,
    pub fate: Arc<SetOnce<Fate>>,
    pub requests: Requests<Settle>,
    pub stderr: StderrTail,
    pub guardian_pid: Option<u32>,
    pub server_pid: Option<u32>,
    pub last_heard: Duration,
    /// A request has timed out, so the server may be stuck.
    pub needs_probe: bool,
    /// As the server says, which may run in WSL.
    pub is_windows: bool,
    pub is_signed_in: bool,
    pub allowed_modes: Option<Vec<Mode>>,
    /// The latest `account/login/completed` notifications.
    pub finished_logins: VecDeque<Value>,
    /// Unsubscribed after a failed turn. Codex would resume these as they are, and ignore the new policy.
    pub stale_threads: HashSet<String>,
    pub(super) strangers: Strangers,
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

/// How a server ended.
#[derive(Debug)]
pub struct Fate {
    pub error: Error,
    /// `None` if no process was started.
    pub report: Option<ExitReport>,
}

impl Link {
    pub fn confines_agents(&self) -> bool {
        matches!(&self.phase, Phase::Running(info) if version::confines_agents(&info.codex_version))
    }

    pub fn is_stopping(&self) -> bool {
        matches!(self.phase, Phase::Stopping { .. })
    }
}

impl State {
    /// Returns the new link, and how long to wait before the launch.
    pub fn begin_server(&mut self, stderr_max_bytes: usize) -> (&Link, Duration) {
        let back_off = match self.crashes {
            0 | 1 => Duration::ZERO,
            crashes => (FIRST_BACK_OFF * 2u32.pow((crashes - 2).min(10))).min(LONGEST_BACK_OFF),
        };
        self.generations += 1;
        let link = self.link.insert(Link {
            generation: self.generations,
            phase: Phase::Starting,
            fate: Arc::default(),
            requests: Requests::default(),
            stderr: StderrTail::new(stderr_max_bytes),
            guardian_pid: None,
            server_pid: None,
            last_heard: Duration::ZERO,
            needs_probe: false,
            is_windows: false,
            is_signed_in: false,
            allowed_modes: None,
            finished_logins: VecDeque::new(),
            stale_threads: HashSet::new(),
            strangers: Strangers::default(),
        });
        (link, back_off)
    }

    /// The first reason stands.
    pub fn stop_server(&mut self, reason: Reason, cause: Option<Error>) {
        let Some(link) = self.link.as_mut().filter(|link| !link.is_stopping()) else { return };
        tracing::info!(reason = word(reason), error = cause.as_ref().map(|error| word(error.code)), "stopping");
        link.phase = Phase::Stopping { reason, cause };
        self.withdraw(|prompt| prompt.request_id().is_some(), None);
    }

    /// Fails everything that was pending, once.
    pub fn server_gone(&mut self, report: Option<ExitReport>) {
        self.stop_server(Reason::Exited, None);
        self.give_up_on_strangers();
        let Some(Link { phase: Phase::Stopping { cause, .. }, fate, .. }) = self.link.take() else { return };
        let cause = cause.or_else(|| self.is_closed.then(Error::closed));
        let error = match (&report, cause) {
            (Some(report), cause) => report.explain(cause),
            (None, cause) => cause.unwrap_or_else(Error::stopped_early),
        };
        let keys: Vec<_> = self.threads.iter().map(|(key, _)| key).collect();
        for key in keys {
            self.unload(key, Some(&error));
        }
        if let Some(report) = &report {
            let crashed = matches!(report.reason, Reason::Exited | Reason::Failed) && report.duration_ms < STABLE_MS;
            self.crashes = if crashed { self.crashes.saturating_add(1) } else { 0 };
            self.last_stderr.clone_from(&report.stderr);
            self.outbox.push(&Event::Exit { report });
        }
        let _ = fate.set(Fate { error, report });
    }
}
