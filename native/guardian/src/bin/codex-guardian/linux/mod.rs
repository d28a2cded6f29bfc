//! Two nested subreapers. The inner one runs the program; the outer one takes over if the inner one is killed.
//!
//! Orphans are reparented to the nearest subreaper, so no descendant can leave, and `ECHILD` proves the tree empty.

mod signals;
mod subreaper;

use std::io::{self, PipeReader, Read, Write};
use std::time::Instant;

use codex_guardian::{Orders, Report, StopCause, stdio};
use rustix::process::{Pid, Signal, WaitOptions, getpid, kill_process, set_child_subreaper, setsid, waitpid};

use self::signals::Signals;
use self::subreaper::Subreaper;
use crate::ladder::{Stop, Tree, supervise};
pub use crate::unix::send;
use crate::unix::{close_inherited_descriptors, spawn};

pub fn guard(orders: &Orders) -> io::Result<()> {
    close_inherited_descriptors("/proc/self/fd")?;
    let signals = Signals::capture()?;
    become_subreaper()?;
    let [input, output, errors] = stdio::receive(io::stdin())?;
    let (outer_watch, outer_alive) = io::pipe()?;
    let (pid_reader, mut pid_writer) = io::pipe()?;

    // SAFETY: this process has one thread, so the child may go on running ordinary code.
    match unsafe { libc::fork() } {
        -1 => Err(io::Error::last_os_error()),
        0 => {
            drop((outer_alive, pid_reader));
            become_subreaper()?;
            let program = spawn(orders, [input.try_clone()?, output, errors], None)?;
            // This fails only if the outer guardian is dead, which the ladder notices by itself.
            let _ = pid_writer.write_all(&program.id().to_ne_bytes());
            send(orders, Report::Started { server_pid: program.id() });
            let mut tree = Subreaper::new(signals, input, Some(outer_watch), Some(Pid::from_child(&program)));
            supervise(&mut tree, orders, None, |report| send(orders, report));
            Ok(())
        }
        inner => {
            drop((output, errors, outer_watch, pid_writer));
            let mut tree = Subreaper::new(signals, input, None, None);
            let inner = Pid::from_raw(inner).ok_or(io::ErrorKind::InvalidData)?;
            if let Some(stop) = stand_by(&mut tree, inner)? {
                tree.program = read_pid(pid_reader);
                supervise(&mut tree, orders, Some(stop), |report| send(orders, report));
            }
            Ok(())
        }
    }
}

/// Each guardian has its own session, so that no signal to a group or terminal reaches both.
fn become_subreaper() -> io::Result<()> {
    setsid()?;
    Ok(set_child_subreaper(Some(getpid()))?)
}

fn read_pid(mut reader: PipeReader) -> Option<Pid> {
    let mut bytes = [0; 4];
    reader.read_exact(&mut bytes).ok()?;
    Pid::from_raw(i32::from_ne_bytes(bytes))
}

/// Waits for the inner guardian to end. Returns the stop to carry on with, unless it finished the job.
fn stand_by(tree: &mut Subreaper, inner: Pid) -> io::Result<Option<Stop>> {
    let mut stop = None;
    loop {
        if let Some(cause) = tree.stop_request() {
            stop.get_or_insert(Stop { cause, since: Instant::now() });
            if cause == StopCause::GuardianLost {
                kill_process(inner, Signal::TERM)?;
            }
        }
        match waitpid(Some(inner), WaitOptions::NOHANG | WaitOptions::UNTRACED)? {
            Some((_, status)) if status.stopped() => kill_process(inner, Signal::CONT)?,
            Some((_, status)) if status.exit_status() == Some(0) => return Ok(None),
            Some(_) => return Ok(stop.or(Some(Stop { cause: StopCause::GuardianLost, since: Instant::now() }))),
            None => tree.wait(None),
        }
    }
}
