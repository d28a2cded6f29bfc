//! Starts the guardian, and duplicates the program's streams into it. They are never inheritable here, where another
//! thread's `CreateProcess` could take them along.

use std::fs::{File, OpenOptions};
use std::hash::{BuildHasher, RandomState};
use std::io::{self, IsTerminal, Write};
use std::os::windows::io::{AsHandle, AsRawHandle, BorrowedHandle};
use std::os::windows::process::CommandExt;
use std::process::{Child, ChildStdin, Command, Stdio};

use tokio::net::windows::named_pipe::{NamedPipeServer, ServerOptions};
use windows_sys::Win32::Foundation::{DUPLICATE_SAME_ACCESS, DuplicateHandle};
use windows_sys::Win32::System::Threading::{CREATE_NEW_PROCESS_GROUP, DETACHED_PROCESS, GetCurrentProcess};

use super::Output;

pub struct Guardian {
    pub child: Child,
    pub reports: NamedPipeServer,
    /// Dropping it starts the stop ladder.
    pub lifeline: ChildStdin,
}

/// Our ends of the program's standard streams.
pub struct Pipes {
    pub input: NamedPipeServer,
    pub output: NamedPipeServer,
    pub errors: NamedPipeServer,
    /// The program's ends, to be dropped once the guardian has spoken.
    pub far: [File; 3],
}

impl Guardian {
    pub const HAS_TWIN: bool = false;

    pub async fn spawn(command: Command) -> io::Result<(Self, Pipes)> {
        let [(input, far_input), (output, far_output), (errors, far_errors)] =
            [pair().await?, pair().await?, pair().await?];
        let far = [far_input, far_output, far_errors];
        let guardian = Self::spawn_on(command, far.each_ref().map(AsHandle::as_handle)).await?;
        Ok((guardian, Pipes { input, output, errors, far }))
    }

    pub async fn spawn_on_own_streams(command: Command, to: &Output) -> io::Result<Self> {
        let (input, output, errors) = (io::stdin(), io::stdout(), io::stderr());
        let errors = to.errors.as_ref().map_or(errors.as_handle(), AsHandle::as_handle);
        let output = if to.follows_errors { errors } else { output.as_handle() };
        Self::spawn_on(command, [input.as_handle(), output, errors]).await
    }

    async fn spawn_on(mut command: Command, streams: [BorrowedHandle<'_>; 3]) -> io::Result<Self> {
        let (reports, far_reports) = pair().await?;
        // Without a console, so that closing the app's does not end the guardian before its time. But a program that is
        // to use our console has to inherit it.
        let console = if streams.iter().any(IsTerminal::is_terminal) { 0 } else { DETACHED_PROCESS };
        command.creation_flags(console | CREATE_NEW_PROCESS_GROUP);
        let mut child = command.stdin(Stdio::piped()).stdout(far_reports).stderr(Stdio::null()).spawn()?;
        let mut lifeline = child.stdin.take().ok_or(io::ErrorKind::BrokenPipe)?;
        let values = streams.into_iter().map(|stream| give(&child, stream)).collect::<io::Result<Vec<_>>>()?;
        lifeline.write_all(format!("{values:?}\n").as_bytes())?;
        Ok(Self { child, reports, lifeline })
    }
}

/// Returns the handle's value in the child, where it is inheritable.
fn give(child: &Child, stream: BorrowedHandle<'_>) -> io::Result<usize> {
    let (stream, mut theirs) = (stream.as_raw_handle(), std::ptr::null_mut());
    // SAFETY: all three handles are open, and `theirs` is writable.
    match unsafe {
        DuplicateHandle(GetCurrentProcess(), stream, child.as_raw_handle(), &mut theirs, 0, 1, DUPLICATE_SAME_ACCESS)
    } {
        0 => Err(io::Error::last_os_error()),
        _ => Ok(theirs.addr()),
    }
}

/// Only a named pipe can be read without blocking. It has one instance, which we take, so nobody else can connect.
async fn pair() -> io::Result<(NamedPipeServer, File)> {
    let name = format!(r"\\.\pipe\codex-host-{}-{:016x}", std::process::id(), RandomState::new().hash_one(()));
    let near = ServerOptions::new().first_pipe_instance(true).max_instances(1).create(&name)?;
    let far = OpenOptions::new().read(true).write(true).open(&name)?;
    near.connect().await?;
    Ok((near, far))
}

pub fn signal_name(signal: i32) -> String {
    format!("SIG{signal}")
}
