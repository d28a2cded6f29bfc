//! What the host knows of a thread's queue. Codex stores the messages, and begins a turn with the first of them whenever
//! the thread is loaded and idle, unless its last turn was interrupted.

use std::collections::VecDeque;

use serde::Deserialize;
use serde_json::{Value, json};

use crate::codex::requests::Queued;

#[derive(Debug, Default)]
pub struct Queue {
    /// True from each change until a look has found the queue empty.
    may_have_messages: bool,
    changes: u64,
    /// The latest change that a look has followed.
    looked_at: u64,
    /// Codex holds the queue back, because the thread's last turn was interrupted.
    pub is_paused: bool,
    /// As of the latest resume: the host holds the queue back, after a revert or a lost server.
    pub is_held_back: bool,
    /// Messages that the host has taken out of Codex's queue for the length of one call.
    pub set_aside: VecDeque<Queued>,
}

impl Queue {
    /// Returns the number for `found_empty`.
    pub fn changed(&mut self) -> u64 {
        (self.may_have_messages, self.changes) = (true, self.changes + 1);
        self.changes
    }

    /// Returns the number for a look that no change has called for.
    pub fn number_look(&mut self) -> u64 {
        self.changes += 1;
        self.changes
    }

    /// False if the reply to a later look has come first.
    pub fn take_look(&mut self, change: u64) -> bool {
        self.looked_at = self.looked_at.max(change);
        self.looked_at == change
    }

    /// By a look that followed this change.
    pub fn found_empty(&mut self, change: u64) {
        self.may_have_messages &= change != self.changes;
    }

    /// A queue that was ready when the thread left the server has lost the turn that it was following.
    pub fn found_before_resume(&mut self, is_empty: bool, is_paused: bool, has_note: bool) {
        self.is_held_back = has_note || self.is_ready();
        (self.may_have_messages, self.is_paused) = (!is_empty, is_paused);
    }

    /// Takes up the `noted` messages that an earlier app had set aside, and that are not among Codex's `stored` ones.
    pub fn recover(&mut self, noted: &[Value], stored: &[Queued]) {
        let mut missing: Vec<&Value> = noted.iter().collect();
        for message in stored.iter().chain(&self.set_aside).map(|message| json!(message)) {
            missing.iter().position(|noted| **noted == message).map(|index| missing.remove(index));
        }
        self.set_aside.extend(missing.into_iter().filter_map(|message| Queued::deserialize(message).ok()));
    }

    /// True if Codex would begin a turn as soon as the thread is loaded and idle.
    pub fn is_ready(&self) -> bool {
        self.may_have_messages && !self.is_paused
    }
}
