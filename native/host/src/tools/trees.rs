use std::fs;

use codex_guardian::Orders;
use serde_json::{Value, json};
use sysinfo::{Pid, Process, ProcessRefreshKind, ProcessesToUpdate, System, UpdateKind};

use crate::base::{Code, Error, ProcessInfo, Result};
use crate::owners::{Owners, Role};
use crate::process::{describe, describe_owned, family_of};

/// Every guarded tree of this user, oldest first, with the app that owns it.
pub fn list_trees() -> Result<Value> {
    let mut system = System::new()
        .map_err(|error| Error::new(Code::Internal, format!("Could not read the process list: {error}.")))?;
    let wanted =
        ProcessRefreshKind::nothing().without_tasks().with_cmd(UpdateKind::Always).with_user(UpdateKind::Always);
    system.refresh_processes_specifics(ProcessesToUpdate::All, true, wanted);
    let user = system.process(Pid::from_u32(std::process::id())).and_then(Process::user_id);
    let parent_of = |process: &Process| system.process(process.parent()?);

    let mut roots: Vec<(&Process, u32)> = (system.processes().values())
        .filter(|process| process.user_id() == user)
        .filter_map(|process| Some((process, owner_of(process)?)))
        // The inner guardian is a copy of the outer.
        .filter(|(process, owner)| parent_of(process).and_then(owner_of).as_ref() != Some(owner))
        .collect();
    roots.sort_by_key(|(process, _)| (process.start_time(), process.pid()));
    let describe_tree = |(guardian, owner): (&Process, u32)| {
        let owner = in_our_namespace(owner, guardian.pid(), &system);
        // After the app's death, its id may have gone to a younger process.
        let is_alive = |&pid: &Pid| {
            let is_older = system.process(pid).is_some_and(|app| app.start_time() <= guardian.start_time());
            is_older || (cfg!(unix) && guardian.parent() == Some(pid))
        };
        let app = owner.map(Pid::from_u32).filter(is_alive).and_then(|pid| describe(&[pid.as_u32()]).pop());
        json!({ "appPid": owner, "app": app, "processes": describe_tree_of(guardian.pid().as_u32()) })
    };
    Ok(roots.into_iter().map(describe_tree).collect())
}

/// A guardian in a container knows its app by an id that means another process here. `None` if that app is gone.
fn in_our_namespace(owner: u32, guardian: Pid, system: &System) -> Option<u32> {
    let namespace_of = |pid: Pid| fs::read_link(format!("/proc/{pid}/ns/pid")).ok();
    // From our own namespace inwards. Only Linux has this file.
    let ids_of = |pid: Pid| {
        let status = fs::read_to_string(format!("/proc/{pid}/status")).unwrap_or_default();
        let ids = status.lines().find_map(|line| line.strip_prefix("NSpid:")).unwrap_or_default();
        ids.split_whitespace().filter_map(|id| id.parse().ok()).collect::<Vec<u32>>()
    };
    if ids_of(guardian).len() < 2 {
        return Some(owner);
    }
    let theirs = namespace_of(guardian)?;
    let is_owner = |&&pid: &&Pid| namespace_of(pid).as_ref() == Some(&theirs) && ids_of(pid).last() == Some(&owner);
    system.processes().keys().find(is_owner).map(|pid| pid.as_u32())
}

fn describe_tree_of(guardian: u32) -> Vec<ProcessInfo> {
    let processes = describe(&family_of(guardian));
    let server = processes.iter().find(|process| process.role != Role::Guardian);
    server
        .and_then(|server| Owners::new(guardian, server.pid).look_from_outside().ok())
        .map_or(processes, |owned| describe_owned(&owned))
}

/// The app's process id, if this is a guardian.
fn owner_of(process: &Process) -> Option<u32> {
    let orders = || Orders::from_args(process.cmd().iter().skip(1).cloned());
    // Windows remembers a parent that has died.
    let owner = || if cfg!(windows) { process.parent().map(Pid::as_u32) } else { orders().map(|orders| orders.owner) };
    process.name().to_string_lossy().starts_with("codex-guardian").then(owner)?
}
