//! The control protocol between a host and its guardian.
//!
//! The host starts the guardian with [`Orders`] as its arguments and a *lifeline* as its standard input. The guardian
//! writes one [`Report`] per line to it, or on Windows to its standard output. The host has a single command, to hang up, so a stop that was asked
//! for and the app's death are the same event.

mod orders;
mod report;
pub mod simulated;
#[cfg(unix)]
pub mod stdio;
pub mod table;
pub mod trace_file;
pub mod tracker;
pub mod tree;

pub use orders::{Orders, is_batch_file};
pub use report::{Ancestor, Exit, Report, StopCause};

/// How long the guardian goes on killing after the grace before it reports survivors.
pub const KILL_PATIENCE: std::time::Duration = std::time::Duration::from_secs(2);
