//! Holding a thread's lock is the only way to take it through a transition, so its operations never overlap.

use std::sync::Arc;

use crate::base::{Error, Key, Result};
use crate::server::{Connection, Context};
use crate::threads::{Lock, Thread};

pub struct ThreadGuard {
    pub host: Arc<Context>,
    pub key: Key,
    pub lock: Lock,
}

impl ThreadGuard {
    /// `None` if the thread is gone.
    pub async fn lock(host: &Arc<Context>, key: Key) -> Option<Self> {
        let lock = host.read_thread(key, |thread| Some(thread.rights.lock()))?.await;
        host.read(|state| state.threads.get(key).is_some()).then(|| Self { host: host.clone(), key, lock })
    }

    /// For a call of the app's, which a released thread refuses.
    pub async fn lock_usable(host: &Arc<Context>, key: Key) -> Result<Self> {
        host.read(|state| state.threads.usable(key).map(drop))?;
        let guard = Self::lock(host, key).await.ok_or_else(Error::released)?;
        guard.read_usable(|_| ())?;
        Ok(guard)
    }

    pub fn read<T: Default>(&self, look: impl FnOnce(&Thread) -> T) -> T {
        self.host.read_thread(self.key, look)
    }

    pub fn read_usable<T>(&self, look: impl FnOnce(&Thread) -> T) -> Result<T> {
        self.host.read(|state| state.threads.usable(self.key).map(look))
    }

    pub fn update<T: Default>(&self, change: impl FnOnce(&mut Thread, &Lock) -> T) -> T {
        self.host.update(|state| {
            state.threads.get_mut(self.key).map(|thread| change(thread, &self.lock)).unwrap_or_default()
        })
    }

    pub fn update_usable<T>(&self, change: impl FnOnce(&mut Thread, &Lock) -> Result<T>) -> Result<T> {
        self.host.update(|state| change(state.threads.usable_mut(self.key)?, &self.lock))
    }

    pub async fn until(&self, holds: impl Fn(&Thread) -> bool) {
        self.host.until_thread(self.key, holds).await;
    }

    pub fn id(&self) -> String {
        self.read(|thread| thread.id.clone())
    }

    /// The server that has the thread, if one does.
    pub fn connection(&self) -> Option<Connection> {
        Connection::current(&self.host).filter(|_| self.read(|thread| !thread.rights.is_unloaded()))
    }
}
