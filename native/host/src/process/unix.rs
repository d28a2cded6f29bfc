//! Starts the guardian with `posix_spawn`. A fork would copy the app's page tables and stall it.

use std::io;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::process::{Child, Command, Stdio};

use tokio::net::unix::{OwnedReadHalf, OwnedWriteHalf};

use super::Output;

pub struct Guardian {
    pub child: Child,
    pub reports: OwnedReadHalf,
    /// Dropping it starts the stop ladder.
    pub lifeline: OwnedWriteHalf,
}

/// Our ends of the program's standard streams.
pub struct Pipes {
    pub input: tokio::net::UnixStream,
    pub output: tokio::net::UnixStream,
    pub errors: tokio::net::UnixStream,
    /// The program's ends, to be dropped once the guardian has spoken. macOS may discard a socket that is only in transit.
    pub far: [UnixStream; 3],
}

impl Guardian {
    pub const HAS_TWIN: bool = cfg!(target_os = "linux");

    pub async fn spawn(command: Command) -> io::Result<(Self, Pipes)> {
        let [(input, far_input), (output, far_output), (errors, far_errors)] = [pair()?, pair()?, pair()?];
        let far = [far_input, far_output, far_errors];
        let guardian = Self::spawn_on(command, far.each_ref().map(AsFd::as_fd))?;
        Ok((guardian, Pipes { input, output, errors, far }))
    }

    pub async fn spawn_on_own_streams(command: Command, to: &Output) -> io::Result<Self> {
        let (input, output, errors) = (io::stdin(), io::stdout(), io::stderr());
        let errors = to.errors.as_ref().map_or(errors.as_fd(), AsFd::as_fd);
        let output = if to.follows_errors { errors } else { output.as_fd() };
        Self::spawn_on(command, [input.as_fd(), output, errors])
    }

    fn spawn_on(mut command: Command, streams: [BorrowedFd<'_>; 3]) -> io::Result<Self> {
        let (lifeline, far_lifeline) = pair()?;
        codex_guardian::stdio::send(&lifeline, streams)?;
        let child = command.stdin(OwnedFd::from(far_lifeline)).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
        let (reports, lifeline) = lifeline.into_split();
        Ok(Self { child, reports, lifeline })
    }
}

/// Our end, and the child's.
fn pair() -> io::Result<(tokio::net::UnixStream, UnixStream)> {
    let (near, far) = UnixStream::pair()?;
    near.set_nonblocking(true)?;
    Ok((tokio::net::UnixStream::from_std(near)?, far))
}

pub fn signal_name(signal: i32) -> String {
    signal_hook::low_level::signal_name(signal).map_or_else(|| format!("SIG{signal}"), String::from)
}
