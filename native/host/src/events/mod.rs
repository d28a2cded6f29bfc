//! What the host tells the app, and the queue in which it waits. That queue is all that the app's thread ever locks.

mod audience;
mod delivered;
mod deltas;
mod event;
mod outbox;
mod pacer;
mod reply;
#[cfg(test)]
mod tests;
mod turn_log;

pub use audience::{Audience, Interest};
#[cfg(test)]
pub use event::WrittenEvent;
pub use event::{Activity, Event};
pub use outbox::{Batch, Outbox};
pub use pacer::Wake;
pub use reply::{Reply, ToReply};
pub use turn_log::TurnLog;
