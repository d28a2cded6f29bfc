use std::sync::Arc;

use tokio::sync::OwnedMutexGuard;
use tokio_util::sync::CancellationToken;

use crate::base::{Code, Error, Key, Result};
use crate::bridge::{Address, Conversation};
use crate::operations::Call;
use crate::server::Context;
use crate::state::State;

/// One conversation, for an operation on it.
#[derive(Clone)]
pub struct Handle {
    pub host: Arc<Context>,
    pub address: Address,
    /// If it is `interruptible`, a later `interrupt()` cancels this.
    pub interrupted: CancellationToken,
}

impl Handle {
    pub fn new(host: &Arc<Context>, address: Address) -> Self {
        Self { host: host.clone(), address, interrupted: CancellationToken::new() }
    }

    pub fn interruptible(&self) -> Result<Self> {
        Ok(Self { interrupted: self.read(|conversation| conversation.sending.child_token())?, ..self.clone() })
    }

    pub fn read<T>(&self, look: impl FnOnce(&Conversation) -> T) -> Result<T> {
        self.host.read(|state| state.conversation(&self.address).map(look)).ok_or_else(deleted)
    }

    pub fn change<T>(&self, change: impl FnOnce(&mut Conversation) -> T) -> Result<T> {
        self.host.update(|state| state.change_conversation(&self.address, change)).ok_or_else(deleted)
    }

    /// Also ends if the conversation is gone.
    pub async fn until(&self, holds: impl Fn(&Conversation) -> bool) {
        self.host.until(|state| state.conversation(&self.address).is_none_or(&holds)).await;
    }

    /// Adds one to a counter until the returned guard goes.
    pub fn count(&self, counter: fn(&mut Conversation) -> &mut usize) -> Result<impl Drop + use<>> {
        let address = self.address.clone();
        self.change(|conversation| *counter(conversation) += 1)?;
        Ok(self.host.finally(move |state: &mut State| {
            state.change_conversation(&address, |conversation| *counter(conversation) -= 1);
        }))
    }

    pub async fn turn_to_change(&self) -> Result<OwnedMutexGuard<()>> {
        Ok(self.read(|conversation| conversation.turn_to_change.clone())?.lock_owned().await)
    }

    /// Its turns count against the bridge's limit from here on, unless it is in use.
    pub fn remember(&self) -> Result<()> {
        let Address { bridge, id } = &self.address;
        self.host.update_quietly(|state| state.bridge_mut(*bridge).map(|bridge| bridge.remember(id)))
    }

    /// Lets the calls of the app's own API do their work on its thread, or with zero on the host.
    pub fn call_on(&self, thread: Key) -> Call {
        Call::new(&self.host, 0, thread)
    }

    pub fn thread(&self) -> Option<Key> {
        self.read(|conversation| conversation.thread).ok().flatten()
    }

    pub fn running_turn(&self) -> Option<String> {
        self.host.read_thread(self.thread()?, |thread| thread.turn().map(|turn| turn.id.clone()))
    }

    pub fn is_loaded(&self) -> bool {
        self.thread().is_some_and(|key| self.host.read_thread(key, |thread| !thread.rights.is_unloaded()))
    }
}

pub fn interrupted() -> Error {
    Error::new(Code::TurnEnded, "The conversation was interrupted before this message was sent.")
}

fn deleted() -> Error {
    Error::new(Code::ThreadNotFound, "This conversation was deleted, or its bridge was closed.")
}
