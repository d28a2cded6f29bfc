//! Puts a recording's player in the place of the guardian and the server. No process is started.

use std::future::pending;
use std::sync::Arc;
use std::time::Duration;

use codex_guardian::{Exit, Report, StopCause};
use futures_util::FutureExt;
use serde_json::json;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, DuplexStream, duplex};
use tokio::time::{Instant, timeout};

use crate::base::arguments::FOREVER;
use crate::base::{Code, Error, Reason, Result};
use crate::process::Transport;
use crate::replay::{End, Player, Recording, Settings, Step};
use crate::server::Connection;
use crate::state::Server;

/// No system gives a process this id, so an app that signals its server harms nothing.
const NO_PID: u32 = i32::MAX as u32;
const PIPE_BYTES: usize = 128 << 10;
/// The host and the app get this long to act on a server's last messages before it ends.
const LAST_WORDS: Duration = Duration::from_millis(50);

/// The player's ends of the streams.
struct Streams {
    input: DuplexStream,
    output: DuplexStream,
    errors: DuplexStream,
    reports: DuplexStream,
}

/// The host's servers take the recorded ones in turn.
pub async fn start(connection: &Connection, settings: &Settings) -> Result<Transport> {
    let (host, own) = (&connection.host, settings.clone());
    let read = || host.blocking(move || Recording::read(&own).map(Arc::new));
    let recording = host.replayed.get_or_try_init(read).await?.clone();
    let index = connection.generation() as usize - 1;
    if index >= recording.scripts.len() {
        let message = format!(
            "The replay departs from {}: this call needs another server, and the recording ends with server {}. Make only \
             the recorded calls, or record again.",
            recording.name,
            recording.scripts.len()
        );
        return Err(Error::new(Code::LaunchFailed, message));
    }
    let [input, output, errors, reports] = [(); 4].map(|()| duplex(PIPE_BYTES));
    let streams = Streams { input: input.1, output: output.1, errors: errors.1, reports: reports.1 };
    let (connection, settings) = (connection.clone(), settings.clone());
    host.spawn(async move { serve(&connection, &settings, &recording, index, streams).await });
    Ok(Transport {
        input: Box::new(input.0),
        output: Box::new(output.0),
        errors: Box::new(errors.0),
        reports: Box::new(reports.0),
        lifeline: Box::new(()),
        far_ends: Box::new(()),
        guardian_pid: None,
        guardian_exit: async {}.boxed(),
    })
}

async fn serve(
    connection: &Connection,
    settings: &Settings,
    recording: &Recording,
    index: usize,
    mut streams: Streams,
) {
    let (script, home) = (&recording.scripts[index], recording.home.to_string_lossy());
    let mut player = Player::new(script, recording.name.clone(), settings.speed, &home);
    write_line(&mut streams.reports, json!(Report::Started { server_pid: NO_PID }).to_string()).await;
    let cause = tokio::select! {
        biased;
        () = connection.until(Server::is_stopping) => StopCause::HungUp,
        () = play(connection, &mut player, &mut streams) => StopCause::ProgramExited,
    };
    let is_as_recorded = player.has_played_all() && !matches!(script.end, End::CutOff);
    let exit = if is_as_recorded { script.exit } else { Exit { code: Some(0), signal: None } };
    for report in
        [Report::Exited(exit), Report::Stopping { cause }, Report::Finished { empty: true, survivors: Vec::new() }]
    {
        write_line(&mut streams.reports, json!(report).to_string()).await;
    }
}

/// Returns if the server exits by itself.
async fn play(connection: &Connection, player: &mut Player<'_>, streams: &mut Streams) {
    let (mut input, began) = (BufReader::new(&mut streams.input).lines(), Instant::now());
    let (reason, cause) = loop {
        if player.is_about_to_end() {
            connection.update_quietly(|server| server.is_about_to_end = true);
        }
        match player.next(began.elapsed()) {
            Step::Output(line) => write_line(&mut streams.output, line).await,
            Step::Stderr(line) => write_line(&mut streams.errors, line).await,
            Step::AwaitHandshake => connection.until(|server| server.info().is_some()).await,
            Step::Wait(time) => match timeout(time.unwrap_or(FOREVER), input.next_line()).await {
                Ok(Ok(Some(line))) => player.hear(serde_json::from_str(&line).unwrap_or_default()),
                Ok(_) => pending().await,
                Err(_) => {}
            },
            Step::Fail(message) => break (Reason::Failed, Some(Error::new(Code::ServerExited, message))),
            Step::End(End::Failed(error)) => break (Reason::Failed, Some(error)),
            Step::End(End::Idle) => break (Reason::Idle, None),
            Step::End(_) => break (Reason::Exited, None),
        }
    };
    connection.host.clock.sleep(LAST_WORDS).await;
    if reason != Reason::Exited {
        connection.stop(reason, cause);
    }
}

async fn write_line(stream: &mut DuplexStream, line: String) {
    // It fails only once the host has stopped reading.
    let _ = stream.write_all((line + "\n").as_bytes()).await;
}
