//! Who a notification is for, and whether anybody listens.

use std::collections::BTreeMap;

use serde::Deserialize;
use ts_rs::TS;

use crate::base::Key;

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Audience {
    /// Zero stands for the host.
    pub thread: Key,
    /// The notification is one of the active turn's own.
    pub in_turn: bool,
}

/// Which of a thread's notifications the app listens to.
#[derive(Debug, Clone, Copy, PartialEq, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum Interest {
    None,
    /// Its active turn is being iterated.
    Turn,
    All,
}

/// A thread that is not listed has `All`, so that nothing is missed while it is being opened.
#[derive(Debug, Default)]
pub struct Interests(BTreeMap<Key, Interest>);

impl Interests {
    pub fn set(&mut self, thread: Key, interest: Interest) {
        match interest {
            Interest::All => self.0.remove(&thread),
            _ => self.0.insert(thread, interest),
        };
    }

    pub fn include(&self, Audience { thread, in_turn }: Audience) -> bool {
        self.0.get(&thread).is_none_or(|interest| in_turn && *interest == Interest::Turn)
    }
}
