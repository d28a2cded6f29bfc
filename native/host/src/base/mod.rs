//! What every layer needs: errors, reports, arguments, time, the runtime's thread and tracing.

pub mod arguments;
pub mod clock;
mod error;
mod report;
pub mod runtime;
pub mod trace;

pub use error::{Code, Error, Result, RpcError};
pub use report::{ExitReport, ProcessInfo, Reason, ServerInfo};

/// The app's own number for a call or a thread. Zero is the host itself.
pub type Key = u64;
