//! Moves bytes between the transport and the state, from the spawn until the tree is gone.

use std::borrow::Cow;
use std::convert::Infallible;
use std::future::pending;
use std::time::Duration;

use bytes::Bytes;
use codex_guardian::{Exit, KILL_PATIENCE, Report, StopCause};
use serde_json::json;
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader};
use tokio::sync::SetOnce;
use tokio::time::Instant;

use super::Connection;
use crate::base::{Code, Error, ExitReport, Reason, trace};
use crate::owners::Fact;
use crate::process::{Transport, describe, family_of, signal_name};
use crate::recording::Stream;
use crate::state::{Phase, Server};
use crate::wire::{Framer, Message, TooLarge};

const READ_BYTES: usize = 128 << 10;
/// After the guardian's last word the pipes are at their end, unless a survivor holds them open.
const DRAIN_TIME: Duration = Duration::from_millis(250);
/// How long after its own deadline a guardian counts as stuck.
const GUARDIAN_MARGIN: Duration = Duration::from_secs(2);

/// What the guardian has said.
#[derive(Default)]
struct Reports {
    server_pid: Option<u32>,
    exit: Exit,
    forced: bool,
    /// Whether the tree is empty, and the survivors.
    tree: Option<(bool, Vec<u32>)>,
    launch_failed: bool,
}

/// `None` if the program could not be started.
pub async fn pump(connection: &Connection, transport: Transport, program: &str) -> Option<ExitReport> {
    let (host, born) = (&connection.host, Instant::now());
    let Transport { input, output, errors, reports: lines, lifeline, far_ends, guardian_pid, guardian_exit } =
        transport;
    connection.update_quietly(|server| server.guardian_pid = guardian_pid);
    let (mut reports, drain_time) = (Reports::default(), SetOnce::new());

    let write_until_stopped = async {
        tokio::select! {
            biased;
            () = connection.until(Server::is_stopping) => {}
            () = connection.until(|server| server.requests.is_clogged()) => connection.replace("it no longer reads its input"),
            never = write_input(connection, input) => match never {},
        }
        drop(lifeline);
        host.clock.sleep(host.options.grace() + KILL_PATIENCE + GUARDIAN_MARGIN).await;
    };
    let read_reports = async { drain_time.set(reports.follow(connection, lines, far_ends, program).await) };
    let read_everything =
        async { tokio::join!(read_output(connection, output), read_errors(connection, errors), read_reports) };
    // Reading comes last, so that a flood cannot keep a request from being written.
    tokio::select! {
        biased;
        () = write_until_stopped => {}
        () = async { host.clock.sleep(*drain_time.wait().await).await } => {}
        _ = read_everything => {}
    }
    guardian_exit.await;
    reports.into_exit_report(connection, born).await
}

async fn write_input(connection: &Connection, mut input: impl AsyncWrite + Unpin) -> Infallible {
    loop {
        let changed = connection.host.changed();
        let lines = connection.update_quietly(|server| server.requests.take_unwritten()).unwrap_or_default();
        if lines.is_empty() {
            changed.await;
            continue;
        }
        connection.record(Stream::Sent, lines.as_bytes());
        if input.write_all(lines.as_bytes()).await.is_err() {
            stream_broke(connection, "it closed its input");
            break;
        }
    }
    pending().await
}

async fn read_output(connection: &Connection, mut output: impl AsyncRead + Unpin) {
    let host = &connection.host;
    let (mut framer, mut chunk) = (Some(Framer::new(host.options.max_message_bytes())), vec![0; READ_BYTES]);
    while let Ok(count @ 1..) = output.read(&mut chunk).await {
        connection.record(Stream::Received, &chunk[..count]);
        if let Some(fault) = framer.as_mut().and_then(|framer| read_messages(connection, framer, &chunk[..count])) {
            framer = None;
            connection.stop(Reason::Failed, Some(fault));
        }
        host.until(|_| !host.clock.is_paused()).await;
        if count == READ_BYTES {
            tokio::task::yield_now().await;
        }
    }
    stream_broke(connection, "it closed its output");
}

async fn read_errors(connection: &Connection, mut errors: impl AsyncRead + Unpin) {
    let mut chunk = vec![0; READ_BYTES];
    while let Ok(count @ 1..) = errors.read(&mut chunk).await {
        connection.record(Stream::Stderr, &chunk[..count]);
        connection.update_quietly(|server| server.stderr.push(&chunk[..count]));
    }
}

/// If the program has really gone, the guardian says so at once, and knows better why.
fn stream_broke(connection: &Connection, how: &'static str) {
    let own = connection.clone();
    connection.host.spawn(async move {
        if own.while_alive(own.host.clock.sleep(DRAIN_TIME)).await.is_ok() {
            own.replace(how);
        }
    });
}

/// Returns the fault that ends the stream, if there is one.
fn read_messages(connection: &Connection, framer: &mut Framer, mut chunk: &[u8]) -> Option<Error> {
    let host = &connection.host;
    let mut lines = Vec::new();
    while !chunk.is_empty() {
        lines.extend(framer.next_line(&mut chunk).transpose());
    }
    host.update(|state| {
        let server = connection.server_mut(state)?;
        server.reads += 1;
        if server.is_stopping() && host.outbox.is_overflowing() {
            return None;
        }
        // Anything but a reply may have been a turn's end, so it cannot be skipped.
        let receive = |line| {
            match line {
                Ok(Cow::Borrowed(line)) => state.receive(Message::parse(line).map_err(unreadable)?),
                Ok(Cow::Owned(line)) => {
                    let line = Bytes::from(line);
                    let message = Message::parse(&line).map_err(unreadable)?;
                    state.long_line = line.clone();
                    state.receive(message);
                    state.long_line = Bytes::new();
                }
                Err(TooLarge(head)) => {
                    state.receive(Message::too_large(&head).ok_or_else(|| too_large(host.options.max_message_bytes()))?)
                }
            }
            Ok(())
        };
        lines.into_iter().try_for_each(receive).err()
    })
}

fn unreadable(problem: String) -> Error {
    tracing::warn!(because = "it sent a message that cannot be read", "server given up");
    Error::new(
        Code::ServerExited,
        format!("Codex was stopped because it sent a message that cannot be read ({problem})."),
    )
}

fn too_large(limit: usize) -> Error {
    let message = format!("Codex sent a message of more than {limit} bytes and was stopped. Raise maxMessageBytes.");
    Error::new(Code::MessageTooLarge, message)
}

impl Reports {
    /// Reads until the guardian's last word. Returns how much longer the other streams are worth reading.
    async fn follow(
        &mut self,
        connection: &Connection,
        lines: impl AsyncRead + Unpin,
        far_ends: impl Send,
        program: &str,
    ) -> Duration {
        let (mut lines, mut far_ends) = (BufReader::new(lines).lines(), Some(far_ends));
        while self.tree.is_none() {
            let line = lines.next_line().await;
            drop(far_ends.take());
            let Ok(Some(line)) = line else {
                connection.replace("no guardian was left");
                // Without a guardian, the end of its input is all that can stop the server.
                return if self.server_pid.is_some() { connection.host.options.grace() } else { DRAIN_TIME };
            };
            if let Ok(report) = serde_json::from_str(&line) {
                self.take(connection, report, program);
            }
        }
        DRAIN_TIME
    }

    fn take(&mut self, connection: &Connection, report: Report, program: &str) {
        if report.is_traced() {
            tracing::info!(target: trace::GUARDIAN, json = json!(report.details()).to_string(), "{}", report.event());
        }
        match report {
            Report::Started { server_pid: pid } => {
                self.server_pid = Some(pid);
                connection.update(|server| server.pid = Some(pid));
            }
            Report::Failed { message } => {
                self.launch_failed = true;
                let message = format!(
                    "Could not start {program}: {message}. Check that it exists, is executable and was built for this \
                     system."
                );
                connection.stop(Reason::Failed, Some(Error::new(Code::LaunchFailed, message)));
            }
            Report::Orphan { process, ancestor } => connection.host.update(|state| {
                state.note(Fact::Orphan { process, ancestor });
                // Its rights may have ended before the guardian saw it.
                state.check_system_soon();
            }),
            Report::Exited(exit) => self.exit = exit,
            Report::Stopping { cause: StopCause::GuardianLost } => connection.replace("its guardian was killed"),
            Report::Stopping { .. } => connection.stop(Reason::Exited, None),
            Report::Terminating => {}
            Report::Killing => self.forced = true,
            Report::Finished { empty, survivors } => self.tree = Some((empty, survivors)),
        }
    }

    async fn into_exit_report(self, connection: &Connection, born: Instant) -> Option<ExitReport> {
        if self.launch_failed {
            return None;
        }
        let tree_empty = self.tree.as_ref().is_some_and(|(empty, survivors)| *empty && survivors.is_empty());
        let survivors = match self.tree {
            Some((_, survivors)) if survivors.is_empty() => Vec::new(),
            tree => {
                let still_there =
                    move || tree.map(|(_, survivors)| survivors).or_else(|| self.server_pid.map(family_of));
                connection
                    .host
                    .blocking(move || Ok(describe(&still_there().unwrap_or_default())))
                    .await
                    .unwrap_or_default()
            }
        };
        connection.update_quietly(|server| ExitReport {
            reason: if let Phase::Stopping { reason, .. } = server.phase() { *reason } else { Reason::Exited },
            code: self.exit.code,
            signal: self.exit.signal.map(signal_name),
            forced: self.forced,
            tree_empty,
            survivors,
            stderr: server.stderr.text(),
            stderr_dropped_bytes: server.stderr.dropped(),
            duration_ms: born.elapsed().as_millis() as u64,
        })
    }
}
