//! Runs one program and makes sure that its whole process tree ends. See the library for the protocol.

mod ladder;
#[cfg_attr(target_os = "linux", path = "linux/mod.rs")]
#[cfg_attr(target_os = "macos", path = "macos/mod.rs")]
#[cfg_attr(windows, path = "windows/mod.rs")]
mod platform;
mod reporter;
#[cfg(unix)]
mod unix;

use std::process::ExitCode;

use codex_guardian::{Orders, Report};

fn main() -> ExitCode {
    let Some(orders) = Orders::from_args(std::env::args_os().skip(1)) else {
        eprintln!("codex-guardian is started by codex-host and has no use by itself.");
        return ExitCode::from(2);
    };
    if let Err(error) = platform::guard(&orders) {
        platform::send(&orders, Report::Failed { message: error.to_string() });
    }
    ExitCode::SUCCESS
}
