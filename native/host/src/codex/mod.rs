//! What Codex says and is told, as types: the requests that the host makes for itself, the notifications that it acts
//! on, and the refusals that it recognises.

pub mod lasting;
mod notifications;
mod refusals;
pub mod requests;
pub mod version;

pub use notifications::{Hook, Item, Notice, ThreadStatus, is_needed_by_host, turn_as_sent};
pub use refusals::{Refusal, says_index_is_claimed, says_profile_has_no_sandbox, says_prompt_was_declined};
