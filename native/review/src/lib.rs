//! Automatic answers to approvals. Whatever is in doubt goes to the user, or is denied.

mod breaker;
mod plain;
mod prefix;
mod program;
mod prompt;
mod reading;
mod rules;
mod shell;
mod verdict;
mod windows;

pub use breaker::Breaker;
pub use prompt::{Entry, review_prompt, system_prompt};
pub use rules::{Action, Outcome, Rules, Ruling};
pub use verdict::Verdict;

/// Seeded, so that a failure repeats. `PROPTEST_CASES` makes a run longer.
#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config { rng_seed: RngSeed::Fixed(177), failure_persistence: None, ..Config::default() }
}
