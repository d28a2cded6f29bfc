//! macOS has no subreaper and no job. The tracker follows the tree, and kqueue tells it when to look.

mod kqueue;

use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::process::ExitStatusExt;
use std::process::Child;
use std::time::{Duration, Instant, SystemTime};

use codex_guardian::tracker::{Pace, Tracker};
use codex_guardian::tree::SystemTable;
use codex_guardian::{Exit, Orders, Report, StopCause, stdio};
use rustix::net::{Shutdown, shutdown};

use self::kqueue::Kqueue;
use crate::ladder::{Observation, Tree, supervise};
pub use crate::unix::send;
use crate::unix::{close_inherited_descriptors, has_hung_up, spawn};

/// A variable that descendants inherit, by which the tracker knows a daemon that it never saw being born.
const MARKER: &str = "CODEX_HOST_TREE";
/// During a stop, in case a member could not be watched.
const LOOK_INTERVAL: Duration = Duration::from_millis(50);

pub fn guard(orders: &Orders) -> io::Result<()> {
    close_inherited_descriptors("/dev/fd")?;
    rustix::process::setsid()?;
    let events = Kqueue::new()?;
    let [input, output, errors] = stdio::receive(io::stdin())?;
    let since_epoch = SystemTime::now().duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
    let mark = format!("{}-{}", std::process::id(), since_epoch.as_nanos());
    let program = spawn(orders, [input.try_clone()?, output, errors], Some((MARKER, &mark)))?;
    events.watch_process(program.id());
    let tracker = Tracker::new(SystemTable, program.id(), format!("{MARKER}={mark}"));
    send(orders, Report::Started { server_pid: program.id() });

    let mut tree = Tracked {
        orders,
        events,
        tracker,
        pace: Pace::default(),
        last_look: Instant::now(),
        pause: Duration::ZERO,
        is_behind: false,
        input,
        program: Some(program),
        host_attached: true,
        was_signalled: false,
    };
    supervise(&mut tree, orders, None, |report| send(orders, report));
    Ok(())
}

struct Tracked<'a> {
    orders: &'a Orders,
    events: Kqueue,
    tracker: Tracker<SystemTable>,
    pace: Pace,
    /// When the latest look ended.
    last_look: Instant,
    /// What `pace` has asked for since.
    pause: Duration,
    /// That look found new members, so another is due without any event.
    is_behind: bool,
    /// The program's end of its input socket.
    input: OwnedFd,
    program: Option<Child>,
    host_attached: bool,
    was_signalled: bool,
}

impl Tracked<'_> {
    /// A new member may have forked before it was watched, so this looks until it finds no more, or has to pause.
    fn catch_up(&mut self) {
        for _ in 0..8 {
            let began = Instant::now();
            let new = self.tracker.look();
            self.pause = self.pace.pause_after(began - self.last_look, began.elapsed());
            self.last_look = Instant::now();
            new.iter().for_each(|&pid| self.events.watch_process(pid));
            self.is_behind = !new.is_empty();
            if !self.is_behind || !self.pause.is_zero() {
                return;
            }
        }
    }
}

impl Tree for Tracked<'_> {
    fn observe(&mut self) -> Observation {
        let status = self.program.as_mut().and_then(|program| program.try_wait().ok()?);
        self.program.take_if(|_| status.is_some());
        self.catch_up();
        let hung_up = self.host_attached && has_hung_up(io::stdin().as_fd());
        self.host_attached &= !hung_up;
        if self.host_attached {
            self.tracker.new_orphans().into_iter().for_each(|orphan| send(self.orders, orphan));
        }
        let was_signalled = std::mem::take(&mut self.was_signalled);
        Observation {
            stop: hung_up.then_some(StopCause::HungUp).or(was_signalled.then_some(StopCause::GuardianLost)),
            exit: status.map(|status| Exit { code: status.code(), signal: status.signal() }),
            empty: self.program.is_none() && self.tracker.members().is_empty(),
        }
    }

    fn wait(&mut self, timeout: Option<Duration>) {
        // Only a stop has a timeout, and a stop does not hold back.
        if timeout.is_none() {
            std::thread::sleep(self.pause);
        }
        let timeout = timeout.map(|timeout| timeout.min(LOOK_INTERVAL)).or(self.is_behind.then_some(Duration::ZERO));
        self.was_signalled |= self.events.wait(timeout);
    }

    fn close_input(&mut self) {
        let _ = shutdown(&self.input, Shutdown::Read);
    }

    fn terminate(&mut self) {
        self.tracker.signal_members(libc::SIGTERM);
        self.tracker.signal_members(libc::SIGCONT);
    }

    fn kill(&mut self) {
        self.tracker.signal_members(libc::SIGKILL);
    }

    fn members(&mut self) -> Vec<u32> {
        self.tracker.members()
    }

    fn sees_every_descendant(&self) -> bool {
        false
    }
}
