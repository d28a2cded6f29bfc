use std::collections::{BTreeMap, HashMap};

use super::Thread;
use crate::error::{Code, Error, Result};
use crate::event::Key;

/// Gives each thread id at most one owner. A sub-agent's id belongs to the thread that spawned it.
#[derive(Debug, Default)]
pub struct Registry {
    threads: BTreeMap<Key, Thread>,
    owners: HashMap<String, Key>,
}

impl Registry {
    pub fn insert(&mut self, key: Key, thread: Thread) {
        self.threads.insert(key, thread);
    }

    pub fn remove(&mut self, key: Key) -> Option<Thread> {
        self.owners.retain(|_, owner| *owner != key);
        self.threads.remove(&key)
    }

    pub fn get(&self, key: Key) -> Option<&Thread> {
        self.threads.get(&key)
    }

    pub fn get_mut(&mut self, key: Key) -> Option<&mut Thread> {
        self.threads.get_mut(&key)
    }

    /// The thread, for a call of the app's.
    pub fn usable(&mut self, key: Key) -> Result<&mut Thread> {
        self.get_mut(key).filter(|thread| !thread.is_released).ok_or_else(|| {
            Error::new(Code::ThreadReleased, "This thread was released. Open it again with resumeThread().")
        })
    }

    pub fn iter(&self) -> impl Iterator<Item = (Key, &Thread)> {
        self.threads.iter().map(|(key, thread)| (*key, thread))
    }

    pub fn owner(&self, thread_id: &str) -> Option<Key> {
        self.owners.get(thread_id).copied()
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

    /// False if the id has an owner already.
    pub fn adopt(&mut self, key: Key, agent_id: &str, cause: &str) -> bool {
        let live = self.threads.get_mut(&key).and_then(|thread| thread.live.as_mut());
        let Some(live) = live.filter(|_| !self.owners.contains_key(agent_id)) else { return false };
        live.work.agents.entry(agent_id.into()).or_default().cause = cause.into();
        self.owners.insert(agent_id.into(), key);
        true
    }

    /// The thread is no longer on the server, and neither are its sub-agents.
    pub fn unload(&mut self, key: Key) {
        let live = self.threads.get_mut(&key).and_then(|thread| thread.live.take());
        for agent_id in live.iter().flat_map(|live| live.work.agents.keys()) {
            self.owners.remove(agent_id);
        }
    }
}
