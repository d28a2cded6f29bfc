//! Processes as people want to see them.

use serde::Serialize;
use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, Signal, System, UpdateKind};

#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ProcessInfo {
    pub pid: u32,
    pub parent_pid: u32,
    pub name: String,
    pub command: Vec<String>,
    pub memory_bytes: u64,
    pub age_seconds: u64,
}

/// A process and its descendants, parents first.
pub fn family_of(root: u32) -> Vec<u32> {
    [root].into_iter().chain(codex_guardian::tree::descendants(root)).collect()
}

/// Those of `pids` that exist. Only they are read: a full refresh costs 50 ms or more.
pub fn describe(pids: &[u32]) -> Vec<ProcessInfo> {
    let pids: Vec<Pid> = pids.iter().copied().map(Pid::from_u32).collect();
    let Some(mut system) = (!pids.is_empty()).then(System::new).and_then(Result::ok) else { return Vec::new() };
    let wanted = ProcessRefreshKind::nothing().without_tasks().with_memory().with_cmd(UpdateKind::Always);
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&pids), true, wanted);
    let found = pids.iter().filter_map(|pid| system.process(*pid));
    found
        .map(|process| ProcessInfo {
            pid: process.pid().as_u32(),
            parent_pid: process.parent().map_or(0, Pid::as_u32),
            name: process.name().to_string_lossy().into_owned(),
            command: process.cmd().iter().map(|word| word.to_string_lossy().into_owned()).collect(),
            memory_bytes: process.memory(),
            age_seconds: process.run_time(),
        })
        .collect()
}

/// SIGKILL, or else SIGTERM where the system has it.
pub fn send_signal(pid: u32, kill: bool) -> bool {
    let (pid, Ok(mut system)) = (Pid::from_u32(pid), System::new()) else { return false };
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), true, ProcessRefreshKind::nothing());
    let signal = if kill { Signal::Kill } else { Signal::Term };
    system.process(pid).is_some_and(|process| process.kill_with(signal).unwrap_or_else(|| process.kill()))
}
