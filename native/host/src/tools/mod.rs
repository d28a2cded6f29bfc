//! The parts of the `codex-host` command and of `codex-host/testing` that need the core. They block, and take and return
//! JSON.

mod guarded_app;
mod trees;

pub use guarded_app::{GuardedApp, find_program};
pub use trees::list_trees;

use crate::base::Result;
use crate::base::arguments::parse;
use crate::replay::Recording;

/// So that `replay()` fails at once for a file that cannot be played.
pub fn check_replay(settings: &str) -> Result<()> {
    Recording::read(&parse(settings)?).map(drop)
}
