//! Moves bytes between the pipes and the state, from the spawn until the tree is gone.

use std::process::Child;
use std::time::{Duration, Instant};

use codex_guardian::{Exit, KILL_PATIENCE, Report, StopCause};
use serde_json::json;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};

use super::{ExitReport, Guardian, Pipes, Reason, describe, family_of, system};
use crate::clock;
use crate::connection::Connection;
use crate::error::{Code, Error};
use crate::runtime::on_disk;
use crate::state::Phase;
use crate::trace;
use crate::wire::{Framer, Message, TooLarge};

const READ_BYTES: usize = 128 << 10;
/// After the guardian's last word the pipes are at their end, unless a survivor holds them open.
const DRAIN_TIME: Duration = Duration::from_millis(250);
/// How long after its own deadline a guardian counts as stuck.
const GUARDIAN_MARGIN: Duration = Duration::from_secs(2);

/// What the guardian has said.
#[derive(Default)]
struct Heard {
    server_pid: Option<u32>,
    exit: Exit,
    forced: bool,
    tree: Option<(bool, Vec<u32>)>,
    launch_failed: bool,
}

/// `None` if the program could not be started.
pub async fn pump(connection: &Connection, (guardian, pipes): (Guardian, Pipes), program: &str) -> Option<ExitReport> {
    let (host, born) = (&connection.host, Instant::now());
    let (Guardian { child, reports, lifeline }, Pipes { input, mut output, mut errors, far }) = (guardian, pipes);
    host.peek(|state| connection.link(state).map(|link| link.guardian_pid = Some(child.id())));
    let mut reports = BufReader::new(reports).lines();
    let (mut input, mut lifeline, mut far) = (Some(input), Some(lifeline), Some(far));
    let (mut output_open, mut errors_open, mut reports_open) = (true, true, true);
    let (mut output_chunk, mut errors_chunk) = (vec![0; READ_BYTES], vec![0; READ_BYTES]);
    let mut framer = Some(Framer::new(host.options.max_message_bytes()));
    let (mut unwritten, mut written) = (String::new(), 0);
    let mut heard = Heard::default();
    let mut give_up_at = None;

    while output_open || errors_open || reports_open {
        let changed = host.changed();
        let (is_stopping, is_clogged, is_paused, batch_due) = host.peek(|state| {
            let (is_paused, batch_due) = (state.clock.is_paused(), state.outbox.bell.due());
            let Some(link) = connection.link(state) else { return (true, false, false, None) };
            if written == unwritten.len() {
                (unwritten, written) = (link.requests.take_unwritten(), 0);
            }
            (link.is_stopping(), link.requests.is_clogged(), is_paused, batch_due)
        });
        if is_stopping && lifeline.is_some() {
            (input, lifeline) = (None, None);
            give_up_at.get_or_insert(Instant::now() + host.options.grace() + KILL_PATIENCE + GUARDIAN_MARGIN);
        } else if is_clogged && !is_stopping {
            connection.replace("it no longer reads its input");
        }

        tokio::select! {
            count = async { input.as_mut()?.write(&unwritten.as_bytes()[written..]).await.ok() },
                if input.is_some() && written < unwritten.len() =>
            match count {
                Some(count) => written += count,
                None => input = None,
            },
            count = output.read(&mut output_chunk), if output_open && !is_paused => match count {
                Ok(count @ 1..) => {
                    let fault = framer.as_mut().and_then(|framer| read_messages(connection, framer, &output_chunk[..count]));
                    if let Some(fault) = fault {
                        framer = None;
                        connection.stop(Reason::Failed, Some(fault));
                    }
                }
                _ => {
                    output_open = false;
                    // The guardian knows better why, and says so at once if the program has really gone.
                    let connection = connection.clone();
                    host.spawn(async move {
                        if connection.while_alive(tokio::time::sleep(DRAIN_TIME)).await.is_ok() {
                            connection.replace("it closed its output");
                        }
                    });
                }
            },
            count = errors.read(&mut errors_chunk), if errors_open => match count {
                Ok(count @ 1..) => {
                    host.peek(|state| connection.link(state).map(|link| link.stderr.push(&errors_chunk[..count])));
                }
                _ => errors_open = false,
            },
            line = reports.next_line(), if reports_open => {
                drop(far.take());
                match line {
                    Ok(Some(line)) => heard.take(connection, &line, program),
                    _ => {
                        reports_open = false;
                        connection.replace("no guardian was left");
                    }
                }
                if heard.tree.is_some() || (!reports_open && heard.server_pid.is_none()) {
                    give_up_at = Some(Instant::now() + DRAIN_TIME);
                } else if !reports_open {
                    // Without a guardian, the end of its input is all that can stop the server.
                    give_up_at = Some(Instant::now() + host.options.grace());
                }
            }
            () = sleep_until(batch_due) => host.with(|_| ()),
            () = sleep_until(give_up_at) => break,
            () = changed => {}
        }
    }
    reap(child).await;
    heard.into_report(connection, born).await
}

/// Returns the fault that ends the stream, if there is one.
fn read_messages(connection: &Connection, framer: &mut Framer, mut chunk: &[u8]) -> Option<Error> {
    let host = &connection.host;
    let (mut lines, mut fault) = (Vec::new(), None);
    while !chunk.is_empty() && fault.is_none() {
        match framer.next_line(&mut chunk) {
            Ok(line) => lines.extend(line),
            Err(TooLarge) => {
                let limit = host.options.max_message_bytes();
                let message = format!(
                    "Codex sent a message of more than {limit} bytes and was stopped. Read long histories page by \
                     page, or raise maxMessageBytes."
                );
                fault = Some(Error::new(Code::MessageTooLarge, message));
            }
        }
    }
    // Parsed before the lock is taken, so that a huge line never keeps the app's thread waiting.
    let mut messages = Vec::with_capacity(lines.len());
    for line in &lines {
        match Message::parse(line) {
            Ok(message) => messages.push(message),
            Err(problem) => {
                let message = format!("Codex was stopped because it sent a message that cannot be read ({problem}).");
                fault = Some(Error::new(Code::ServerExited, message));
                break;
            }
        }
    }
    host.with(|state| {
        let now = state.clock.read(clock::now());
        let Some(link) = connection.link(state) else { return };
        link.last_heard = now;
        if !(link.is_stopping() && state.outbox.is_overflowing()) {
            messages.into_iter().for_each(|message| state.receive(message));
        }
    });
    fault
}

impl Heard {
    fn take(&mut self, connection: &Connection, line: &str, program: &str) {
        let Ok(report) = serde_json::from_str::<Report>(line) else { return };
        if report.is_traced() {
            tracing::info!(target: trace::GUARDIAN, json = json!(report.details()).to_string(), "{}", report.event());
        }
        match report {
            Report::Started { server_pid: pid } => {
                self.server_pid = Some(pid);
                connection.host.with(|state| connection.link(state).map(|link| link.server_pid = Some(pid)));
            }
            Report::Failed { message } => {
                self.launch_failed = true;
                let message = format!(
                    "Could not start {program}: {message}. Check that it exists, is executable and was built for this \
                     system."
                );
                connection.stop(Reason::Failed, Some(Error::new(Code::LaunchFailed, message)));
            }
            Report::Exited(exit) => self.exit = exit,
            Report::Stopping { cause: StopCause::GuardianLost } => connection.replace("its guardian was killed"),
            Report::Stopping { .. } => connection.stop(Reason::Exited, None),
            Report::Terminating | Report::Orphan { .. } => {}
            Report::Killing => self.forced = true,
            Report::Finished { empty, survivors } => self.tree = Some((empty, survivors)),
        }
    }

    async fn into_report(self, connection: &Connection, born: Instant) -> Option<ExitReport> {
        if self.launch_failed {
            return None;
        }
        let (tree_empty, survivors) = match self.tree {
            Some((empty, survivors)) if survivors.is_empty() => (empty, Vec::new()),
            Some((_, survivors)) => (false, on_disk(move || Ok(describe(&survivors))).await.unwrap_or_default()),
            None => {
                let still_there = move || Ok(describe(&self.server_pid.map(family_of).unwrap_or_default()));
                (false, on_disk(still_there).await.unwrap_or_default())
            }
        };
        connection.host.peek(|state| {
            let link = connection.link(state)?;
            Some(ExitReport {
                reason: if let Phase::Stopping { reason, .. } = link.phase { reason } else { Reason::Exited },
                code: self.exit.code,
                signal: self.exit.signal.map(system::signal_name),
                forced: self.forced,
                tree_empty,
                survivors,
                stderr: link.stderr.text(),
                stderr_dropped_bytes: link.stderr.dropped(),
                duration_ms: born.elapsed().as_millis() as u64,
            })
        })
    }
}

/// The guardian is exiting by now. This polls, because SIGCHLD belongs to libuv.
pub async fn reap(mut child: Child) {
    const POLLS: u32 = 1000;
    for poll in 0..2 * POLLS {
        if !matches!(child.try_wait(), Ok(None)) {
            return;
        }
        if poll == POLLS {
            let _ = child.kill();
        }
        tokio::time::sleep(Duration::from_millis(1)).await;
    }
}

async fn sleep_until(deadline: Option<Instant>) {
    match deadline {
        Some(deadline) => tokio::time::sleep_until(deadline.into()).await,
        None => std::future::pending().await,
    }
}
