//! Recordings: both directions of the wire, stderr and the lifecycle, as lines of JSON. docs/debugging.md has the format.

mod file;
mod recorder;
mod secret_shapes;
mod secrets;

pub use recorder::{Recorder, Stream};
pub use secrets::{HIDDEN, Secrets};

/// Each host begins its part of a file with a line that has these two.
pub const FORMAT: &str = "codex-host-recording";
pub const VERSION: u64 = 1;
