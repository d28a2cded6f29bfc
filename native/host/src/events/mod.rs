//! What the host tells the app, and the queue in which it waits. That queue is all that the app's thread ever locks.

mod event;
mod outbox;
mod pacer;
mod reply;
mod turn_log;

#[cfg(test)]
pub use event::WrittenEvent;
pub use event::{Activity, Event};
pub use outbox::{Audience, Outbox};
pub use reply::{Reply, ToReply};
pub use turn_log::TurnLog;
