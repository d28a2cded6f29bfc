//! Messages about a thread id that has no owner yet. A sub-agent speaks before the item that names it, and a new
//! thread may speak before the response that names it.

use std::collections::{HashMap, HashSet};

use super::{Chore, State};
use crate::event::Key;
use crate::threads::Live;
use crate::wire::Message;

const MAX_HELD_BYTES: usize = 8 << 20;
const MAX_HELD_THREADS: usize = 256;
const MAX_FOREIGN: usize = 4096;

#[derive(Debug, Default)]
pub struct Strangers {
    held: HashMap<String, Vec<String>>,
    bytes: usize,
    /// Known to be nobody's sub-agent.
    foreign: HashSet<String>,
}

impl State {
    /// False if the message is to be handled as nobody's.
    pub(super) fn hold(&mut self, thread_id: &str, line: &str) -> bool {
        let may_be_claimed = self.is_naming_a_thread()
            || self.threads.iter().any(|(_, thread)| thread.live.as_ref().is_some_and(Live::has_had_turn));
        let Some(Strangers { held, bytes, foreign }) = self.link.as_mut().map(|link| &mut link.strangers) else {
            return false;
        };
        let is_new = !held.contains_key(thread_id);
        if is_new && (!may_be_claimed || foreign.contains(thread_id) || held.len() >= MAX_HELD_THREADS) {
            return false;
        }
        if *bytes + line.len() > MAX_HELD_BYTES {
            self.let_through(thread_id);
            return false;
        }
        *bytes += line.len();
        held.entry(thread_id.into()).or_default().push(line.into());
        if is_new {
            self.chores.push(Chore::Identify(thread_id.into()));
        }
        true
    }

    /// Handles what was held, under the owner that the id has by now, if any.
    pub fn let_through(&mut self, thread_id: &str) {
        let Some(strangers) = self.link.as_mut().map(|link| &mut link.strangers) else { return };
        let lines = strangers.held.remove(thread_id).unwrap_or_default();
        strangers.bytes -= lines.iter().map(String::len).sum::<usize>();
        for message in lines.iter().filter_map(|line| Message::parse(line.as_bytes()).ok()) {
            self.deliver(self.threads.owner(thread_id), message);
        }
    }

    pub fn adopt(&mut self, key: Key, agent_id: &str, cause: &str) {
        if self.threads.adopt(key, agent_id, cause) {
            self.let_through(agent_id);
        }
    }

    pub fn mark_foreign(&mut self, thread_id: &str) {
        if let Some(foreign) = self.link.as_mut().map(|link| &mut link.strangers.foreign) {
            if foreign.len() >= MAX_FOREIGN {
                foreign.clear();
            }
            foreign.insert(thread_id.into());
        }
    }

    pub fn is_holding(&self, thread_id: &str) -> bool {
        self.link.as_ref().is_some_and(|link| link.strangers.held.contains_key(thread_id))
    }

    pub fn held_threads(&self) -> Vec<String> {
        self.link.iter().flat_map(|link| link.strangers.held.keys().cloned()).collect()
    }

    /// A start or a fork is waiting for the response that gives its id.
    pub fn is_naming_a_thread(&self) -> bool {
        self.threads.iter().any(|(_, thread)| thread.live.as_ref().is_some_and(|live| !live.is_open))
    }

    pub(super) fn give_up_on_strangers(&mut self) {
        for thread_id in self.held_threads() {
            self.let_through(&thread_id);
        }
    }
}
