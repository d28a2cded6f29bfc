use std::os::windows::io::{AsHandle, AsRawHandle, BorrowedHandle, FromRawHandle, OwnedHandle};
use std::ptr::null_mut;

use windows_sys::Win32::System::JobObjects::{JobObjectBasicProcessIdList, OpenJobObjectW, QueryInformationJobObject};

const JOB_OBJECT_QUERY: u32 = 4;
const MAX_LISTED: usize = 4096;

/// The Job has a name so that `inspect()` and `codex-host ps` can list its orphans too.
pub fn job_name(guardian: u32) -> Vec<u16> {
    format!("Local\\codex-guardian-{guardian}\0").encode_utf16().collect()
}

/// The members of that guardian's Job. The handle that this opens is closed at once, as it would keep the Job alive.
pub fn descendants(guardian: u32) -> Vec<u32> {
    // SAFETY: the name ends in NUL.
    let job = unsafe { OpenJobObjectW(JOB_OBJECT_QUERY, 0, job_name(guardian).as_ptr()) };
    if job.is_null() {
        return Vec::new();
    }
    // SAFETY: the handle is valid, and has no other owner.
    let job = unsafe { OwnedHandle::from_raw_handle(job) };
    job_members(job.as_handle())
}

pub fn job_members(job: BorrowedHandle<'_>) -> Vec<u32> {
    /// `JOBOBJECT_BASIC_PROCESS_ID_LIST`, with room.
    #[repr(C)]
    struct List {
        assigned: u32,
        listed: u32,
        pids: [usize; MAX_LISTED],
    }
    let mut list = List { assigned: 0, listed: 0, pids: [0; MAX_LISTED] };
    let (target, size) = ((&raw mut list).cast(), size_of::<List>() as u32);
    // SAFETY: `target` is writable for `size` bytes. A failure leaves the list empty or partly filled.
    unsafe { QueryInformationJobObject(job.as_raw_handle(), JobObjectBasicProcessIdList, target, size, null_mut()) };
    list.pids.iter().take(list.listed as usize).map(|&pid| pid as u32).collect()
}
