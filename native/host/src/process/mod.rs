//! The operating system's side of a server: starting it under its guardian, and looking at its processes.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod guardian;
mod system;
mod view;

pub use guardian::{Guardian, signal_name};
pub use system::{Output, RealSystem, System, Transport, reap};
pub use view::{describe, describe_owned, family_of, programs_of, send_signal};
