//! Messages about a thread id that has no owner yet. A sub-agent speaks before the item that names it, and a new
//! thread may speak before the reply that names it.

use std::collections::{BTreeMap, HashSet};

use super::{FollowUp, State};
use crate::wire::Message;

const MAX_HELD_BYTES: usize = 8 << 20;
const MAX_HELD_THREADS: usize = 256;
const MAX_NO_AGENTS: usize = 4096;

#[derive(Debug, Default)]
pub struct UnknownThreads {
    held: BTreeMap<String, Vec<String>>,
    bytes: usize,
    /// Known to be nobody's sub-agent.
    no_agents: HashSet<String>,
}

impl State {
    /// False if the message is to be handled as nobody's.
    pub(super) fn hold_back(&mut self, thread_id: &str, line: &str) -> bool {
        let may_get_owner =
            self.is_opening_a_thread() || self.threads.iter().any(|(_, thread)| thread.rights.turns().has_had_any());
        let Some(server) = &mut self.server else { return false };
        let UnknownThreads { held, bytes, no_agents } = &mut server.unknown_threads;
        let is_new = !held.contains_key(thread_id);
        let stays_nobodys = !may_get_owner || no_agents.contains(thread_id) || server.unloads.contains_key(thread_id);
        if is_new && (stays_nobodys || held.len() >= MAX_HELD_THREADS) {
            return false;
        }
        if *bytes + line.len() > MAX_HELD_BYTES {
            self.deliver_held(thread_id);
            return false;
        }
        *bytes += line.len();
        held.entry(thread_id.into()).or_default().push(line.into());
        if is_new {
            self.follow_up(FollowUp::Identify(thread_id.into()));
        }
        true
    }

    /// Handles what was held back, under the owner that the id has by now, if any.
    pub fn deliver_held(&mut self, thread_id: &str) {
        let Some(unknown) = self.server.as_mut().map(|server| &mut server.unknown_threads) else { return };
        let lines = unknown.held.remove(thread_id).unwrap_or_default();
        unknown.bytes -= lines.iter().map(String::len).sum::<usize>();
        let messages = lines.iter().filter_map(|line| Message::parse(line.as_bytes()).ok());
        if self.threads.owner(thread_id).is_some() {
            // One of them may close a sub-agent, and a later one wake it again.
            messages.for_each(|message| self.receive(message));
        } else {
            messages.for_each(|message| self.deliver(None, message));
        }
    }

    pub fn mark_as_no_agent(&mut self, thread_id: &str) {
        if let Some(no_agents) = self.server.as_mut().map(|server| &mut server.unknown_threads.no_agents) {
            if no_agents.len() >= MAX_NO_AGENTS {
                no_agents.clear();
            }
            no_agents.insert(thread_id.into());
        }
    }

    pub fn may_be_unknown_agent(&self, thread_id: &str) -> bool {
        self.threads.owner(thread_id).is_none()
            && self.server.as_ref().is_some_and(|server| !server.unknown_threads.no_agents.contains(thread_id))
    }

    pub fn is_holding_back(&self, thread_id: &str) -> bool {
        self.server.as_ref().is_some_and(|server| server.unknown_threads.held.contains_key(thread_id))
    }

    pub fn unknown_thread_ids(&self) -> Vec<String> {
        self.server.iter().flat_map(|server| server.unknown_threads.held.keys().cloned()).collect()
    }

    /// A start or a fork may be waiting for the reply that gives its id.
    pub fn is_opening_a_thread(&self) -> bool {
        self.threads.iter().any(|(_, thread)| thread.rights.is_opening())
    }
}
