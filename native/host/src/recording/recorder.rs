//! Writes a recording on a thread of its own, so that neither a slow disk nor the search for secrets holds up a pipe.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Write};
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, UNIX_EPOCH};

use codex_guardian::trace_file::MAX_RECORDING_BYTES;
use serde_json::value::RawValue;
use serde_json::{Map, Value, json};
use tokio::sync::oneshot;

use super::secrets::Secrets;
use super::{FORMAT, VERSION, file};
use crate::wire::Framer;

/// The rest of the file is kept for the lifecycle, so that even a full recording says how each server ended.
const MAX_WIRE_BYTES: u64 = MAX_RECORDING_BYTES - (4 << 20);
/// About what a line takes besides its message.
const LINE_OVERHEAD: u64 = 64;
const BATCH_BYTES: usize = 256 << 10;
const LONGEST_FLUSH: Duration = Duration::from_secs(20);

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Stream {
    Sent,
    Received,
    Stderr,
}

enum Entry {
    Bytes { server: u64, stream: Stream, bytes: Vec<u8> },
    Lifecycle(Map<String, Value>),
    Secrets(Value),
    Full,
    Flush(oneshot::Sender<()>),
    Close(oneshot::Sender<()>),
}

/// The thread ends when this is closed or dropped.
pub struct Recorder {
    entries: Sender<(Duration, Entry)>,
    /// No more is handed over than fits the file, which is what limits the queue.
    handed_over: AtomicU64,
}

impl Recorder {
    /// `host` tells this host's lines from those of the process's others.
    pub fn start(path: &Path, host: u64) -> io::Result<Self> {
        let mut file = file::open(path)?;
        let (time, pid, system) = (milliseconds(now()), std::process::id(), std::env::consts::OS);
        let header = json!({
            "format": FORMAT, "v": VERSION, "time": time, "pid": pid, "host": host,
            "hostVersion": env!("CARGO_PKG_VERSION"), "system": system,
        });
        file.write_all(format!("{header}\n").as_bytes())?;
        let (entries, queue) = mpsc::channel();
        let writer = Writer {
            file,
            host,
            batch: String::new(),
            size: 0,
            is_full: false,
            framers: HashMap::new(),
            secrets: Secrets::default(),
        };
        std::thread::Builder::new().name("codex-host-record".into()).spawn(move || writer.run(&queue))?;
        Ok(Self { entries, handed_over: AtomicU64::new(0) })
    }

    /// Any piece of one of a server's streams.
    pub fn bytes(&self, server: u64, stream: Stream, bytes: &[u8]) {
        let size = bytes.len() as u64 + LINE_OVERHEAD;
        if self.handed_over.load(Ordering::Relaxed) <= MAX_WIRE_BYTES {
            let fits = self.handed_over.fetch_add(size, Ordering::Relaxed) + size <= MAX_WIRE_BYTES;
            self.send(if fits { Entry::Bytes { server, stream, bytes: bytes.into() } } else { Entry::Full });
        }
    }

    pub fn lifecycle(&self, record: Map<String, Value>) {
        if self.handed_over.load(Ordering::Relaxed) <= MAX_WIRE_BYTES
            || self.handed_over.fetch_add(LINE_OVERHEAD, Ordering::Relaxed) < 2 * MAX_RECORDING_BYTES
        {
            self.send(Entry::Lifecycle(record));
        }
    }

    /// What this holds under a secret's name is hidden from now on, wherever it shows up.
    pub fn learn_secrets(&self, holder: Value) {
        self.send(Entry::Secrets(holder));
    }

    /// For the end of a server. Returns when all that it has said is in the file.
    pub async fn flush(&self) {
        self.wait_for(Entry::Flush).await;
    }

    /// Returns when the file is let go of. Until then Windows would not delete its folder.
    pub async fn close(&self) {
        self.wait_for(Entry::Close).await;
    }

    async fn wait_for(&self, entry: fn(oneshot::Sender<()>) -> Entry) {
        let (done, written) = oneshot::channel();
        self.send(entry(done));
        let _ = tokio::time::timeout(LONGEST_FLUSH, written).await;
    }

    fn send(&self, entry: Entry) {
        // The thread has ended if the disk was full. A recording must not disturb what it describes.
        let _ = self.entries.send((now(), entry));
    }
}

struct Writer {
    file: File,
    host: u64,
    /// Whole lines, which go out in one write so that another process's cannot come between.
    batch: String,
    /// Of the file, before `batch`.
    size: u64,
    is_full: bool,
    framers: HashMap<(u64, Stream), Framer>,
    secrets: Secrets,
}

impl Writer {
    /// Ends at the first failure, which leaves a recording that is cut off and has no hole.
    fn run(mut self, queue: &Receiver<(Duration, Entry)>) -> io::Result<()> {
        while let Ok(first) = queue.recv() {
            self.size = self.file.metadata()?.len();
            for (time, entry) in [first].into_iter().chain(queue.try_iter()) {
                if let Some(closed) = self.take(time, entry)? {
                    self.write_batch()?;
                    drop(self);
                    let _ = closed.send(());
                    return Ok(());
                }
                if self.batch.len() > BATCH_BYTES {
                    self.write_batch()?;
                }
            }
            self.write_batch()?;
        }
        Ok(())
    }

    /// Returns whom to tell, if the file is to be closed.
    fn take(&mut self, time: Duration, entry: Entry) -> io::Result<Option<oneshot::Sender<()>>> {
        match entry {
            Entry::Close(closed) => return Ok(Some(closed)),
            Entry::Bytes { server, stream, bytes } => self.frame(time, server, stream, &bytes),
            Entry::Lifecycle(mut record) => {
                record.retain(|name, _| !["time", "pid", "host"].contains(&name.as_str()));
                let mut record = Value::Object(record);
                self.secrets.hide_in(&mut record);
                let fields = record.to_string();
                self.add_line(time, &fields[1..fields.len() - 1], MAX_RECORDING_BYTES);
            }
            Entry::Secrets(holder) => self.secrets.learn_from(&holder),
            Entry::Full => self.cut(time),
            Entry::Flush(done) => {
                // A dying program's last words often lack their line break.
                for server in
                    self.framers.keys().filter(|key| key.1 == Stream::Stderr).map(|key| key.0).collect::<Vec<_>>()
                {
                    self.frame(time, server, Stream::Stderr, b"\n");
                }
                self.framers.clear();
                self.write_batch()?;
                let _ = done.send(());
            }
        }
        Ok(None)
    }

    fn frame(&mut self, time: Duration, server: u64, stream: Stream, mut bytes: &[u8]) {
        while !bytes.is_empty() && !self.is_full {
            let framer = self.framers.entry((server, stream)).or_insert_with(|| Framer::new(MAX_WIRE_BYTES as usize));
            let fits = match framer.next_line(&mut bytes) {
                Ok(Some(line)) if !line.trim_ascii().is_empty() => {
                    let field = self.field_for(stream, &String::from_utf8_lossy(line.trim_ascii_end()), &line);
                    self.add_line(time, &format!(r#""server":{server},{field}"#), MAX_WIRE_BYTES)
                }
                outcome => outcome.is_ok(),
            };
            if !fits {
                self.cut(time);
            }
        }
    }

    /// A message without a secret stays as it was written. A line that is no JSON object becomes a string.
    fn field_for(&mut self, stream: Stream, line: &str, bytes: &[u8]) -> String {
        let name = match stream {
            Stream::Sent => "sent",
            Stream::Received => "received",
            Stream::Stderr => return format!(r#""stderr":{}"#, json!(self.secrets.hide_in_stream("stderr", line))),
        };
        match serde_json::from_slice::<Value>(bytes) {
            Ok(mut message) if message.is_object() => match self.secrets.hide_in_message(&mut message) {
                true => format!(r#""{name}":{message}"#),
                false => format!(r#""{name}":{line}"#),
            },
            _ => {
                // It may still be a message, such as one that is nested too deeply to be parsed here.
                let hidden = self.secrets.hide_in_text(line);
                let is_message = hidden.starts_with('{') && serde_json::from_str::<&RawValue>(&hidden).is_ok();
                if is_message { format!(r#""{name}":{hidden}"#) } else { format!(r#""{name}":{}"#, json!(hidden)) }
            }
        }
    }

    fn cut(&mut self, time: Duration) {
        if !std::mem::replace(&mut self.is_full, true) {
            self.framers.clear();
            self.add_line(time, r#""level":"warn","event":"recording full""#, MAX_RECORDING_BYTES);
        }
    }

    /// False if the file would be larger than `limit`.
    fn add_line(&mut self, time: Duration, fields: &str, limit: u64) -> bool {
        let (time, pid, host) = (milliseconds(time), std::process::id(), self.host);
        let line = format!("{{\"time\":{time},\"pid\":{pid},\"host\":{host},{fields}}}\n");
        let fits = self.size + (self.batch.len() + line.len()) as u64 <= limit;
        if fits {
            self.batch += &line;
        }
        fits
    }

    fn write_batch(&mut self) -> io::Result<()> {
        self.size += self.batch.len() as u64;
        self.file.write_all(std::mem::take(&mut self.batch).as_bytes())
    }
}

fn now() -> Duration {
    UNIX_EPOCH.elapsed().unwrap_or_default()
}

fn milliseconds(time: Duration) -> f64 {
    time.as_micros() as f64 / 1000.0
}
