//! Embeds the Codex App Server. There is no Node in this crate.
//!
//! An app holds a [`Host`], submits named calls with JSON arguments, and takes batches of JSON events when the host
//! rings. Inside:
//!
//! - `wire`, `permissions`, `approvals`, `threads` and `state` hold the rules and do no I/O. Messages go in; lines to
//!   write, events for the app and chores come out.
//! - `operations` are the steps of each call, such as "unsubscribe, then resume", written as `async` functions.
//! - `launch` finds the program, and `process` owns it.

mod approvals;
mod arguments;
mod clock;
mod connection;
mod error;
mod event;
mod host;
mod launch;
mod operations;
mod options;
mod outbox;
pub mod owners;
mod permissions;
mod process;
mod runtime;
mod state;
mod threads;
pub mod tools;
mod trace;
mod version;
mod wire;

pub use arguments::parse as parse_arguments;
pub use error::{Code, Error};
pub use host::Host;

/// Seeded, so that a failure repeats. `PROPTEST_CASES` makes a run longer.
#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config { rng_seed: RngSeed::Fixed(177), failure_persistence: None, ..Config::default() }
}
