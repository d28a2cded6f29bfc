//! What Codex says and is told, as types: the requests that the host makes for itself, the notifications that it acts
//! on, and the refusals that it recognises.

mod notifications;
mod refusals;
pub mod requests;
pub mod version;

pub use notifications::{Hook, Item, Notice, ThreadStatus};
pub use refusals::Refusal;
