//! What the host knows of a thread's queue. Codex stores the messages, and begins a turn with the first of them whenever
//! the thread is loaded and idle, unless its last turn was interrupted.

use std::collections::VecDeque;

use crate::codex::requests::Queued;

#[derive(Debug, Default)]
pub struct Queue {
    /// True from each change until a look has found the queue empty.
    may_have_messages: bool,
    changes: u64,
    /// Codex holds the queue back, because the thread's last turn was interrupted.
    pub is_paused: bool,
    /// Messages that the host has taken out of Codex's queue for the length of one call.
    pub set_aside: VecDeque<Queued>,
}

impl Queue {
    /// Returns the number for `found_empty`.
    pub fn changed(&mut self) -> u64 {
        (self.may_have_messages, self.changes) = (true, self.changes + 1);
        self.changes
    }

    /// By a look that followed this change.
    pub fn found_empty(&mut self, change: u64) {
        self.may_have_messages &= change != self.changes;
    }

    /// True if Codex would begin a turn as soon as the thread is loaded and idle.
    pub fn is_ready(&self) -> bool {
        self.may_have_messages && !self.is_paused
    }
}
