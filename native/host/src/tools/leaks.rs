//! Runs any program under a guardian that holds off, to see what it leaves behind.

use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use codex_guardian::{Exit, KILL_PATIENCE, Orders, Report};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncRead, BufReader, Lines};
use tokio::time::timeout;

use crate::base::arguments::{FOREVER, Millis, parse};
use crate::base::runtime;
use crate::base::{Code, Error, Result};
use crate::launch::Installation;
use crate::launch::guardian_failed;
use crate::process::{Guardian, describe, family_of, reap, send_signal, signal_name};

const CLEAN_UP_GRACE: Duration = Duration::from_secs(1);

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Request {
    program: PathBuf,
    args: Vec<String>,
    end_after_ms: Option<Millis>,
    kill: bool,
    /// How long processes get to end by themselves.
    settle_ms: Millis,
    /// Keeps our own stdout for the report.
    output_to_stderr: bool,
}

#[derive(Default)]
struct Seen {
    pid: Option<u32>,
    exit: Option<Exit>,
    finished: Option<bool>,
    failure: Option<String>,
}

pub fn find_leaks(request: &str, installation: &str) -> Result<Value> {
    runtime::handle()?.block_on(watch(parse(request)?, parse(installation)?))
}

async fn watch(request: Request, installation: Installation) -> Result<Value> {
    let name = request.program.display().to_string();
    let unstartable = |problem: &str| Error::new(Code::LaunchFailed, format!("Could not start {name}: {problem}."));
    let program =
        which::which(&request.program).map_err(|_| unstartable("there is no such program, here or on PATH"))?;
    let orders = Orders {
        holds_off: true,
        ..Orders::new(CLEAN_UP_GRACE, program.into(), request.args.iter().map(Into::into).collect())
    };
    let mut command = Command::new(&installation.guardian);
    command.args(orders.to_args());
    let Guardian { child, reports, lifeline } = Guardian::spawn_on_own_streams(command, request.output_to_stderr)
        .await
        .map_err(|error| guardian_failed(&installation, &error))?;
    let (mut reports, mut seen) = (BufReader::new(reports).lines(), Seen::default());

    seen.follow(&mut reports, FOREVER, |seen| seen.pid.is_some()).await;
    seen.follow(&mut reports, request.end_after_ms.map_or(FOREVER, |Millis(time)| time), |seen| seen.exit.is_some())
        .await;
    let was_ended = seen.pid.filter(|_| seen.exit.is_none()).is_some_and(|pid| send_signal(pid, request.kill));
    seen.follow(&mut reports, request.settle_ms.0, |_| false).await;

    let mut survivors = if seen.finished.is_some() { Vec::new() } else { describe(&family_of(child.id())) };
    survivors.retain(|process| process.pid != child.id() && !(process.parent_pid == child.id() && Guardian::HAS_TWIN));
    let exit = seen.exit.unwrap_or_default();
    drop(lifeline);
    seen.follow(&mut reports, 2 * (CLEAN_UP_GRACE + KILL_PATIENCE), |_| false).await;
    reap(child).await;
    match seen.failure {
        Some(problem) => Err(unstartable(&problem)),
        None => Ok(json!({
            "code": exit.code,
            "signal": exit.signal.map(signal_name),
            "wasEnded": was_ended,
            "survivors": survivors,
            "treeEmpty": seen.finished == Some(true),
        })),
    }
}

impl Seen {
    /// Takes reports until `is_enough`, the guardian's end, or the time is up.
    async fn follow(
        &mut self,
        reports: &mut Lines<BufReader<impl AsyncRead + Unpin>>,
        time: Duration,
        is_enough: fn(&Self) -> bool,
    ) {
        let follow = async {
            while !is_enough(self)
                && let Ok(Some(line)) = reports.next_line().await
            {
                match serde_json::from_str(&line) {
                    Ok(Report::Started { server_pid: pid }) => self.pid = Some(pid),
                    Ok(Report::Exited(exit)) => self.exit = Some(exit),
                    Ok(Report::Finished { empty, .. }) => self.finished = Some(empty),
                    Ok(Report::Failed { message }) => self.failure = Some(message),
                    _ => {}
                }
            }
        };
        let _ = timeout(time, follow).await;
    }
}
