//! One thread runs every host in the process, whichever JavaScript thread made it.

use std::io;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::runtime::{Builder, Handle};

use super::{Code, Error, Result};

/// A failure is not remembered, because a shortage of descriptors or threads passes.
pub fn handle() -> Result<Handle> {
    static RUNTIME: Mutex<Option<Handle>> = Mutex::new(None);
    let mut running = RUNTIME.lock();
    let handle = running.take().map_or_else(start, Ok).map_err(|error| {
        let message = format!("codex-host could not start its thread: {error}. Check the ulimits, and try again.");
        Error::new(Code::LaunchFailed, message)
    })?;
    Ok(running.insert(handle).clone())
}

fn start() -> io::Result<Handle> {
    #[cfg(windows)]
    pin_library();
    let runtime = Builder::new_current_thread()
        .enable_all()
        .thread_name("codex-host-files")
        .max_blocking_threads(4)
        .thread_keep_alive(Duration::from_millis(100))
        .build()?;
    let handle = runtime.handle().clone();
    std::thread::Builder::new()
        .name("codex-host".into())
        .spawn(move || runtime.block_on(std::future::pending::<()>()))?;
    Ok(handle)
}

/// Node unloads an addon with the last worker that used it, and the thread would then run code that is gone. On Linux
/// the linker pins it, and macOS never unloads a library with thread-local variables.
#[cfg(windows)]
fn pin_library() {
    use windows_sys::Win32::System::LibraryLoader::{
        GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS, GET_MODULE_HANDLE_EX_FLAG_PIN, GetModuleHandleExW,
    };
    let (flags, mut module) =
        (GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN, std::ptr::null_mut());
    // SAFETY: with that flag the second argument is only an address inside the library, and `module` is writable.
    unsafe { GetModuleHandleExW(flags, pin_library as *const u16, &mut module) };
}
