//! Opens a recording's file. Any number of hosts and processes may append to the same one.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Read};
use std::path::Path;

use codex_guardian::trace_file::{MAX_RECORDING_BYTES, finish_line};

use super::FORMAT;

/// What is in the file stays, since it may be the crash that the user has just relaunched the app after.
pub fn open(path: &Path) -> io::Result<File> {
    match fs::metadata(path) {
        Ok(found) if !found.is_file() => return Err(io::Error::other("it is no file")),
        Ok(found) if found.len() > 0 => {
            check_is_recording(path)?;
            if found.len() > MAX_RECORDING_BYTES / 2 {
                fs::rename(path, path.with_added_extension("1"))?;
            }
        }
        _ => {}
    }
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let mut file = options.create(true).read(true).append(true).open(path)?;
    keep_to_owner(path)?;
    finish_line(&mut file)?;
    Ok(file)
}

fn check_is_recording(path: &Path) -> io::Result<()> {
    let mut start = Vec::new();
    File::open(path)?.take(64).read_to_end(&mut start)?;
    memchr::memmem::find(&start, FORMAT.as_bytes()).map(drop).ok_or_else(|| io::Error::other("it holds something else"))
}

#[cfg(unix)]
fn keep_to_owner(path: &Path) -> io::Result<()> {
    fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(0o600))
}

/// The file would otherwise have the access list of its folder.
#[cfg(windows)]
fn keep_to_owner(path: &Path) -> io::Result<()> {
    use std::os::windows::ffi::OsStrExt;
    use std::ptr::null_mut;

    use windows_sys::Win32::Foundation::LocalFree;
    use windows_sys::Win32::Security::Authorization::{
        ConvertStringSecurityDescriptorToSecurityDescriptorW, SDDL_REVISION_1,
    };
    use windows_sys::Win32::Security::{
        DACL_SECURITY_INFORMATION, PROTECTED_DACL_SECURITY_INFORMATION, SetFileSecurityW,
    };

    let all_for_owner = windows_sys::w!("D:P(A;;FA;;;OW)");
    let path: Vec<u16> = path.as_os_str().encode_wide().chain([0]).collect();
    let mut descriptor = null_mut();
    // SAFETY: both strings end in NUL, and the descriptor is used only between its making and its freeing.
    unsafe {
        if ConvertStringSecurityDescriptorToSecurityDescriptorW(
            all_for_owner,
            SDDL_REVISION_1,
            &mut descriptor,
            null_mut(),
        ) == 0
        {
            return Err(io::Error::last_os_error());
        }
        let parts = DACL_SECURITY_INFORMATION | PROTECTED_DACL_SECURITY_INFORMATION;
        let outcome = match SetFileSecurityW(path.as_ptr(), parts, descriptor) {
            0 => Err(io::Error::last_os_error()),
            _ => Ok(()),
        };
        LocalFree(descriptor);
        outcome
    }
}
