use std::io;
use std::mem::MaybeUninit;
use std::ptr::null_mut;

use libc::c_int;

use super::{SystemTable, procargs};
use crate::table::{Identity, Process, ProcessTable, System};

/// `PROC_PIDUNIQIDENTIFIERINFO`. It is in no public header, so nothing depends on its succeeding.
const UNIQUE_IDS: c_int = 17;

#[repr(C)]
struct UniqueIds {
    executable: [u8; 16],
    own: u64,
    parent: u64,
    rest: [u64; 3],
}

/// By parent alone, so without the orphans that only the guardian knows of.
pub fn descendants(root: u32) -> Vec<u32> {
    let all = SystemTable.list(root, &[]).unwrap_or_default();
    super::walk(root, |pid| {
        all.iter().filter(|process| process.parent == pid).map(|process| process.identity.pid).collect()
    })
}

impl ProcessTable for SystemTable {
    fn system(&self) -> System {
        System::MacOs
    }

    fn now(&self) -> u64 {
        super::now()
    }

    fn list(&self, _: u32, _: &[Process]) -> io::Result<Vec<Process>> {
        // SAFETY: with no buffer, this only counts.
        let count = unsafe { libc::proc_listallpids(null_mut(), 0) };
        let mut pids: Vec<c_int> = vec![0; count.max(0) as usize + 256];
        // SAFETY: the buffer is writable for the size given.
        let count = unsafe { libc::proc_listallpids(pids.as_mut_ptr().cast(), size_of_val(&pids[..]) as c_int) };
        if count <= 0 {
            return Err(io::Error::last_os_error());
        }
        Ok(pids.iter().take(count as usize).filter_map(|&pid| find(pid.cast_unsigned())).collect())
    }

    fn environment(&self, pid: u32) -> Vec<u8> {
        let mut name = [libc::CTL_KERN, libc::KERN_PROCARGS2, pid.cast_signed()];
        // The arguments and the environment together cannot be larger.
        let mut bytes = vec![0u8; 1 << 20];
        let mut size = bytes.len();
        // SAFETY: the buffer is writable for `size` bytes.
        let status = unsafe { libc::sysctl(name.as_mut_ptr(), 3, bytes.as_mut_ptr().cast(), &mut size, null_mut(), 0) };
        bytes.truncate(if status == 0 { size } else { 0 });
        procargs::environment(&bytes).unwrap_or_default()
    }

    fn signal(&self, process: Identity, signal: i32) {
        if find(process.pid).is_some_and(|found| found.identity == process) {
            // SAFETY: this takes no pointer.
            unsafe { libc::kill(process.pid.cast_signed(), signal) };
        }
    }
}

fn find(pid: u32) -> Option<Process> {
    // SAFETY: each flavour fills the plain struct that is named with it.
    let (basic, unique) =
        unsafe { (info::<libc::proc_bsdinfo>(pid, libc::PROC_PIDTBSDINFO)?, info::<UniqueIds>(pid, UNIQUE_IDS)) };
    // SAFETY: this takes no pointer.
    let session = u32::try_from(unsafe { libc::getsid(pid.cast_signed()) }).ok()?;
    let name: Vec<u8> = basic.pbi_comm.iter().map(|byte| byte.cast_unsigned()).take_while(|&byte| byte != 0).collect();
    (basic.pbi_status != libc::SZOMB).then(|| Process {
        identity: Identity { pid, started: basic.pbi_start_tvsec * 1_000_000 + basic.pbi_start_tvusec },
        parent: basic.pbi_ppid,
        session,
        group: basic.pbi_pgid,
        is_foreground: basic.e_tpgid == basic.pbi_pgid,
        name: String::from_utf8_lossy(&name).into_owned(),
        unique_id: unique.as_ref().map(|ids| ids.own),
        parent_unique_id: unique.map(|ids| ids.parent),
    })
}

/// # Safety
/// `T` has to be the plain struct that `flavour` fills.
unsafe fn info<T>(pid: u32, flavour: c_int) -> Option<T> {
    let (mut value, size) = (MaybeUninit::<T>::zeroed(), size_of::<T>() as c_int);
    // SAFETY: `value` is writable for `size` bytes, and is read only if all of them were written.
    unsafe {
        (libc::proc_pidinfo(pid.cast_signed(), flavour, 0, value.as_mut_ptr().cast(), size) == size)
            .then(|| value.assume_init())
    }
}
