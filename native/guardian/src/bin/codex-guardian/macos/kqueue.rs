use std::io;
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};
use std::ptr::{null, null_mut};
use std::time::Duration;

use libc::kevent;

use crate::unix::ENDING_SIGNALS;

/// Wakes for the lifeline, for signals, and for whatever a watched process does.
pub struct Kqueue(OwnedFd);

impl Kqueue {
    pub fn new() -> io::Result<Self> {
        // SAFETY: a descriptor that `kqueue` returns has no other owner. Children do not inherit it.
        let queue = match unsafe { libc::kqueue() } {
            -1 => return Err(io::Error::last_os_error()),
            // SAFETY: as above.
            descriptor => Self(unsafe { OwnedFd::from_raw_fd(descriptor) }),
        };
        queue.add(libc::STDIN_FILENO as usize, libc::EVFILT_READ, 0)?;
        for signal in ENDING_SIGNALS {
            // SAFETY: no handler is installed. kqueue records a signal even when it is ignored.
            unsafe { libc::signal(signal, libc::SIG_IGN) };
            queue.add(signal as usize, libc::EVFILT_SIGNAL, 0)?;
        }
        // SAFETY: no handler is installed. If the app ignores SIGCHLD, the kernel would discard the exit status.
        unsafe { libc::signal(libc::SIGCHLD, libc::SIG_DFL) };
        // `NOTE_EXIT` can come before the program may be waited for.
        queue.add(libc::SIGCHLD as usize, libc::EVFILT_SIGNAL, 0)?;
        Ok(queue)
    }

    /// It may be gone already, which the next look shows.
    pub fn watch_process(&self, pid: u32) {
        let _ = self.add(pid as usize, libc::EVFILT_PROC, libc::NOTE_EXIT | libc::NOTE_FORK | libc::NOTE_EXEC);
    }

    /// True if a signal asked this process to end.
    pub fn wait(&self, timeout: Option<Duration>) -> bool {
        let timeout = timeout
            .map(|time| libc::timespec { tv_sec: time.as_secs().cast_signed(), tv_nsec: time.subsec_nanos().into() });
        let mut events = [event(0, 0, 0); 64];
        let timeout = timeout.as_ref().map_or(null(), std::ptr::from_ref);
        // SAFETY: the list is writable for the length given, and the timeout is null or outlives the call.
        let count =
            unsafe { libc::kevent(self.0.as_raw_fd(), null(), 0, events.as_mut_ptr(), events.len() as i32, timeout) };
        let asks_to_end = |event: &kevent| event.filter == libc::EVFILT_SIGNAL && event.ident != libc::SIGCHLD as usize;
        events.iter().take(count.max(0) as usize).any(asks_to_end)
    }

    fn add(&self, ident: usize, filter: i16, notes: u32) -> io::Result<()> {
        // SAFETY: one change is read, and no event is written.
        match unsafe { libc::kevent(self.0.as_raw_fd(), &event(ident, filter, notes), 1, null_mut(), 0, null()) } {
            -1 => Err(io::Error::last_os_error()),
            _ => Ok(()),
        }
    }
}

fn event(ident: usize, filter: i16, fflags: u32) -> kevent {
    kevent { ident, filter, flags: libc::EV_ADD | libc::EV_CLEAR, fflags, data: 0, udata: null_mut() }
}
