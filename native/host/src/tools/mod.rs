//! The parts of the `codex-host` command and of `codex-host/testing` that need the core. They block, and take and return
//! JSON.

mod guarded_app;
mod trees;

pub use guarded_app::{GuardedApp, find_program};
pub use trees::list_trees;

use crate::base::Result;
use crate::base::arguments::parse;
use crate::recording::Secrets;
use crate::replay::Recording;

/// So that `replay()` fails at once for a file that cannot be played.
pub fn check_replay(settings: &str) -> Result<()> {
    Recording::read(&parse(settings)?).map(drop)
}

/// Hides in `report` what a recording would hide. `known` holds secrets under their names, as an environment does.
pub fn hide_secrets(report: &str, known: &str) -> Result<String> {
    let (mut report, mut secrets): (serde_json::Value, _) = (parse(report)?, Secrets::default());
    secrets.learn_from(&parse(known)?);
    secrets.hide_in(&mut report);
    Ok(report.to_string())
}
