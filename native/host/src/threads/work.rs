//! What a thread has set going, and because of which of its turns. Codex stops none of it when a turn is interrupted.

use indexmap::{IndexMap, IndexSet};
use serde_json::Value;

/// Entries leave when their item completes. These limits hold if that never comes.
const MAX_COMMANDS: usize = 4096;
const MAX_EDITS: usize = 64;
const MAX_STOPPED: usize = 256;

/// A thread id and an item id.
type ItemKey = (String, String);

#[derive(Debug, Clone)]
pub enum Scope {
    /// What these turns of the bound thread caused.
    Turns(Vec<String>),
    Everything,
}

impl Scope {
    pub fn covers(&self, cause: &str) -> bool {
        match self {
            Self::Turns(turns) => turns.iter().any(|turn| turn == cause),
            Self::Everything => true,
        }
    }
}

#[derive(Debug, Default)]
pub struct Agent {
    /// The turn of the bound thread that last set it to work.
    pub cause: String,
    pub turn: Option<String>,
}

#[derive(Debug, Default)]
pub struct Work {
    /// Parents come before their children.
    pub agents: IndexMap<String, Agent>,
    command_causes: IndexMap<ItemKey, String>,
    /// A file-change approval has no paths or diffs; they came earlier, with the item.
    edits: IndexMap<ItemKey, Value>,
    stopped_turns: IndexSet<String>,
}

impl Work {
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

    pub fn changes(&self, thread_id: &str, item_id: &str) -> Option<&Value> {
        self.edits.get(&key(thread_id, item_id))
    }

    pub fn command_count(&self) -> usize {
        self.command_causes.len()
    }

    pub fn has_working_agent(&self) -> bool {
        self.agents.values().any(|agent| agent.turn.is_some())
    }

    pub fn mark_stopped(&mut self, turn_id: &str) {
        if self.stopped_turns.insert(turn_id.into()) && self.stopped_turns.len() > MAX_STOPPED {
            self.stopped_turns.shift_remove_index(0);
        }
    }

    pub fn was_stopped(&self, turn_id: &str) -> bool {
        self.stopped_turns.contains(turn_id)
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
