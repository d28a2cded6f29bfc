//! What Linux and macOS have in common.

use std::fs::{self, File};
use std::io;
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd, RawFd};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command};
use std::ptr::null_mut;

use codex_guardian::{Orders, Report};
use libc::{c_int, sigset_t};
use rustix::event::{PollFd, PollFlags, Timespec, poll};

/// Each of these starts the ladder.
pub const ENDING_SIGNALS: [c_int; 4] = [libc::SIGTERM, libc::SIGINT, libc::SIGHUP, libc::SIGQUIT];

pub fn send(orders: &Orders, report: Report) {
    if let Ok(lifeline) = io::stdin().as_fd().try_clone_to_owned() {
        crate::reporter::tell(File::from(lifeline), orders, &report);
    }
}

/// Electron leaves dozens of descriptors open across `exec`: locks, shared memory, its debugging port.
pub fn close_inherited_descriptors(listing: &str) -> io::Result<()> {
    let entries = fs::read_dir(listing)
        .map_err(|error| io::Error::other(format!("the guardian needs {listing} to be mounted ({error})")))?;
    let open: Vec<RawFd> = entries.flatten().filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect();
    for descriptor in open.into_iter().filter(|&descriptor| descriptor > 2) {
        // SAFETY: nothing in this process owns a descriptor yet. The listing's own is closed already and just fails.
        unsafe { libc::close(descriptor) };
    }
    Ok(())
}

/// In a session of its own, so that nothing that it sends to its group reaches a guardian.
pub fn spawn(
    orders: &Orders,
    [input, output, errors]: [OwnedFd; 3],
    marker: Option<(&str, &str)>,
) -> io::Result<Child> {
    let mut command = Command::new(&orders.program);
    command.args(&orders.args).envs(marker).stdin(input).stdout(output).stderr(errors);
    // Blocked and ignored signals survive `exec`, and would make the program deaf to the ladder.
    let prepare = || {
        // SAFETY: these calls are async-signal-safe, and the set is initialised.
        unsafe {
            for signal in 1..32 {
                libc::signal(signal, libc::SIG_DFL);
            }
            libc::sigprocmask(libc::SIG_SETMASK, &signal_set([]), null_mut());
        }
        Ok(rustix::process::setsid().map(drop)?)
    };
    // SAFETY: `prepare` neither allocates nor locks.
    unsafe { command.pre_exec(prepare) }.spawn()
}

pub fn signal_set(signals: impl IntoIterator<Item = c_int>) -> sigset_t {
    let mut set = MaybeUninit::zeroed();
    // SAFETY: `sigemptyset` initialises the set before anything reads it.
    unsafe {
        libc::sigemptyset(set.as_mut_ptr());
        for signal in signals {
            libc::sigaddset(set.as_mut_ptr(), signal);
        }
        set.assume_init()
    }
}

pub fn readable(source: BorrowedFd<'_>) -> PollFd<'_> {
    PollFd::from_borrowed_fd(source, PollFlags::IN)
}

/// For a descriptor that nothing is written to, so that readable means closed.
pub fn has_hung_up(source: BorrowedFd<'_>) -> bool {
    poll(&mut [readable(source)], Some(&Timespec::default())).is_ok_and(|ready| ready > 0)
}
