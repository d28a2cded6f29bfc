//! New threads take turns to start, in the order of their calls.
//!
//! For each new thread, Codex searches its history for every other thread that has a shell snapshot and no turn. Many at
//! once so take quadratic time: 400 in batches of 50 took over 40 s, and one after the other they take 8 s. The order lets
//! a replay tell apart threads that were asked for in the same words.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::{Semaphore, SemaphorePermit};
use tokio_util::sync::CancellationToken;

use crate::base::Key;

/// An earlier call that takes longer to get ready is waiting for something of its own, and is overtaken.
const LONGEST_WAIT: Duration = Duration::from_millis(250);

/// The calls that are getting ready. A call's token is cancelled once it is ready, or has failed.
type Preparing = Arc<Mutex<BTreeMap<Key, CancellationToken>>>;

pub struct StartQueue {
    preparing: Preparing,
    turns: Semaphore,
}

pub struct Place(Preparing, Key);

impl Default for StartQueue {
    fn default() -> Self {
        Self { preparing: Preparing::default(), turns: Semaphore::new(1) }
    }
}

impl StartQueue {
    /// Keys rise with each call.
    pub fn join(&self, key: Key) -> Place {
        self.preparing.lock().insert(key, CancellationToken::new());
        Place(self.preparing.clone(), key)
    }

    pub async fn take_turn(&self, key: Key) -> Option<SemaphorePermit<'_>> {
        let place = Place(self.preparing.clone(), key);
        let before = || self.preparing.lock().range(..key).next_back().map(|(_, is_ready)| is_ready.clone());
        let earlier_are_ready = async {
            while let Some(is_ready) = before() {
                is_ready.cancelled().await;
            }
        };
        let _ = tokio::time::timeout(LONGEST_WAIT, earlier_are_ready).await;
        drop(place);
        self.turns.acquire().await.ok()
    }
}

impl Drop for Place {
    fn drop(&mut self) {
        self.0.lock().remove(&self.1).inspect(CancellationToken::cancel);
    }
}
