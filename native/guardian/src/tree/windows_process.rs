//! One process on Windows. While a handle to it is open, its id cannot pass to another.

use std::io;
use std::os::windows::io::{AsRawHandle, BorrowedHandle, FromRawHandle, OwnedHandle};
use std::ptr::null_mut;

use windows_sys::Wdk::System::Threading::{NtQueryInformationProcess, ProcessBasicInformation};
use windows_sys::Win32::Foundation::{ERROR_INVALID_PARAMETER, FILETIME, WAIT_OBJECT_0};
use windows_sys::Win32::System::Diagnostics::Debug::ReadProcessMemory;
use windows_sys::Win32::System::JobObjects::IsProcessInJob;
use windows_sys::Win32::System::Threading::{
    GetProcessTimes, OpenProcess, PEB, PROCESS_BASIC_INFORMATION, PROCESS_QUERY_LIMITED_INFORMATION,
    PROCESS_SYNCHRONIZE, PROCESS_TERMINATE, PROCESS_VM_READ, QueryFullProcessImageNameW, RTL_USER_PROCESS_PARAMETERS,
    TerminateProcess, WaitForSingleObject,
};

use crate::table::{Identity, Process};

const MICROSECONDS_FROM_1601_TO_1970: u64 = 11_644_473_600_000_000;
const PAGE: usize = 4096;
const MAX_ENVIRONMENT_BYTES: usize = 1 << 20;

pub fn find(pid: u32) -> io::Result<Option<Process>> {
    describe_if(pid, |_| Ok(true))
}

/// The id may have passed to a stranger since the Job listed it.
pub fn find_in(job: BorrowedHandle<'_>, pid: u32) -> io::Result<Option<Process>> {
    describe_if(pid, |handle| {
        let mut is_member = 0;
        // SAFETY: both handles are open, and `is_member` is writable.
        check(unsafe { IsProcessInJob(handle.raw.as_raw_handle(), job.as_raw_handle(), &mut is_member) })?;
        Ok(is_member != 0)
    })
}

fn describe_if(pid: u32, test: impl Fn(&Handle) -> io::Result<bool>) -> io::Result<Option<Process>> {
    let by_handle = || match Handle::open(pid, 0)? {
        Some(handle) if test(&handle)? => handle.describe().map(Some),
        _ => Ok(None),
    };
    // Access is denied to another user's process, such as the Windows sandbox runs, and to one that is just ending.
    by_handle().or_else(|_| super::windows_snapshot::find(pid))
}

pub fn terminate(process: Identity) {
    if let Ok(Some(handle)) = Handle::open(process.pid, PROCESS_TERMINATE)
        && handle.identity().is_ok_and(|identity| identity == process)
    {
        // SAFETY: the handle is open.
        unsafe { TerminateProcess(handle.raw.as_raw_handle(), 1) };
    }
}

/// Windows has no call for this, so it is read from the process's memory.
pub fn environment(pid: u32) -> Option<Vec<u8>> {
    let handle = Handle::open(pid, PROCESS_VM_READ).ok()??;
    let block = handle.basics().ok()?.PebBaseAddress as usize;
    let parameters = handle.read_pointer(block + std::mem::offset_of!(PEB, ProcessParameters))?;
    // The pointer follows the last documented field.
    let mut address = handle.read_pointer(parameters + size_of::<RTL_USER_PROCESS_PARAMETERS>())?;
    let mut units: Vec<u16> = Vec::new();
    while units.len() * 2 < MAX_ENVIRONMENT_BYTES {
        // A read fails as a whole if it reaches a page that is not mapped.
        let bytes = handle.read(address, PAGE - address % PAGE)?;
        address += bytes.len();
        let searched = units.len().saturating_sub(1);
        units.extend(bytes.as_chunks().0.iter().map(|&pair| u16::from_le_bytes(pair)));
        if let Some(end) = units[searched..].windows(2).position(|pair| pair == [0, 0]) {
            return Some(String::from_utf16_lossy(&units[..searched + end]).into_bytes());
        }
    }
    None
}

/// Windows counts tenths of a microsecond since 1601.
pub fn identity(pid: u32, created: u64) -> Identity {
    Identity { pid, started: (created / 10).saturating_sub(MICROSECONDS_FROM_1601_TO_1970) }
}

struct Handle {
    pid: u32,
    raw: OwnedHandle,
}

impl Handle {
    /// `None` if the process has ended.
    fn open(pid: u32, rights: u32) -> io::Result<Option<Self>> {
        // SAFETY: this takes no pointer.
        let raw = unsafe { OpenProcess(rights | PROCESS_QUERY_LIMITED_INFORMATION | PROCESS_SYNCHRONIZE, 0, pid) };
        if raw.is_null() {
            let error = io::Error::last_os_error();
            let is_gone = error.raw_os_error() == Some(ERROR_INVALID_PARAMETER.cast_signed());
            return if is_gone { Ok(None) } else { Err(error) };
        }
        // SAFETY: the handle is valid, and has no other owner.
        let handle = Self { pid, raw: unsafe { OwnedHandle::from_raw_handle(raw) } };
        // SAFETY: the handle is open.
        Ok((unsafe { WaitForSingleObject(raw, 0) } != WAIT_OBJECT_0).then_some(handle))
    }

    fn describe(&self) -> io::Result<Process> {
        Ok(Process {
            identity: self.identity()?,
            parent: self.basics()?.InheritedFromUniqueProcessId as u32,
            session: 0,
            group: 0,
            is_foreground: false,
            name: self.name().unwrap_or_default(),
            lineage: None,
        })
    }

    fn identity(&self) -> io::Result<Identity> {
        let [mut created, mut exited, mut kernel, mut user] = [FILETIME::default(); 4];
        // SAFETY: the handle is open, and all four times are writable.
        check(unsafe { GetProcessTimes(self.raw.as_raw_handle(), &mut created, &mut exited, &mut kernel, &mut user) })?;
        Ok(identity(self.pid, u64::from(created.dwHighDateTime) << 32 | u64::from(created.dwLowDateTime)))
    }

    fn basics(&self) -> io::Result<PROCESS_BASIC_INFORMATION> {
        let mut basics = PROCESS_BASIC_INFORMATION::default();
        let (target, size) = ((&raw mut basics).cast(), size_of_val(&basics) as u32);
        // SAFETY: the handle is open, and `target` is writable for `size` bytes.
        match unsafe {
            NtQueryInformationProcess(self.raw.as_raw_handle(), ProcessBasicInformation, target, size, null_mut())
        } {
            0.. => Ok(basics),
            status => Err(io::Error::other(format!("process {} cannot be read (status {status:#x})", self.pid))),
        }
    }

    fn name(&self) -> Option<String> {
        let mut path = [0; 1024];
        let mut length = path.len() as u32;
        // SAFETY: the handle is open, and `path` is writable for `length` units.
        check(unsafe { QueryFullProcessImageNameW(self.raw.as_raw_handle(), 0, path.as_mut_ptr(), &mut length) })
            .ok()?;
        Some(String::from_utf16_lossy(&path[..length as usize]).rsplit('\\').next()?.to_owned())
    }

    fn read_pointer(&self, address: usize) -> Option<usize> {
        Some(usize::from_le_bytes(self.read(address, size_of::<usize>())?.try_into().ok()?))
    }

    fn read(&self, address: usize, length: usize) -> Option<Vec<u8>> {
        let mut bytes = vec![0u8; length];
        // SAFETY: `bytes` is writable for `length`. The address is the other process's, and Windows checks it.
        let status = unsafe {
            ReadProcessMemory(self.raw.as_raw_handle(), address as _, bytes.as_mut_ptr().cast(), length, null_mut())
        };
        (status != 0).then_some(bytes)
    }
}

fn check(status: i32) -> io::Result<()> {
    if status == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}
