//! The tree as a subreaper sees it.

use std::collections::HashSet;
use std::io::{self, PipeReader};
use std::os::fd::{AsFd, OwnedFd};
use std::time::Duration;

use codex_guardian::tree::{descendants, parent_of};
use codex_guardian::{Exit, StopCause};
use rustix::event::{Timespec, poll};
use rustix::io::Errno;
use rustix::net::{Shutdown, shutdown};
use rustix::process::{Pid, PidfdFlags, Signal, WaitOptions, kill_process, pidfd_open, pidfd_send_signal, wait};

use super::signals::Signals;
use crate::ladder::{Observation, Tree};
use crate::unix::{has_hung_up, readable};

pub struct Subreaper {
    signals: Signals,
    /// The program's end of its input socket. Shutting it down ends the input whoever holds the other end.
    input: OwnedFd,
    /// Hangs up when the outer guardian dies.
    outer: Option<PipeReader>,
    host_attached: bool,
    pub program: Option<Pid>,
}

impl Subreaper {
    pub fn new(signals: Signals, input: OwnedFd, outer: Option<PipeReader>, program: Option<Pid>) -> Self {
        Self { signals, input, outer, host_attached: true, program }
    }

    pub fn stop_request(&mut self) -> Option<StopCause> {
        let signalled = self.signals.drain();
        let outer_died = self.outer.take_if(|outer| has_hung_up(outer.as_fd())).is_some();
        if self.host_attached && has_hung_up(io::stdin().as_fd()) {
            self.host_attached = false;
            return Some(StopCause::HungUp);
        }
        (signalled || outer_died).then_some(StopCause::GuardianLost)
    }

    fn signal_members(&mut self, signals: &[Signal]) {
        let members = self.members();
        let family: HashSet<u32> = members.iter().copied().chain([std::process::id()]).collect();
        for member in members {
            let Some(pid) = Pid::from_raw(member.cast_signed()) else { continue };
            // The id may have been reused since the walk. A pidfd pins the process, and its parent then proves whose
            // it is. Kernels without pidfds leave only the instant between that check and the signal.
            let pinned = pidfd_open(pid, PidfdFlags::empty());
            if !parent_of(member).is_some_and(|parent| family.contains(&parent)) {
                continue;
            }
            for &signal in signals {
                // A failure means gone or not ours to signal; the second ends up among the survivors.
                let _ = match &pinned {
                    Ok(pidfd) => pidfd_send_signal(pidfd, signal),
                    Err(_) => kill_process(pid, signal),
                };
            }
        }
    }
}

impl Tree for Subreaper {
    fn observe(&mut self) -> Observation {
        let mut seen = Observation { stop: self.stop_request(), ..Observation::default() };
        loop {
            match wait(WaitOptions::NOHANG) {
                Ok(Some((pid, status))) if self.program == Some(pid) => {
                    self.program = None;
                    seen.exit = Some(Exit { code: status.exit_status(), signal: status.terminating_signal() });
                }
                Ok(Some(_)) => {}
                outcome => return Observation { empty: matches!(outcome, Err(Errno::CHILD)), ..seen },
            }
        }
    }

    fn wait(&mut self, timeout: Option<Duration>) {
        let lifeline = io::stdin();
        let sources = [
            Some(self.signals.as_fd()),
            self.host_attached.then(|| lifeline.as_fd()),
            self.outer.as_ref().map(AsFd::as_fd),
        ];
        let mut sources: Vec<_> = sources.into_iter().flatten().map(readable).collect();
        let _ = poll(&mut sources, timeout.and_then(|timeout| Timespec::try_from(timeout).ok()).as_ref());
    }

    fn close_input(&mut self) {
        let _ = shutdown(&self.input, Shutdown::Read);
    }

    fn terminate(&mut self) {
        // A stopped process acts on SIGTERM only once it runs again.
        self.signal_members(&[Signal::TERM, Signal::CONT]);
    }

    fn kill(&mut self) {
        self.signal_members(&[Signal::KILL]);
    }

    fn members(&mut self) -> Vec<u32> {
        descendants(std::process::id())
    }
}
