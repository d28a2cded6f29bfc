use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use tokio_util::sync::CancellationToken;

use crate::base::{Key, Result};
use crate::events::{Event, Reply};
use crate::server::Context;

/// One call of the app's.
pub struct Call {
    pub host: Arc<Context>,
    pub id: Key,
    /// The thread that it is about, or zero.
    pub thread: Key,
    pub cancelled: CancellationToken,
    is_finished: AtomicBool,
    is_for_window: AtomicBool,
}

impl Call {
    pub fn new(host: &Arc<Context>, id: Key, thread: Key) -> Self {
        Self {
            host: host.clone(),
            id,
            thread,
            cancelled: CancellationToken::new(),
            is_finished: AtomicBool::new(false),
            is_for_window: AtomicBool::new(false),
        }
    }

    /// A step of `whole` on another thread. Its outcome goes to its caller alone.
    pub(super) fn part_of(whole: &Self, thread: Key, cancelled: CancellationToken) -> Self {
        Self { thread, cancelled, is_finished: AtomicBool::new(true), ..Self::new(&whole.host, whole.id, 0) }
    }

    /// Nobody waits for its reply, which then travels with the windows' messages.
    pub(super) fn mark_for_window(&self) {
        self.is_for_window.store(true, Ordering::Relaxed);
    }

    /// Only the first outcome counts, so a call can fail early and go on tidying up.
    pub(super) fn finish(&self, outcome: Result<Reply>) {
        if self.is_finished.swap(true, Ordering::Relaxed) {
            return;
        }
        // The reply goes behind the trace records and the activity that the call has caused.
        self.host.update(|_| match outcome {
            Ok(reply) if self.is_for_window.load(Ordering::Relaxed) => self.host.outbox.push_reply_for_window(reply),
            Ok(reply) => self.host.outbox.push_reply(reply),
            Err(error) => self.host.outbox.push(&Event::Failure { call: self.id, error: &error }),
        });
    }
}
