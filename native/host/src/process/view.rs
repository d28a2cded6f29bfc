//! Processes as people want to see them.

use std::collections::HashMap;
use std::path::PathBuf;

use sysinfo::{Pid, ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, Signal, System, UpdateKind};

use crate::base::ProcessInfo;
use crate::owners::{Owned, Role};

/// A process and its descendants, parents first.
pub fn family_of(root: u32) -> Vec<u32> {
    [root].into_iter().chain(codex_guardian::tree::descendants(root)).collect()
}

/// Those of `pids` that exist, with no owner. Only they are read: a full refresh costs 50 ms or more.
pub fn describe(pids: &[u32]) -> Vec<ProcessInfo> {
    let pids: Vec<Pid> = pids.iter().copied().map(Pid::from_u32).collect();
    let Some(mut system) = (!pids.is_empty()).then(System::new).and_then(Result::ok) else { return Vec::new() };
    let wanted = ProcessRefreshKind::nothing().without_tasks().with_memory().with_cpu().with_cmd(UpdateKind::Always);
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&pids), true, wanted);
    let found = pids.iter().filter_map(|pid| system.process(*pid));
    found
        .map(|process| {
            let name = process.name().to_string_lossy().into_owned();
            ProcessInfo {
                pid: process.pid().as_u32(),
                parent_pid: process.parent().map_or(0, Pid::as_u32),
                role: if name.starts_with("codex-guardian") { Role::Guardian } else { Role::Other },
                name,
                command: process.cmd().iter().map(|word| word.to_string_lossy().into_owned()).collect(),
                thread_id: None,
                item_id: None,
                is_stopped: matches!(process.status(), ProcessStatus::Stop | ProcessStatus::Tracing),
                memory_bytes: process.memory(),
                cpu_seconds: process.accumulated_cpu_time() as f64 / 1000.0,
                age_seconds: process.run_time(),
            }
        })
        .collect()
}

pub fn describe_owned(processes: &[Owned]) -> Vec<ProcessInfo> {
    let described = describe(&processes.iter().map(|owned| owned.pid).collect::<Vec<_>>());
    // Both lists are in the same order, and the second lacks those that have ended.
    let mut rest = processes.iter();
    let with_owner = |info: ProcessInfo| {
        let Owned { role, thread_id, item_id, .. } = rest.find(|owned| owned.pid == info.pid)?.clone();
        Some(ProcessInfo { role, thread_id, item_id, ..info })
    };
    described.into_iter().filter_map(with_owner).collect()
}

/// The file that each of these runs, where the system tells.
pub fn programs_of(pids: &[u32]) -> HashMap<u32, PathBuf> {
    let (pids, Ok(mut system)) = (Vec::from_iter(pids.iter().copied().map(Pid::from_u32)), System::new()) else {
        return HashMap::new();
    };
    let wanted = ProcessRefreshKind::nothing().without_tasks().with_exe(UpdateKind::Always);
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&pids), true, wanted);
    let real_path = |process: &sysinfo::Process| dunce::canonicalize(process.exe()?).ok();
    system.processes().iter().filter_map(|(pid, process)| Some((pid.as_u32(), real_path(process)?))).collect()
}

/// SIGKILL, or else SIGTERM where the system has it.
pub fn send_signal(pid: u32, kill: bool) -> bool {
    let (pid, Ok(mut system)) = (Pid::from_u32(pid), System::new()) else { return false };
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), true, ProcessRefreshKind::nothing());
    let signal = if kill { Signal::Kill } else { Signal::Term };
    system.process(pid).is_some_and(|process| process.kill_with(signal).unwrap_or_else(|| process.kill()))
}
