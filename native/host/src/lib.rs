//! Embeds the Codex App Server. There is no Node in this crate.
//!
//! An app holds a [`Host`], submits named calls with JSON arguments, and takes batches of JSON events when the host
//! wakes it. The modules below are layers, lowest first: each uses only those above it in this file, and a test
//! holds them to that. Up to `state` they hold the rules and do not wait.

// Who owns each process of the tree.
mod owners;

// Errors, reports, arguments, time and tracing.
mod base;

// Lines, JSON-RPC and the window of requests.
mod wire;

// Codex's requests, notifications and refusals, as types.
mod codex;

// Writes recordings.
mod recording;

// What a mode means.
mod permissions;

// Prompts and decisions.
mod approvals;

// Turns and items with their deltas folded in, and patches of them.
mod transcript;

// What a thread may do, and what it is doing.
mod threads;

// Conversations as windows see them, and what a page may ask for.
mod bridge;

// What the app is told.
mod events;

// How each message changes all of the above.
mod state;

// Plays a recording back.
mod replay;

// The host's options, and the program that they name.
mod launch;

// The guardian and the process table.
mod process;

// Joins the state to a running server.
mod server;

// The steps of each call, as `async` functions.
mod operations;

// The handle that the app holds.
mod host;

// The `codex-host` command.
pub mod tools;

#[cfg(test)]
mod tests;

pub use base::arguments::parse as parse_arguments;
pub use base::{Code, Error};
pub use events::{Interest, TurnLog};
pub use host::Host;

/// Seeded, so that a failure repeats. `PROPTEST_CASES` makes a run longer.
#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config { rng_seed: RngSeed::Fixed(177), failure_persistence: None, ..Config::default() }
}
