use std::collections::HashSet;
use std::io;
use std::os::windows::io::{AsHandle, AsRawHandle, BorrowedHandle, FromRawHandle, OwnedHandle};
use std::ptr::null_mut;

use windows_sys::Win32::System::JobObjects::{JobObjectBasicProcessIdList, OpenJobObjectW, QueryInformationJobObject};

use super::{SystemTable, windows_process};
use crate::table::{Identity, Process, ProcessTable, System};

const JOB_OBJECT_QUERY: u32 = 4;
const MAX_LISTED: usize = 4096;
/// A Job that has had new members this many times in a row fails the look.
const MAX_READS: usize = 200;

/// The Job has a name so that `inspect()` and `codex-host ps` can list its orphans too. A process id alone would
/// not do: a Job can outlast its guardian, whose id may then pass to another.
pub fn job_name(guardian: Identity) -> Vec<u16> {
    format!("Local\\codex-guardian-{}-{}\0", guardian.pid, guardian.started).encode_utf16().collect()
}

/// It fails if no such process is running.
pub fn identify(pid: u32) -> io::Result<Identity> {
    Ok(windows_process::find(pid)?.ok_or(io::ErrorKind::NotFound)?.identity)
}

/// The members of that guardian's Job.
pub fn descendants(guardian: u32) -> Vec<u32> {
    open_job(guardian).map(|job| job_members(job.as_handle())).unwrap_or_default()
}

/// As many as could be listed.
pub fn job_members(job: BorrowedHandle<'_>) -> Vec<u32> {
    query_members(job).0
}

impl ProcessTable for SystemTable {
    fn system(&self) -> System {
        System::Windows
    }

    fn now(&self) -> u64 {
        super::now()
    }

    fn list(&self, guardian: u32, _: &[Process]) -> io::Result<Vec<Process>> {
        let job = open_job(guardian)?;
        let (mut found, mut seen) = (Vec::from_iter(windows_process::find(guardian)?), HashSet::from([guardian]));
        for _ in 0..MAX_READS {
            let (members, outcome) = query_members(job.as_handle());
            outcome?;
            let mut has_lost_one = false;
            for pid in members.into_iter().filter(|&pid| seen.insert(pid)) {
                let member = windows_process::find_in(job.as_handle(), pid)?;
                has_lost_one |= member.is_none();
                found.extend(member);
            }
            // A member that ended before it was read may have left a child that is not on the list.
            if !has_lost_one {
                return Ok(found);
            }
        }
        Err(io::Error::new(io::ErrorKind::Interrupted, "processes start and end faster than they can be listed"))
    }

    fn environment(&self, pid: u32) -> Vec<u8> {
        windows_process::environment(pid).unwrap_or_default()
    }

    fn signal(&self, process: Identity, _: i32) {
        windows_process::terminate(process);
    }
}

/// The handle has to be closed soon, as it keeps the Job alive.
fn open_job(guardian: u32) -> io::Result<OwnedHandle> {
    let name = job_name(identify(guardian)?);
    // SAFETY: the name ends in NUL.
    let job = unsafe { OpenJobObjectW(JOB_OBJECT_QUERY, 0, name.as_ptr()) };
    if job.is_null() {
        return Err(io::Error::last_os_error());
    }
    // SAFETY: the handle is valid, and has no other owner.
    Ok(unsafe { OwnedHandle::from_raw_handle(job) })
}

/// A failure leaves the list empty or partly filled.
fn query_members(job: BorrowedHandle<'_>) -> (Vec<u32>, io::Result<()>) {
    /// `JOBOBJECT_BASIC_PROCESS_ID_LIST`, with room.
    #[repr(C)]
    struct List {
        assigned: u32,
        listed: u32,
        pids: [usize; MAX_LISTED],
    }
    let mut list = List { assigned: 0, listed: 0, pids: [0; MAX_LISTED] };
    let (target, size) = ((&raw mut list).cast(), size_of::<List>() as u32);
    // SAFETY: `target` is writable for `size` bytes.
    let status = unsafe {
        QueryInformationJobObject(job.as_raw_handle(), JobObjectBasicProcessIdList, target, size, null_mut())
    };
    let outcome = if status == 0 { Err(io::Error::last_os_error()) } else { Ok(()) };
    (list.pids.iter().take(list.listed as usize).map(|&pid| pid as u32).collect(), outcome)
}
