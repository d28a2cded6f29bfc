//! A snapshot for debugging. It starts nothing and sends nothing.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Serialize;

use crate::error::Result;
use crate::host::Shared;
use crate::permissions::{Folder, Grant, Mode, allow_rules, trusted_folder};
use crate::process::{ProcessInfo, describe, family_of};
use crate::runtime::on_disk;
use crate::state::Phase;

#[derive(Serialize)]
pub struct Inspection {
    state: &'static str,
    processes: Vec<ProcessInfo>,
    threads: Vec<ThreadView>,
    stderr: String,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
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

pub async fn inspect(host: &Arc<Shared>) -> Result<Inspection> {
    let (mut inspection, guardian_pid, codex_home) = host.peek(|state| {
        let phase = match state.link.as_ref().map(|link| &link.phase) {
            None if state.is_closed => "closed",
            None => "idle",
            Some(Phase::Starting) => "starting",
            Some(Phase::Running(_)) => "running",
            Some(Phase::Stopping { .. }) => "stopping",
        };
        let threads = state.threads.iter().map(|(_, thread)| thread);
        let threads = threads.filter(|thread| !thread.id.is_empty() && phase != "closed").map(|thread| ThreadView {
            id: thread.id.clone(),
            mode: thread.spec.mode,
            turn_id: thread.turn().map(|turn| turn.id.clone()),
            grants: Vec::new(),
            cwd: thread.spec.workspace.cwd.clone(),
            trust_project: thread.spec.trust_project,
        });
        let threads = threads.collect();
        let stderr = state.link.as_mut().map_or_else(|| state.last_stderr.clone(), |link| link.stderr.text());
        let guardian_pid = state.link.as_ref().and_then(|link| link.guardian_pid);
        (Inspection { state: phase, processes: Vec::new(), threads, stderr }, guardian_pid, state.codex_home.clone())
    });
    on_disk(move || {
        inspection.processes = describe(&guardian_pid.map(family_of).unwrap_or_default());
        for thread in &mut inspection.threads {
            thread.grants =
                codex_home.as_ref().map(|home| standing_grants(Path::new(home), thread)).unwrap_or_default();
        }
        Ok(inspection)
    })
    .await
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
