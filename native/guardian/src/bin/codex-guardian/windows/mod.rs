//! The tree runs in a kill-on-close Job. The guardian stays outside and holds its only handle, so the app's death still
//! gets the grace, and the guardian's own death ends the tree at once.

mod command_line;
mod job;
mod long_path;

use std::io::{self, BufRead};
use std::os::windows::io::{FromRawHandle, OwnedHandle};
use std::sync::mpsc::{Receiver, channel};
use std::thread;
use std::time::Duration;

use codex_guardian::tree::identify;
use codex_guardian::{Exit, Orders, Report, StopCause};

use self::job::Job;
use crate::ladder::{Observation, Tree, supervise};

/// Windows does not promise to say when a Job is empty.
const EMPTY_POLL: Duration = Duration::from_millis(5);

enum Event {
    HungUp,
    Exited(Exit),
}

pub fn send(orders: &Orders, report: Report) {
    crate::reporter::tell(io::stdout(), orders, &report);
}

pub fn guard(orders: &Orders) -> io::Result<()> {
    let streams = receive_streams()?;
    let job = Job::new(identify(std::process::id())?)?;
    let program = job.spawn(orders, streams)?;
    send(orders, Report::Started { server_pid: program.id });

    let (sender, events) = channel();
    let exits = sender.clone();
    thread::spawn(move || exits.send(Event::Exited(Exit { code: program.wait(), signal: None })));
    thread::spawn(move || {
        let _ = io::copy(&mut io::stdin(), &mut io::sink());
        sender.send(Event::HungUp)
    });
    supervise(&mut Jailed { job, events, early: None, has_exited: false }, orders, None, |report| send(orders, report));
    Ok(())
}

/// The host has duplicated them into this process, and names them on the lifeline's one line.
fn receive_streams() -> io::Result<[OwnedHandle; 3]> {
    let mut line = String::new();
    io::stdin().lock().read_line(&mut line)?;
    let values: [usize; 3] = serde_json::from_str(&line)?;
    // SAFETY: by the protocol these are open handles, and nothing else in this process knows of them.
    Ok(values.map(|value| unsafe { OwnedHandle::from_raw_handle(value as _) }))
}

struct Jailed {
    job: Job,
    events: Receiver<Event>,
    /// What ended the last wait.
    early: Option<Event>,
    has_exited: bool,
}

impl Tree for Jailed {
    fn observe(&mut self) -> Observation {
        let mut seen = Observation::default();
        for event in self.early.take().into_iter().chain(self.events.try_iter()) {
            match event {
                Event::HungUp => seen.stop = Some(StopCause::HungUp),
                Event::Exited(exit) => (seen.exit, self.has_exited) = (Some(exit), true),
            }
        }
        Observation { empty: self.has_exited && self.job.is_empty(), ..seen }
    }

    fn wait(&mut self, timeout: Option<Duration>) {
        let timeout = if self.has_exited { Some(timeout.unwrap_or(EMPTY_POLL).min(EMPTY_POLL)) } else { timeout };
        self.early = match timeout.map_or_else(|| Ok(self.events.recv()?), |timeout| self.events.recv_timeout(timeout))
        {
            Err(std::sync::mpsc::RecvTimeoutError::Disconnected) => {
                thread::sleep(EMPTY_POLL);
                None
            }
            event => event.ok(),
        };
    }

    /// Only the host has the other end, which closes when it hangs up or dies.
    fn close_input(&mut self) {}

    /// Windows has no way to ask. What the program has left is ended; the program itself gets the whole grace.
    fn terminate(&mut self) {
        if self.has_exited {
            self.job.end();
        }
    }

    fn kill(&mut self) {
        self.job.end();
    }

    fn members(&mut self) -> Vec<u32> {
        self.job.members()
    }
}
