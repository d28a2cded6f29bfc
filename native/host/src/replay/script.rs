//! Reads one host's part of a recording: a script for each of its servers.

use std::fs::File;
use std::io::Read;
use std::path::PathBuf;

use codex_guardian::Exit;
use codex_guardian::trace_file::MAX_RECORDING_BYTES;
use indexmap::IndexMap;
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use crate::base::{Code, Error, Result};
use crate::recording::{FORMAT, VERSION};

/// What `replay()` puts into the host's `launch`.
#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Settings {
    pub file: PathBuf,
    /// Without it, nothing is waited for.
    pub speed: Option<f64>,
    /// Counted from 1 among the file's hosts. Without it, the last that has started a server.
    pub host: Option<usize>,
}

pub struct Recording {
    /// For errors.
    pub name: String,
    pub scripts: Vec<Script>,
    /// Stands in for the recorded home, where the host would otherwise read the user's login and write its notes.
    pub home: PathBuf,
}

#[derive(Default)]
pub struct Script {
    pub lines: Vec<Line>,
    pub end: End,
    pub exit: Exit,
}

pub struct Line {
    pub number: usize,
    /// In milliseconds.
    pub time: f64,
    pub content: Content,
}

pub enum Content {
    Sent(Value),
    Received(String),
    Stderr(String),
    HandshakeComplete,
    /// The moment of `Script::end`.
    End,
}

#[derive(Debug, Default, Clone)]
pub enum End {
    /// The app died or the file was full, or the file has been cut since.
    #[default]
    CutOff,
    /// By the app's `stop()` or `close()`.
    Closed,
    Idle,
    Exited,
    /// The host gave the server up.
    Failed(Error),
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Fields<'a> {
    format: Option<String>,
    v: Option<u64>,
    time: f64,
    pid: u32,
    /// On the guardian's lines.
    app_pid: Option<u32>,
    host: Option<u64>,
    server: Option<u64>,
    sent: Option<Value>,
    #[serde(borrow)]
    received: Option<&'a RawValue>,
    stderr: Option<String>,
    event: Option<String>,
    reason: Option<String>,
    error: Option<Value>,
    cause: Option<String>,
    code: Option<i32>,
    signal: Option<i32>,
}

#[derive(Default)]
struct RecordedHost {
    id: (u32, Option<u64>),
    servers: IndexMap<u64, Script>,
    is_full: bool,
    /// The first line that could not be read while this host was recording.
    unreadable: Option<usize>,
    /// Its own lines go on after that one, so something of it may be missing.
    has_hole: bool,
}

impl Recording {
    pub fn read(settings: &Settings) -> Result<Self> {
        let invalid =
            |problem: String| Error::invalid(format!("Cannot replay {}: {problem}.", settings.file.display()));
        let mut bytes = Vec::new();
        // A line break that has become two bytes on the way can make a full recording a little larger.
        File::open(&settings.file)
            .and_then(|file| file.take(2 * MAX_RECORDING_BYTES).read_to_end(&mut bytes))
            .map_err(|error| invalid(format!("{error}. Name a file that `record` has written")))?;
        let hosts = hosts_in(&String::from_utf8_lossy(&bytes)).map_err(invalid)?;
        let used = (1..).zip(hosts).filter(|(_, host)| !host.servers.is_empty());
        let mut used: IndexMap<usize, RecordedHost> = used.collect();
        let chosen = settings.host.or(used.last().map(|(number, _)| *number));
        let host =
            chosen.and_then(|number| used.shift_remove(&number)).ok_or_else(|| match Vec::from_iter(used.keys()) {
                numbers if numbers.is_empty() => {
                    invalid("no server was started in it. Record again, and use the host".into())
                }
                numbers => invalid(format!("`host` has to be one of {numbers:?}, as `codex-host trace` numbers them")),
            })?;
        if let Some(number) = host.unreadable.filter(|_| host.has_hole) {
            return Err(invalid(format!("line {number} is damaged. Mend it, or delete it and all that follows")));
        }
        let home = std::env::temp_dir().join(format!("codex-host-replay-{}", crate::bridge::random_id()));
        let among =
            chosen.filter(|_| !used.is_empty()).map(|number| format!(" (its host {number}; `host` picks another)"));
        let name = format!("{}{}", settings.file.display(), among.unwrap_or_default());
        Ok(Self { name, scripts: host.servers.into_values().collect(), home })
    }
}

impl Drop for Recording {
    fn drop(&mut self) {
        // It exists only if the host has had something to note.
        let _ = std::fs::remove_dir_all(&self.home);
    }
}

fn hosts_in(text: &str) -> std::result::Result<Vec<RecordedHost>, String> {
    let mut hosts: Vec<RecordedHost> = Vec::new();
    let lines = (1..).zip(text.trim_start_matches('\u{feff}').lines());
    for (number, line) in lines.filter(|(_, line)| !line.trim().is_empty()) {
        match serde_json::from_str::<Fields>(line) {
            Ok(header) if header.format.as_deref() == Some(FORMAT) => match header.v {
                Some(VERSION) => hosts.push(RecordedHost { id: (header.pid, header.host), ..RecordedHost::default() }),
                _ => return Err(format!("line {number} is of a later version of the format. Update codex-host")),
            },
            Ok(fields) => {
                let own = hosts.iter_mut().rfind(|host| host.id == (fields.app_pid.unwrap_or(fields.pid), fields.host));
                own.into_iter().for_each(|host| host.add(number, &fields));
            }
            Err(_) => hosts.iter_mut().for_each(|host| _ = host.unreadable.get_or_insert(number)),
        }
    }
    if hosts.is_empty() {
        return Err(
            "it is no recording. Name a file that `record` or CODEX_HOST_RECORD has written, as it was written. \
                    The file of CODEX_HOST_TRACE has no messages"
                .into(),
        );
    }
    Ok(hosts)
}

impl RecordedHost {
    fn add(&mut self, number: usize, fields: &Fields<'_>) {
        let event = fields.event.as_deref();
        self.has_hole |= self.unreadable.is_some() && fields.app_pid.is_none();
        self.is_full |= event == Some("recording full");
        let Some(server) = fields.server.filter(|_| !self.is_full) else { return };
        let script = self.servers.entry(server).or_default();
        // What an exiting server has said last can be read after the news of its exit.
        let is_open = matches!(script.end, End::CutOff | End::Exited);
        let content = match (fields, event) {
            (_, Some("server exited")) => return script.exit = Exit { code: fields.code, signal: fields.signal },
            (_, Some("stopping")) => {
                script.end = end_of(fields);
                Content::End
            }
            (_, Some("handshake complete")) => Content::HandshakeComplete,
            (Fields { sent: Some(message), .. }, _) if is_open => Content::Sent(message.clone()),
            (Fields { received: Some(raw), .. }, _) if is_open => {
                Content::Received(serde_json::from_str(raw.get()).unwrap_or_else(|_| raw.get().into()))
            }
            (Fields { stderr: Some(text), .. }, _) if is_open => Content::Stderr(text.clone()),
            _ => return,
        };
        script.lines.push(Line { number, time: fields.time, content });
    }
}

fn end_of(stopping: &Fields<'_>) -> End {
    match stopping.reason.as_deref() {
        Some("closed") => End::Closed,
        Some("idle") => End::Idle,
        Some("failed") => {
            let code = stopping.error.as_ref().and_then(|code| Code::deserialize(code).ok());
            End::Failed(Error::new(code.unwrap_or(Code::ServerExited), stopping.cause.clone().unwrap_or_default()))
        }
        _ => End::Exited,
    }
}
