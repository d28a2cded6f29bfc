//! A snapshot for debugging. It starts nothing and sends nothing.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use serde::Serialize;
use ts_rs::TS;

use super::Call;
use crate::base::{ProcessInfo, Result};
use crate::permissions::{Folder, Grant, Mode, allow_rules, trusted_folder};
use crate::process::{describe, describe_owned, family_of};
use crate::server::Connection;
use crate::state::{Phase, State};

#[derive(Serialize, TS)]
pub struct Inspection {
    #[ts(inline)]
    state: HostState,
    /// The whole tree, guardians included, parents first.
    processes: Vec<ProcessInfo>,
    #[ts(inline)]
    threads: Vec<ThreadView>,
    /// Of the current server, or else the last.
    stderr: String,
}

#[derive(PartialEq, Serialize, TS)]
#[serde(rename_all = "lowercase")]
enum HostState {
    Idle,
    Starting,
    Running,
    Stopping,
    Closed,
}

#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
struct ThreadView {
    id: String,
    mode: Mode,
    #[serde(skip_serializing_if = "Option::is_none")]
    turn_id: Option<String>,
    grants: Vec<Grant>,
    #[serde(skip)]
    cwd: Folder,
    #[serde(skip)]
    trust_project: bool,
}

pub async fn inspect(call: &Call, (): ()) -> Result<Inspection> {
    let host = &call.host;
    let (mut inspection, codex_home) = host.update_quietly(|state| (without_system(state), state.codex_home.clone()));
    let (mut owned, mut guardian_pid) = (Vec::new(), None);
    if let Some(connection) = Connection::current(host) {
        guardian_pid = connection.read(|server| server.guardian_pid);
        // While a tree is coming or going its owners cannot be told, and its processes are listed without them.
        owned = connection.processes().await.unwrap_or_default();
    }
    // The process table knows an MCP server's thread by its key only.
    for process in owned.iter_mut().filter(|process| process.thread_id.is_none()) {
        process.thread_id = process.thread.and_then(|key| host.read_thread(key, |thread| Some(thread.id.clone())));
    }
    let complete = move || {
        inspection.processes = match guardian_pid.filter(|_| owned.is_empty()) {
            Some(guardian_pid) => describe(&family_of(guardian_pid)),
            None => describe_owned(&owned),
        };
        for thread in &mut inspection.threads {
            thread.grants =
                codex_home.as_ref().map(|home| standing_grants(Path::new(home), thread)).unwrap_or_default();
        }
        Ok(inspection)
    };
    host.blocking(complete).await
}

fn without_system(state: &mut State) -> Inspection {
    let host_state = match state.server().map(|server| server.phase()) {
        None if state.is_closed() => HostState::Closed,
        None => HostState::Idle,
        Some(Phase::Starting) => HostState::Starting,
        Some(Phase::Running(_)) => HostState::Running,
        Some(Phase::Stopping { .. }) => HostState::Stopping,
    };
    let threads = state.threads.iter().map(|(_, thread)| thread);
    let threads =
        threads.filter(|thread| !thread.id.is_empty() && host_state != HostState::Closed).map(|thread| ThreadView {
            id: thread.id.clone(),
            mode: thread.rights.mode(),
            turn_id: thread.turn().map(|turn| turn.id.clone()),
            grants: Vec::new(),
            cwd: thread.spec.workspace.cwd.clone(),
            trust_project: thread.spec.trusts_project(),
        });
    let threads = threads.collect();
    Inspection { state: host_state, processes: Vec::new(), threads, stderr: state.stderr() }
}

fn standing_grants(codex_home: &Path, thread: &ThreadView) -> Vec<Grant> {
    let mut grants = rules_in(codex_home);
    let cwd = Path::new(&thread.cwd.real_path);
    let project_root = cwd.ancestors().find(|folder| folder.join(".git").exists()).unwrap_or(cwd);
    let main_checkout = main_checkout_of(project_root);
    let candidates = [Path::new(&thread.cwd.path), cwd, project_root].into_iter().chain(main_checkout.as_deref());
    let candidates: Vec<String> = candidates.map(name_of).collect();

    let config = codex_home.join("config.toml");
    let saved = match fs::read_to_string(&config) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        text => text.map_err(|error| error.to_string()).and_then(|text| trusted_folder(&text, &candidates)),
    };
    let saved =
        saved.map_err(|problem| grants.push(Grant::Unreadable { file: name_of(&config), problem })).unwrap_or_default();
    if let Some(path) = saved.or_else(|| thread.trust_project.then(|| name_of(cwd))) {
        grants.push(Grant::TrustedFolder { path });
        let layers = cwd.ancestors().take_while(|folder| folder.starts_with(project_root));
        grants.extend(
            layers
                .map(|folder| folder.join(".codex"))
                .filter(|layer| layer != codex_home)
                .flat_map(|layer| rules_in(&layer)),
        );
    }
    grants
}

/// A linked worktree has the trust of the repository that it belongs to.
fn main_checkout_of(project_root: &Path) -> Option<PathBuf> {
    let pointer = fs::read_to_string(project_root.join(".git")).ok()?;
    let git_dir = dunce::canonicalize(project_root.join(pointer.strip_prefix("gitdir:")?.trim())).ok()?;
    git_dir
        .ancestors()
        .nth(3)
        .filter(|_| git_dir.parent().is_some_and(|parent| parent.ends_with("worktrees")))
        .map(Into::into)
}

fn rules_in(layer: &Path) -> Vec<Grant> {
    let entries = fs::read_dir(layer.join("rules")).into_iter().flatten().flatten();
    let mut files: Vec<PathBuf> = entries.map(|entry| entry.path()).collect();
    files.retain(|file| file.extension().is_some_and(|extension| extension == "rules") && file.is_file());
    files.sort();
    let read = |file: &PathBuf| match fs::read_to_string(file) {
        Ok(source) => {
            allow_rules(&source).into_iter().map(|rule| Grant::AllowRule { file: name_of(file), rule }).collect()
        }
        Err(error) => vec![Grant::Unreadable { file: name_of(file), problem: error.to_string() }],
    };
    files.iter().flat_map(read).collect()
}

fn name_of(path: &Path) -> String {
    path.to_string_lossy().into_owned()
}
