//! A thread's running commands: those that Codex lists, and those that only the process table still shows.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use ts_rs::TS;

use super::Call;
use super::guard::ThreadGuard;
use crate::base::{Key, ProcessInfo, Result};
use crate::codex::Refusal;
use crate::codex::requests::{Terminal, TerminalTerminate, TerminalsList};
use crate::owners::{Ended, Owned, Role};
use crate::process::describe;
use crate::server::Connection;
use crate::threads::Thread;

#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(rename = "CommandOwner")]
pub struct RunningCommand {
    /// It differs from the thread's own for a sub-agent's command.
    thread_id: String,
    /// Codex has lost sight of it, as of a daemon. `stopCommand` ends it all the same.
    detached: bool,
    #[serde(flatten)]
    #[ts(skip)]
    terminal: Terminal,
    /// Of a detached command's oldest process.
    #[serde(skip)]
    pid: Option<u32>,
}

#[derive(Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct StopCommandArguments {
    pub process_id: String,
}

/// Of the thread and its sub-agents. A thread that is not loaded has none.
pub async fn commands(call: &Call, (): ()) -> Result<Vec<RunningCommand>> {
    let family = call.host.read(|state| {
        state.threads.usable(call.thread).map(|thread| (!thread.rights.is_unloaded()).then(|| thread.family()))
    })?;
    let Some((family, connection)) = family.zip(Connection::current(&call.host)) else { return Ok(Vec::new()) };
    let mut commands = Vec::new();
    for thread_id in &family {
        let own = |terminal| RunningCommand { thread_id: thread_id.clone(), detached: false, terminal, pid: None };
        commands.extend(listed_by_codex(&connection, thread_id).await?.into_iter().map(own));
    }
    let processes = connection.processes().await?;
    let is_listed = |process: &Owned| {
        let is_its = |command: &RunningCommand| process.item_id.as_ref() == Some(&command.terminal.item_id);
        commands.iter().any(is_its)
    };
    let mut groups: Vec<u32> = processes
        .iter()
        .filter(|process| {
            process.role == Role::Detached && process.could_be.contains(&call.thread) && !is_listed(process)
        })
        .map(|process| process.group)
        .collect();
    groups.sort_unstable();
    groups.dedup();
    for info in call.host.blocking(move || Ok(describe(&groups))).await? {
        commands.extend(
            processes.iter().find(|process| process.pid == info.pid).map(|owned| detached(owned, &info, &family[0])),
        );
    }
    Ok(commands)
}

fn detached(owned: &Owned, info: &ProcessInfo, root_thread_id: &str) -> RunningCommand {
    let (command, cwd) = owned.command.clone().unwrap_or_else(|| (info.command.join(" "), String::new()));
    let fields = [
        ("command", json!(command)),
        ("cwd", json!(cwd)),
        ("osPid", json!(info.pid)),
        ("cpuPercent", Value::Null),
        ("rssKb", json!(info.memory_bytes / 1024)),
    ];
    let terminal = Terminal {
        // An item's id stays the same when the command's oldest process ends.
        process_id: format!("detached-{}", owned.item_id.clone().unwrap_or_else(|| info.pid.to_string())),
        item_id: owned.item_id.clone().unwrap_or_default(),
        rest: fields.into_iter().map(|(name, value)| (name.into(), value)).collect::<Map<_, _>>(),
    };
    let thread_id = owned.thread_id.clone().unwrap_or_else(|| root_thread_id.into());
    RunningCommand { thread_id, detached: true, terminal, pid: Some(info.pid) }
}

/// A command that has ended already is no error: the user cannot know that when they click.
pub async fn stop_command(call: &Call, StopCommandArguments { process_id }: StopCommandArguments) -> Result<()> {
    let Some(connection) = Connection::current(&call.host) else { return commands(call, ()).await.map(drop) };
    let command = commands(call, ()).await?.into_iter().find(|command| command.terminal.process_id == process_id);
    let Some(RunningCommand { thread_id, terminal, pid, .. }) = command else { return Ok(()) };
    match pid {
        Some(pid) => connection.end_rights(call.thread, Ended::Process(pid)),
        None => {
            let command = Ended::Command { thread_id: thread_id.clone(), item_id: terminal.item_id };
            connection.end_rights(call.thread, command);
            terminate(&connection, thread_id, process_id).await?;
        }
    }
    connection.confirm_ended(call.thread).await
}

/// Has Codex end the commands of the thread's stopped turns. Returns how many there were.
pub async fn terminate_stopped(thread: &ThreadGuard, connection: &Connection) -> Result<usize> {
    let may_have_any = |thread: &Thread, thread_id: &str| {
        let latest = thread.cause(thread_id, None);
        let mut causes = thread.work.command_causes(thread_id).chain([latest.as_str()]);
        thread_id == thread.id || causes.any(|cause| thread.rights.turns().was_stopped(cause))
    };
    let is_stopped = |thread: &Thread, thread_id: &str, item_id: &str| {
        // A command is announced a moment after it starts, so one that we have not heard of is the latest turn's.
        let latest = thread.cause(thread_id, None);
        thread.rights.turns().was_stopped(thread.work.command_cause(thread_id, item_id).unwrap_or(&latest))
    };
    let mut count = 0;
    for thread_id in thread.read(Thread::family) {
        if !thread.read(|thread| may_have_any(thread, &thread_id)) {
            continue;
        }
        for Terminal { process_id, item_id, .. } in listed_by_codex(connection, &thread_id).await? {
            if thread.read(|thread| is_stopped(thread, &thread_id, &item_id)) {
                terminate(connection, thread_id.clone(), process_id).await?;
                count += 1;
            }
        }
    }
    Ok(count)
}

/// For the idle stop. What cannot be confirmed counts as running.
pub async fn is_any_running(connection: &Connection) -> bool {
    let is_command = |process: &Owned| matches!(process.role, Role::Command | Role::Detached);
    if connection.processes().await.map_or(true, |processes| processes.iter().any(is_command)) {
        return true;
    }
    // The server may run where its processes cannot be seen, as in WSL. It is asked, because a command that never ran
    // may never report its end either.
    let with_commands = |(_, thread): (Key, &Thread)| {
        let mut family = thread.family();
        family.retain(|thread_id| thread.work.command_causes(thread_id).next().is_some());
        family
    };
    for thread_id in connection.host.read(|state| state.threads.iter().flat_map(with_commands).collect::<Vec<_>>()) {
        if listed_by_codex(connection, &thread_id).await.map_or(true, |terminals| !terminals.is_empty()) {
            return true;
        }
    }
    false
}

async fn listed_by_codex(connection: &Connection, thread_id: &str) -> Result<Vec<Terminal>> {
    match connection.pages(TerminalsList { thread_id: thread_id.into() }).await {
        // A thread that the server does not have runs nothing.
        Err(error) if error.is_refusal(&[Refusal::ThreadNotFound]) => Ok(Vec::new()),
        terminals => terminals,
    }
}

async fn terminate(connection: &Connection, thread_id: String, process_id: String) -> Result<()> {
    match connection.request(TerminalTerminate { thread_id, process_id }).await {
        Err(error) if !error.is_refusal(&[Refusal::ThreadNotFound]) => Err(error),
        _ => Ok(()),
    }
}
