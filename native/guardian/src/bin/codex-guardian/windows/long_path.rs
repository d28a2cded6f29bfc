//! `CreateProcess` takes a path of 260 characters or more only with `\\?\` before it.

use std::ffi::{OsStr, OsString};
use std::io;
use std::os::windows::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};

use windows_sys::Win32::Foundation::MAX_PATH;
use windows_sys::Win32::Storage::FileSystem::GetShortPathNameW;

/// A shorter path stays as it is, since not every program copes with that form.
pub fn program_path(program: &OsStr) -> io::Result<OsString> {
    Ok(with_prefix(program)?.map_or_else(|| program.into(), |long| in_short_folder(&long).unwrap_or(long).into()))
}

fn with_prefix(program: &OsStr) -> io::Result<Option<PathBuf>> {
    let absolute = std::path::absolute(program)?;
    let long = absolute.to_str().filter(|path| path.encode_utf16().count() >= MAX_PATH as usize);
    Ok(long.map(|path| match path.strip_prefix(r"\\") {
        None => format!(r"\\?\{path}").into(),
        Some(rest) if rest.starts_with(['?', '.']) => path.into(),
        Some(share) => format!(r"\\?\UNC\{share}").into(),
    }))
}

/// Where the volume has 8.3 names, they bring the helpers beside the program within the limit too.
fn in_short_folder(program: &Path) -> Option<PathBuf> {
    let folder: Vec<u16> = program.parent()?.as_os_str().encode_wide().chain([0]).collect();
    let mut short = vec![0; folder.len()];
    // SAFETY: `folder` ends in NUL, and `short` is writable for the length given.
    let length = unsafe { GetShortPathNameW(folder.as_ptr(), short.as_mut_ptr(), short.len() as u32) };
    let short = OsString::from_wide(short.get(..length as usize).filter(|short| !short.is_empty())?);
    Some(Path::new(&short).join(program.file_name()?))
}

#[test]
fn only_a_long_path_gets_the_prefix() -> io::Result<()> {
    let name = "n".repeat(255);
    for (start, expected) in
        [("C:/app", r"\\?\C:\app"), (r"\\host\share", r"\\?\UNC\host\share"), (r"\\?\C:\app", r"\\?\C:\app")]
    {
        assert_eq!(with_prefix(format!(r"{start}\{name}").as_ref())?, Some(format!(r"{expected}\{name}").into()));
        assert_eq!(with_prefix(start.as_ref())?, None);
    }
    Ok(())
}
