//! Folds Codex's notifications into what an app shows, and says what has changed since a reader last looked.
//!
//! Nothing is queued for a reader. Each part remembers when it last changed, so a reader that has been away for any
//! length of time gets one patch that is no larger than the state itself.

mod fields;
mod history;
mod item;
mod items;
mod patch;
#[cfg(test)]
mod tests;
mod turn;
mod turns;

pub use fields::Fields;
pub use history::{Earlier, HistoryPage};
pub use item::{Change, Field, Item};
pub use items::Items;
pub use patch::{Moment, Patch, Path, Seen};
pub use turn::Status;
pub use turns::{PAGE_TURNS, Transcript};
