use std::collections::{BTreeMap, HashMap};

use indexmap::IndexMap;

use super::Thread;
use crate::base::{Code, Error, Key, Result};
use crate::permissions::Workspace;

const REMEMBERED_WORKSPACES: usize = 4096;

/// Gives each thread id at most one owner. A sub-agent's id belongs to the thread that spawned it.
#[derive(Debug, Default)]
pub struct Registry {
    threads: BTreeMap<Key, Thread>,
    owners: HashMap<String, Key>,
    /// Of released threads, by id. A folder that has become a link since then is not the one that the user chose.
    released_workspaces: IndexMap<String, Workspace>,
}

impl Registry {
    pub fn insert(&mut self, key: Key, thread: Thread) {
        self.threads.insert(key, thread);
    }

    pub fn remove(&mut self, key: Key) -> Option<Thread> {
        self.owners.retain(|_, owner| *owner != key);
        let thread = self.threads.remove(&key)?;
        if thread.rights.is_released() {
            self.released_workspaces.insert(thread.id.clone(), thread.spec.workspace.clone());
            if self.released_workspaces.len() > REMEMBERED_WORKSPACES {
                self.released_workspaces.shift_remove_index(0);
            }
        }
        Some(thread)
    }

    pub fn get(&self, key: Key) -> Option<&Thread> {
        self.threads.get(&key)
    }

    pub fn get_mut(&mut self, key: Key) -> Option<&mut Thread> {
        self.threads.get_mut(&key)
    }

    /// The thread, for a call of the app's.
    pub fn usable(&self, key: Key) -> Result<&Thread> {
        self.get(key).filter(|thread| !thread.rights.is_released()).ok_or_else(Error::released)
    }

    pub fn usable_mut(&mut self, key: Key) -> Result<&mut Thread> {
        self.get_mut(key).filter(|thread| !thread.rights.is_released()).ok_or_else(Error::released)
    }

    pub fn iter(&self) -> impl Iterator<Item = (Key, &Thread)> {
        self.threads.iter().map(|(key, thread)| (*key, thread))
    }

    pub fn owner(&self, thread_id: &str) -> Option<Key> {
        self.owners.get(thread_id).copied()
    }

    /// The thread whose id this is, and not that of one of its sub-agents.
    pub fn with_own_id(&self, thread_id: &str) -> Option<Key> {
        self.owner(thread_id).filter(|key| self.get(*key).is_some_and(|thread| thread.id == thread_id))
    }

    /// The workspace that this host last had for the thread.
    pub fn workspace_of(&self, thread_id: &str) -> Option<&Workspace> {
        let bound = self.owner(thread_id).and_then(|key| self.get(key));
        bound.map(|thread| &thread.spec.workspace).or(self.released_workspaces.get(thread_id))
    }

    /// Makes `thread_id` the thread's own id, in place of any earlier one.
    pub fn bind(&mut self, key: Key, thread_id: &str) -> Result<()> {
        if self.owner(thread_id).is_some_and(|owner| owner != key) {
            let message = format!(
                "Thread {thread_id} already has an owner in this host. Use that Thread, or release() it first."
            );
            return Err(Error::new(Code::ThreadBound, message));
        }
        if let Some(thread) = self.threads.get_mut(&key) {
            self.owners.remove(&std::mem::replace(&mut thread.id, thread_id.into()));
            self.owners.insert(thread_id.into(), key);
            thread.span.record("threadId", thread_id);
        }
        Ok(())
    }

    /// False if the id has an owner already, or the server does not have the thread.
    pub fn add_agent(&mut self, key: Key, agent_id: &str, cause: &str) -> bool {
        let thread = self.threads.get_mut(&key).filter(|thread| !thread.rights.is_unloaded());
        let Some(thread) = thread.filter(|_| !self.owners.contains_key(agent_id)) else { return false };
        thread.work.add_agent(agent_id, cause);
        self.owners.insert(agent_id.into(), key);
        true
    }

    pub fn remove_agent(&mut self, key: Key, agent_id: &str) -> bool {
        let was_known = self.threads.get_mut(&key).is_some_and(|thread| thread.work.remove_agent(agent_id));
        was_known && self.owners.remove(agent_id).is_some()
    }
}
