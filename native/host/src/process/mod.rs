//! The one owner of the server's process tree.

mod pump;
mod report;
mod stderr_tail;
#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;
mod view;

pub use pump::{pump, reap};
pub use report::{ExitReport, Reason, ServerInfo};
pub use stderr_tail::StderrTail;
pub use system::{Guardian, Pipes, signal_name};
pub use view::{ProcessInfo, describe, family_of, send_signal};
