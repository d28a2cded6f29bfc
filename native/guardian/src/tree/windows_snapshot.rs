//! Finds a process that cannot be opened, in the list of all that Windows runs. This is slow, but needs no rights.

use std::io;

use windows_sys::Wdk::System::SystemInformation::{NtQuerySystemInformation, SystemProcessInformation};
use windows_sys::Win32::Foundation::STATUS_INFO_LENGTH_MISMATCH;
use windows_sys::Win32::System::WindowsProgramming::SYSTEM_PROCESS_INFORMATION;

use super::windows_process::identity;
use crate::table::Process;

pub fn find(pid: u32) -> io::Result<Option<Process>> {
    let snapshot = take()?;
    let mut entry = snapshot.as_ptr().cast::<SYSTEM_PROCESS_INFORMATION>();
    loop {
        // SAFETY: Windows has filled the buffer with entries, each of which gives the offset of the next. Wine
        // does not align them.
        let fields = unsafe { entry.read_unaligned() };
        if fields.UniqueProcessId as u32 == pid {
            return Ok((fields.NumberOfThreads > 0).then(|| describe(pid, &fields)));
        }
        match fields.NextEntryOffset {
            0 => return Ok(None),
            offset => entry = entry.wrapping_byte_add(offset as usize),
        }
    }
}

/// The header calls the creation time and the parent's id reserved, but they have been in these places since NT 4.
fn describe(pid: u32, fields: &SYSTEM_PROCESS_INFORMATION) -> Process {
    let name = match usize::from(fields.ImageName.Length) / 2 {
        0 => &[],
        // SAFETY: the name lies in the same buffer as the entry, and has this length.
        length => unsafe { std::slice::from_raw_parts(fields.ImageName.Buffer, length) },
    };
    Process {
        identity: identity(pid, u64::from_le_bytes(fields.Reserved1.as_chunks().0[3])),
        parent: fields.Reserved2 as u32,
        session: 0,
        group: 0,
        is_foreground: false,
        name: String::from_utf16_lossy(name),
        lineage: None,
    }
}

fn take() -> io::Result<Vec<u64>> {
    let mut status = 0;
    for megabytes in [1, 4, 16, 64] {
        let mut buffer = vec![0u64; megabytes << 17];
        let (target, size) = (buffer.as_mut_ptr().cast(), size_of_val(&buffer[..]) as u32);
        // SAFETY: `target` is writable for `size` bytes, and the last argument for one number.
        status = unsafe { NtQuerySystemInformation(SystemProcessInformation, target, size, &mut 0) };
        match status {
            0.. => return Ok(buffer),
            STATUS_INFO_LENGTH_MISMATCH => {}
            _ => break,
        }
    }
    Err(io::Error::other(format!("the processes cannot be listed (status {status:#x})")))
}

#[test]
fn it_says_what_a_handle_says() {
    let own = find(std::process::id()).unwrap();
    assert!(own.is_some());
    assert_eq!(own, super::windows_process::find(std::process::id()).unwrap());
}
