use std::io;
use std::mem::MaybeUninit;
use std::ptr::null_mut;

use libc::c_int;

use super::{SystemTable, procargs};
use crate::table::{Identity, Lineage, Process, ProcessTable, System};

/// `PROC_PIDUNIQIDENTIFIERINFO`. It is in no public header, so nothing depends on its succeeding.
const UNIQUE_IDS: c_int = 17;

#[repr(C)]
struct UniqueIds {
    executable: [u8; 16],
    own: u64,
    parent: u64,
    version: u32,
    /// Zero in older kernels.
    parent_version: u32,
    reserved: [u64; 2],
}

/// `kinfo_proc`, which the libc crate lacks for this system. It begins with the start time.
#[repr(C)]
struct KernelInfo {
    started: libc::timeval,
    rest: [u8; 632],
}

/// By parent alone, so without the orphans that only the guardian knows of.
pub fn descendants(root: u32) -> Vec<u32> {
    super::below(&SystemTable.list(root, &[]).unwrap_or_default(), root)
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
    let (short, full, unique) = unsafe {
        (
            info::<libc::proc_bsdshortinfo>(pid, libc::PROC_PIDT_SHORTBSDINFO)?,
            info::<libc::proc_bsdinfo>(pid, libc::PROC_PIDTBSDINFO),
            info::<UniqueIds>(pid, UNIQUE_IDS),
        )
    };
    // `full` is refused for another user's process. A set-uid program such as `top` or `sudo` is one.
    let started =
        full.map(|full| full.pbi_start_tvsec * 1_000_000 + full.pbi_start_tvusec).or_else(|| start_of(pid))?;
    // SAFETY: this takes no pointer.
    let session = u32::try_from(unsafe { libc::getsid(pid.cast_signed()) }).ok()?;
    let name: Vec<u8> = short.pbsi_comm.iter().map(|byte| byte.cast_unsigned()).take_while(|&byte| byte != 0).collect();
    (short.pbsi_status != libc::SZOMB).then(|| Process {
        identity: Identity { pid, started },
        parent: short.pbsi_ppid,
        session,
        group: short.pbsi_pgid,
        is_foreground: full.is_some_and(|full| full.e_tpgid == full.pbi_pgid),
        name: String::from_utf8_lossy(&name).into_owned(),
        lineage: unique.map(|ids| Lineage {
            id: ids.own,
            parent_id: ids.parent,
            version: ids.version,
            parent_version: Some(ids.parent_version).filter(|&version| version != 0),
        }),
    })
}

/// For any user's process, as `ps` reads it.
fn start_of(pid: u32) -> Option<u64> {
    let mut name = [libc::CTL_KERN, libc::KERN_PROC, libc::KERN_PROC_PID, pid.cast_signed()];
    let mut found = KernelInfo { started: libc::timeval { tv_sec: 0, tv_usec: 0 }, rest: [0; 632] };
    let mut size = size_of::<KernelInfo>();
    // SAFETY: `found` is writable for `size` bytes, and any bytes are valid in it.
    let status = unsafe { libc::sysctl(name.as_mut_ptr(), 4, (&raw mut found).cast(), &mut size, null_mut(), 0) };
    // For a process that is gone, the call succeeds and writes nothing.
    (status == 0 && size > 0).then(|| found.started.tv_sec as u64 * 1_000_000 + found.started.tv_usec as u64)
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
