//! What a thread has set going, and because of which of its turns. Codex stops none of it when a turn is interrupted.

use indexmap::IndexMap;
use serde_json::Value;

/// Entries leave when their item completes. These limits hold if that never comes.
const MAX_COMMANDS: usize = 4096;
const MAX_EDITS: usize = 64;

/// A thread id and an item id.
type ItemKey = (String, String);

#[derive(Debug, Default)]
pub struct Work {
    /// The sub-agents that the server has loaded. Parents come before their children.
    agents: IndexMap<String, Agent>,
    /// A sub-agent has been unloaded, and its parent may remember its rights.
    pub has_closed_agent: bool,
    pub has_used_reviewer: bool,
    /// The user has accepted something for the session, which only the server remembers.
    pub has_session_grant: bool,
    /// Some of the history may exist only in the server's memory.
    pub has_failed_to_save: bool,
    command_causes: IndexMap<ItemKey, String>,
    /// A file-change approval has no paths or diffs; they came earlier, with the item.
    edits: IndexMap<ItemKey, Value>,
}

#[derive(Debug)]
struct Agent {
    /// The turn of the bound thread that last set it to work.
    cause: String,
    turn_id: Option<String>,
    /// It has been set to work, and has not announced its turn yet.
    is_expected: bool,
    /// It is about to be unloaded, whichever turn it works for.
    must_stop: bool,
}

pub struct RunningAgent<'a> {
    pub thread_id: &'a str,
    pub turn_id: &'a str,
    pub cause: &'a str,
    pub must_stop: bool,
}

impl Work {
    pub fn agent_ids(&self) -> impl Iterator<Item = &str> {
        self.agents.keys().map(String::as_str)
    }

    pub fn agent_cause(&self, thread_id: &str) -> Option<&str> {
        self.agents.get(thread_id).map(|agent| agent.cause.as_str())
    }

    pub fn agent_turn(&self, thread_id: &str) -> Option<&str> {
        self.agents.get(thread_id)?.turn_id.as_deref()
    }

    pub fn running_agents(&self) -> impl Iterator<Item = RunningAgent<'_>> {
        self.agents.iter().filter_map(|(thread_id, Agent { cause, turn_id, must_stop, .. })| {
            Some(RunningAgent { thread_id, turn_id: turn_id.as_deref()?, cause, must_stop: *must_stop })
        })
    }

    pub(super) fn add_agent(&mut self, thread_id: &str, cause: &str) {
        self.agents.insert(
            thread_id.into(),
            Agent { cause: cause.into(), turn_id: None, is_expected: true, must_stop: false },
        );
    }

    pub(super) fn remove_agent(&mut self, thread_id: &str) -> bool {
        self.command_causes.retain(|(owner, _), _| owner != thread_id);
        let was_known = self.agents.shift_remove(thread_id).is_some();
        self.has_closed_agent |= was_known;
        was_known
    }

    /// A sub-agent that is busy goes on working for the turn that set it to work.
    pub fn agent_addressed(&mut self, thread_id: &str, cause: &str) {
        if let Some(agent) = self.agents.get_mut(thread_id).filter(|agent| agent.turn_id.is_none()) {
            (agent.cause, agent.is_expected) = (cause.into(), true);
        }
    }

    /// For when Codex says which turn it works for. True if that is news.
    pub fn set_agent_cause(&mut self, thread_id: &str, cause: &str) -> bool {
        self.agents.get_mut(thread_id).is_some_and(|agent| std::mem::replace(&mut agent.cause, cause.into()) != cause)
    }

    pub fn set_agent_turn(&mut self, thread_id: &str, turn_id: Option<&str>) {
        if let Some(agent) = self.agents.get_mut(thread_id) {
            (agent.turn_id, agent.is_expected) = (turn_id.map(String::from), false);
        }
    }

    /// A sub-agent that may be in an unannounced turn although it has to stop. It is returned once.
    pub fn take_expected_agent(&mut self, was_stopped: impl Fn(&str) -> bool) -> Option<String> {
        let mut expected = self.agents.iter_mut().filter(|(_, agent)| agent.is_expected);
        let (thread_id, agent) = expected.find(|(_, agent)| agent.must_stop || was_stopped(&agent.cause))?;
        agent.is_expected = false;
        Some(thread_id.clone())
    }

    pub fn stop_agents(&mut self) {
        self.agents.values_mut().for_each(|agent| agent.must_stop = true);
    }

    pub fn command_started(&mut self, thread_id: &str, item_id: &str, cause: String) {
        insert_bounded(&mut self.command_causes, key(thread_id, item_id), cause, MAX_COMMANDS);
    }

    pub fn edit_proposed(&mut self, thread_id: &str, item_id: &str, changes: Value) {
        insert_bounded(&mut self.edits, key(thread_id, item_id), changes, MAX_EDITS);
    }

    pub fn item_completed(&mut self, thread_id: &str, item_id: &str) {
        self.command_causes.shift_remove(&key(thread_id, item_id));
        self.edits.shift_remove(&key(thread_id, item_id));
    }

    pub fn command_cause(&self, thread_id: &str, item_id: &str) -> Option<&str> {
        self.command_causes.get(&key(thread_id, item_id)).map(String::as_str)
    }

    /// The causes of the commands that `thread_id` has announced and not completed.
    pub fn command_causes(&self, thread_id: &str) -> impl Iterator<Item = &str> {
        self.command_causes.iter().filter(move |((owner, _), _)| owner == thread_id).map(|(_, cause)| cause.as_str())
    }

    pub fn changes(&self, thread_id: &str, item_id: &str) -> Option<&Value> {
        self.edits.get(&key(thread_id, item_id))
    }
}

fn key(thread_id: &str, item_id: &str) -> ItemKey {
    (thread_id.into(), item_id.into())
}

fn insert_bounded<T>(map: &mut IndexMap<ItemKey, T>, key: ItemKey, value: T, limit: usize) {
    if map.insert(key, value).is_none() && map.len() > limit {
        map.shift_remove_index(0);
    }
}
