//! The parts of the `codex-host` command that need the operating system. They block, and take and return JSON.

mod leaks;
mod trees;

pub use leaks::find_leaks;
pub use trees::list_trees;
