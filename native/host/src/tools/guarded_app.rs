//! Runs any program under a guardian that holds off, to see what it leaves behind.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs::File;
use std::io;
use std::path::PathBuf;
use std::process::Command;
use std::sync::Arc;
use std::time::Duration;

use codex_guardian::table::{Identity, ProcessTable};
use codex_guardian::tree::{self, SystemTable};
use codex_guardian::{KILL_PATIENCE, Orders, Report, is_batch_file};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio_util::sync::{CancellationToken, DropGuard};

use crate::base::arguments::parse;
use crate::base::{Code, Error, Result, runtime};
use crate::launch::{Installation, guardian_failed};
use crate::process::{Guardian, Output, describe, family_of, programs_of, reap, send_signal, signal_name};

const CLEAN_UP_GRACE: Duration = Duration::from_secs(1);
const MAX_ORPHANS: usize = 16_384;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Request {
    program: String,
    args: Vec<String>,
    /// In place of ours.
    env: Option<BTreeMap<String, String>>,
    /// Takes its stdout and stderr.
    log: Option<PathBuf>,
    error_log: Option<PathBuf>,
    /// Keeps our own stdout for a report.
    #[serde(default)]
    output_to_stderr: bool,
}

/// All that the guardian has said so far.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct Status {
    pid: Option<u32>,
    /// Why it could not be started.
    failure: Option<String>,
    exit: Option<Value>,
    /// Nothing more will be said.
    is_over: bool,
    tree_empty: bool,
}

/// Dropping it ends the app and all that it has started.
pub struct GuardedApp {
    guardian_pid: u32,
    /// Those that the guardian has reported, less those that a look has found gone.
    orphans: Arc<Mutex<Vec<Identity>>>,
    hang_up: Option<DropGuard>,
}

/// For a program that is given by its path, or by its name on PATH.
pub fn find_program(name: &str) -> Result<PathBuf> {
    which::which(name).map_err(|_| {
        let problem = match std::fs::metadata(name) {
            Ok(found) if found.is_dir() => "it is a folder. Name the program inside it",
            Ok(_) => "it is not executable. Run chmod +x on it, or put its interpreter before it",
            Err(_) => "there is no such program, here or on PATH",
        };
        Error::new(Code::LaunchFailed, format!("The app never started. Could not start {name}: {problem}."))
    })
}

/// On Windows, `npm` and its like are batch files, which only cmd.exe can run.
fn with_interpreter(program: PathBuf, args: Vec<String>) -> Result<(PathBuf, Vec<OsString>)> {
    if !is_batch_file(&program) {
        return Ok((program, args.into_iter().map(Into::into).collect()));
    }
    let words = ["/d", "/c", "call", &program.to_string_lossy()].map(String::from).into_iter().chain(args);
    let checked = words.map(|word| match word.contains(['&', '|', '<', '>', '^', '%', '!', '"', '\r', '\n']) {
        true => Err(Error::invalid(format!(
            "cmd.exe would read '{word}' as more than a word. Name the program that the batch file runs."
        ))),
        false => Ok(word.into()),
    });
    Ok((find_program(&std::env::var("ComSpec").unwrap_or("cmd.exe".into()))?, checked.collect::<Result<_>>()?))
}

/// The guardian and all that it holds, parents first. Only macOS has `orphans`, which no longer descend from it.
fn held_by(guardian: u32, orphans: &mut Vec<Identity>, table: &impl ProcessTable) -> io::Result<Vec<u32>> {
    let all = table.list(guardian, &[])?;
    orphans.retain(|orphan| all.iter().any(|process| process.identity == *orphan));
    let roots = [guardian].into_iter().chain(orphans.iter().map(|orphan| orphan.pid));
    Ok(roots.flat_map(|root| [root].into_iter().chain(tree::below(&all, root))).collect())
}

impl GuardedApp {
    /// `tell` gets each new status as JSON, on another thread.
    pub fn start(request: &str, installation: &str, tell: impl Fn(String) + Send + 'static) -> Result<Self> {
        let (request, installation): (Request, Installation) = (parse(request)?, parse(installation)?);
        let (program, args) = with_interpreter(find_program(&request.program)?, request.args)?;
        let orders = Orders { holds_off: true, ..Orders::new(CLEAN_UP_GRACE, program.into(), args) };
        let mut command = Command::new(&installation.guardian);
        command.args(orders.to_args());
        if let Some(env) = request.env {
            command.env_clear().envs(env);
        }
        let create = |path: &PathBuf| {
            File::create(path).map_err(|error| Error::invalid(format!("Could not write {}: {error}.", path.display())))
        };
        let output = Output {
            errors: request.log.as_ref().or(request.error_log.as_ref()).map(create).transpose()?,
            follows_errors: request.log.is_some() || request.output_to_stderr,
        };
        let (runtime, hung_up) = (runtime::handle()?, CancellationToken::new());
        let guardian = runtime.block_on(Guardian::spawn_on_own_streams(command, &output));
        let guardian = guardian.map_err(|error| guardian_failed(&installation, &error))?;
        let app = Self {
            guardian_pid: guardian.child.id(),
            orphans: Arc::default(),
            hang_up: Some(hung_up.clone().drop_guard()),
        };
        runtime.spawn(follow(guardian, hung_up, app.orphans.clone(), tell));
        Ok(app)
    }

    /// All that runs now, parents first and without our own guardians. Each has the real path of its `program`.
    pub fn processes(&self) -> Value {
        let is_ours = |pid, parent| pid == self.guardian_pid || (parent == self.guardian_pid && Guardian::HAS_TWIN);
        let pids = self.pids();
        let programs = programs_of(&pids);
        let theirs = describe(&pids).into_iter().filter(|process| !is_ours(process.pid, process.parent_pid));
        theirs
            .map(|process| {
                let mut described = json!(process);
                described["program"] = json!(programs.get(&process.pid).map(|path| path.to_string_lossy()));
                described
            })
            .collect()
    }

    /// False unless the process is one of the app's.
    pub fn signal(&self, pid: u32, kill: bool) -> bool {
        self.pids().contains(&pid) && send_signal(pid, kill)
    }

    pub fn end_all(&mut self) {
        self.hang_up = None;
    }

    fn pids(&self) -> Vec<u32> {
        let mut orphans = self.orphans.lock();
        let with_orphans = (!orphans.is_empty()).then(|| held_by(self.guardian_pid, &mut orphans, &SystemTable));
        with_orphans.and_then(io::Result::ok).unwrap_or_else(|| family_of(self.guardian_pid))
    }
}

async fn follow(
    guardian: Guardian,
    hung_up: CancellationToken,
    orphans: Arc<Mutex<Vec<Identity>>>,
    tell: impl Fn(String),
) {
    let Guardian { child, reports, lifeline } = guardian;
    let (mut reports, mut status) = (BufReader::new(reports).lines(), Status::default());
    let give_up = async {
        hung_up.cancelled().await;
        drop(lifeline);
        tokio::time::sleep(2 * (CLEAN_UP_GRACE + KILL_PATIENCE)).await;
    };
    tokio::pin!(give_up);
    while let Some(line) =
        tokio::select! { line = reports.next_line() => line.ok().flatten(), () = &mut give_up => None }
    {
        match serde_json::from_str(&line) {
            Ok(Report::Started { server_pid }) => status.pid = Some(server_pid),
            Ok(Report::Failed { message }) => status.failure = Some(message),
            Ok(Report::Exited(exit)) => {
                status.exit = Some(json!({ "code": exit.code, "signal": exit.signal.map(signal_name) }));
            }
            Ok(Report::Finished { empty, .. }) => status.tree_empty = empty,
            Ok(Report::Orphan { process, .. }) => {
                let mut orphans = orphans.lock();
                if orphans.len() == MAX_ORPHANS {
                    orphans.remove(0);
                }
                orphans.push(process);
                continue;
            }
            _ => continue,
        }
        tell(json!(status).to_string());
    }
    reap(child).await;
    tell(json!(Status { is_over: true, ..status }).to_string());
}

#[cfg(test)]
mod tests {
    use codex_guardian::simulated::{GUARDIAN, INIT, SERVER as APP, Simulated};
    use codex_guardian::table::System;

    use super::*;

    #[test]
    fn on_macos_what_an_app_has_left_is_listed_from_the_guardians_reports() {
        let table = Simulated::new(System::MacOs);
        let mut tracker = table.tracker();
        let (child, ended) = (table.fork(APP), table.fork(APP));
        let grandchild = table.fork(child);
        tracker.look();
        table.exit(APP);
        tracker.look();
        let orphan_in = |report| if let Report::Orphan { process, .. } = report { Some(process) } else { None };
        let mut orphans = tracker.new_orphans().into_iter().filter_map(orphan_in).collect();
        table.exit(ended);
        table.fork_as(INIT, ended);
        assert_eq!(held_by(GUARDIAN, &mut orphans, &table).unwrap(), [GUARDIAN, child, grandchild]);
    }
}
