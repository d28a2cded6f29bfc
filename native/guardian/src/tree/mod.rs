//! What a guardian holds, as any process of the same user can see it.

#[cfg(target_os = "linux")]
mod linux;
#[cfg(target_os = "linux")]
pub use linux::{descendants, now, parent_of};
#[cfg(target_os = "linux")]
pub(crate) mod proc_walk;

#[cfg(target_os = "macos")]
mod macos;
#[cfg(target_os = "macos")]
pub use macos::descendants;
#[cfg(any(target_os = "macos", test))]
mod procargs;

#[cfg(windows)]
mod windows;
#[cfg(windows)]
pub use windows::{descendants, identify, job_members, job_name};
#[cfg(windows)]
mod windows_process;
#[cfg(windows)]
mod windows_snapshot;

use crate::table::Process;

/// The process table of the system that this runs on.
#[derive(Debug, Clone, Copy)]
pub struct SystemTable;

/// The present, on the clock of start times: microseconds since 1970.
#[cfg(not(target_os = "linux"))]
pub fn now() -> u64 {
    std::time::UNIX_EPOCH.elapsed().unwrap_or_default().as_micros() as u64
}

/// The descendants of `root` among `all`, parents first.
pub fn below(all: &[Process], root: u32) -> Vec<u32> {
    walk(root, |pid| all.iter().filter(|process| process.parent == pid).map(|child| child.identity.pid).collect())
}

fn walk(root: u32, mut children_of: impl FnMut(u32) -> Vec<u32>) -> Vec<u32> {
    let mut found = vec![root];
    // A process that is reparented during the walk can be met twice.
    let mut seen = std::collections::HashSet::from([root]);
    let mut next = 0;
    while let Some(&pid) = found.get(next) {
        found.extend(children_of(pid).into_iter().filter(|&child| seen.insert(child)));
        next += 1;
    }
    found.split_off(1)
}
