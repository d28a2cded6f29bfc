//! Signals as a readable descriptor.

use std::io;
use std::os::fd::{AsFd, BorrowedFd, FromRawFd, OwnedFd};
use std::ptr::null_mut;

use libc::{SIGCHLD, signalfd_siginfo};

use crate::unix::{ENDING_SIGNALS, signal_set};

pub struct Signals(OwnedFd);

impl Signals {
    pub fn capture() -> io::Result<Self> {
        let set = signal_set(ENDING_SIGNALS.into_iter().chain([SIGCHLD]));
        // SAFETY: `set` is initialised, and a descriptor that `signalfd` returns has no other owner.
        unsafe {
            // If the app ignores SIGCHLD, so would we, and the kernel would discard exit statuses.
            libc::signal(SIGCHLD, libc::SIG_DFL);
            libc::sigprocmask(libc::SIG_BLOCK, &set, null_mut());
            match libc::signalfd(-1, &set, libc::SFD_CLOEXEC | libc::SFD_NONBLOCK) {
                -1 => Err(io::Error::last_os_error()),
                descriptor => Ok(Self(OwnedFd::from_raw_fd(descriptor))),
            }
        }
    }

    /// Empties the queue. True if a signal asked this process to end.
    pub fn drain(&self) -> bool {
        let mut asked_to_end = false;
        let mut info = [0; size_of::<signalfd_siginfo>()];
        while rustix::io::read(&self.0, &mut info).is_ok() {
            asked_to_end |= !info.starts_with(&SIGCHLD.to_ne_bytes());
        }
        asked_to_end
    }
}

impl AsFd for Signals {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.0.as_fd()
    }
}
