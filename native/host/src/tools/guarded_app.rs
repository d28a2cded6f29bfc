//! Runs any program under a guardian that holds off, to see what it leaves behind.

use std::collections::BTreeMap;
use std::fs::File;
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use codex_guardian::{KILL_PATIENCE, Orders, Report};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio_util::sync::{CancellationToken, DropGuard};

use crate::base::arguments::parse;
use crate::base::{Code, Error, Result, runtime};
use crate::launch::{Installation, guardian_failed};
use crate::process::{Guardian, Output, describe, family_of, programs_of, reap, send_signal, signal_name};

const CLEAN_UP_GRACE: Duration = Duration::from_secs(1);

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

impl GuardedApp {
    /// `tell` gets each new status as JSON, on another thread.
    pub fn start(request: &str, installation: &str, tell: impl Fn(String) + Send + 'static) -> Result<Self> {
        let (request, installation): (Request, Installation) = (parse(request)?, parse(installation)?);
        let args = request.args.iter().map(Into::into).collect();
        let orders =
            Orders { holds_off: true, ..Orders::new(CLEAN_UP_GRACE, find_program(&request.program)?.into(), args) };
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
        let app = Self { guardian_pid: guardian.child.id(), hang_up: Some(hung_up.clone().drop_guard()) };
        runtime.spawn(follow(guardian, hung_up, tell));
        Ok(app)
    }

    /// All that runs now, parents first and without our own guardians. Each has the real path of its `program`.
    pub fn processes(&self) -> Value {
        let is_ours = |pid, parent| pid == self.guardian_pid || (parent == self.guardian_pid && Guardian::HAS_TWIN);
        let pids = family_of(self.guardian_pid);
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
        family_of(self.guardian_pid).contains(&pid) && send_signal(pid, kill)
    }

    pub fn end_all(&mut self) {
        self.hang_up = None;
    }
}

async fn follow(guardian: Guardian, hung_up: CancellationToken, tell: impl Fn(String)) {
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
            _ => continue,
        }
        tell(json!(status).to_string());
    }
    reap(child).await;
    tell(json!(Status { is_over: true, ..status }).to_string());
}
