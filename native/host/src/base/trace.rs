//! Where a host's `tracing` goes: the app, a file, stderr or a recording. With none of them asked for, nothing is recorded.
//!
//! No span or event anywhere in this crate holds a prompt, an output, a token or an environment value, apart from the
//! field `cause`, which only a recording gets.

use std::fmt::Debug;
use std::io::Write;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use codex_guardian::trace_file;
use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::{Map, Value};
use tracing::field::{Field, Visit};
use tracing::span::{Attributes, Id, Record};
use tracing::{Dispatch, Event, Level, Metadata};
use tracing_subscriber::Registry;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::layer::{Context, Layer, SubscriberExt};
use tracing_subscriber::registry::SpanRef;

use super::{Error, Result};

/// The guardian writes its own steps to the trace file and the recording.
pub const GUARDIAN: &str = "codex_host::guardian";
const MAX_QUEUED: usize = 4096;

/// `CODEX_HOST_LOG` and `CODEX_HOST_TRACE`.
#[derive(Debug, Default, Deserialize)]
pub struct Settings {
    log: Option<String>,
    pub file: Option<PathBuf>,
}

pub type ToRecording = Box<dyn Fn(Map<String, Value>) + Send + Sync>;

/// Records are made while the state is locked, so they wait here for the outbox.
#[derive(Default)]
pub struct ForApp {
    pub is_wanted: AtomicBool,
    pub records: Mutex<Vec<Value>>,
}

/// `host` tells this host's records from those of the process's others.
pub fn dispatch(
    settings: &Settings,
    host: u64,
    for_app: Arc<ForApp>,
    recording: Option<ToRecording>,
) -> Result<Dispatch> {
    let filter = match &settings.log {
        None => Targets::new().with_default(Level::INFO),
        Some(text) => text.replace(' ', "").parse().map_err(|error| {
            Error::invalid(format!(
                "Invalid CODEX_HOST_LOG '{text}': {error}. Use a level such as debug, or module=level."
            ))
        })?,
    };
    if let Some(file) = &settings.file {
        trace_file::open(file).map_err(|error| {
            Error::invalid(format!(
                "Invalid CODEX_HOST_TRACE {}: {error}. Name a file in a folder that exists.",
                file.display()
            ))
        })?;
    }
    let to_stderr = settings.log.is_some() && settings.file.is_none();
    let outputs = Outputs { filter, host, file: settings.file.clone(), to_stderr, for_app, recording };
    Ok(Dispatch::new(Registry::default().with(outputs)))
}

struct Outputs {
    /// Applied to records only: a span that is filtered out still lends its fields.
    filter: Targets,
    host: u64,
    file: Option<PathBuf>,
    to_stderr: bool,
    for_app: Arc<ForApp>,
    recording: Option<ToRecording>,
}

struct SpanData {
    fields: Fields,
    opened: Instant,
}

#[derive(Default)]
struct Fields(Map<String, Value>);

impl Outputs {
    /// A replay needs the lifecycle, whatever the filter says.
    fn recording_for(&self, metadata: &Metadata<'_>) -> Option<&ToRecording> {
        self.recording.as_ref().filter(|_| *metadata.level() <= Level::INFO && metadata.target() != GUARDIAN)
    }

    fn wants(&self, metadata: &Metadata<'_>) -> bool {
        (self.file.is_some() || self.to_stderr || self.for_app.is_wanted.load(Ordering::Relaxed))
            && self.filter.would_enable(metadata.target(), metadata.level())
    }

    fn write(&self, metadata: &Metadata<'_>, span: Option<SpanRef<'_, Registry>>, Fields(mut own): Fields) {
        let event = own.shift_remove("message").unwrap_or_default();
        let mut record =
            trace_file::new_record(&metadata.level().as_str().to_lowercase(), event.as_str().unwrap_or_default());
        record.insert("host".into(), self.host.into());
        for span in span.iter().flat_map(|span| span.scope().from_root()) {
            record.insert("span".into(), span.name().into());
            record.extend(span.extensions().get::<SpanData>().into_iter().flat_map(|data| data.fields.0.clone()));
        }
        record.extend(own);
        self.recording_for(metadata).into_iter().for_each(|write| write(record.clone()));
        if !self.wants(metadata) {
            return;
        }
        record.shift_remove("cause");
        let record = Value::Object(record);

        // A log that cannot be written must not disturb what it describes.
        if let Some(file) = self.file.as_ref().filter(|_| metadata.target() != GUARDIAN) {
            let _ = trace_file::append(file, &record);
        }
        if self.to_stderr {
            let _ = std::io::stderr().write_all(format!("{record}\n").as_bytes());
        }
        let mut queued = self.for_app.records.lock();
        if self.for_app.is_wanted.load(Ordering::Relaxed) && queued.len() < MAX_QUEUED {
            queued.push(record);
        }
    }
}

impl Layer<Registry> for Outputs {
    fn on_new_span(&self, attributes: &Attributes<'_>, id: &Id, context: Context<'_, Registry>) {
        let mut fields = Fields::default();
        attributes.record(&mut fields);
        if let Some(span) = context.span(id) {
            span.extensions_mut().insert(SpanData { fields, opened: Instant::now() });
        }
    }

    fn on_record(&self, id: &Id, values: &Record<'_>, context: Context<'_, Registry>) {
        if let Some(span) = context.span(id)
            && let Some(data) = span.extensions_mut().get_mut::<SpanData>()
        {
            values.record(&mut data.fields);
        }
    }

    fn on_event(&self, event: &Event<'_>, context: Context<'_, Registry>) {
        if !self.wants(event.metadata()) && self.recording_for(event.metadata()).is_none() {
            return;
        }
        let (mut fields, span) = (Fields::default(), context.event_span(event));
        event.record(&mut fields);
        if let Some(opened) = span.as_ref().and_then(|span| Some(span.extensions().get::<SpanData>()?.opened)) {
            fields.0.insert("elapsedMs".into(), (opened.elapsed().as_millis() as u64).into());
        }
        self.write(event.metadata(), span, fields);
    }
}

impl Fields {
    fn set(&mut self, field: &Field, value: impl Into<Value>) {
        self.0.insert(field.name().into(), value.into());
    }
}

impl Visit for Fields {
    fn record_debug(&mut self, field: &Field, value: &dyn Debug) {
        self.set(field, format!("{value:?}"));
    }
    fn record_str(&mut self, field: &Field, value: &str) {
        // How an event gives fields whose names are not known when it is compiled.
        if field.name() == "json" {
            return self.0.extend(serde_json::from_str::<Map<_, _>>(value).unwrap_or_default());
        }
        self.set(field, value);
    }
    fn record_i64(&mut self, field: &Field, value: i64) {
        self.set(field, value);
    }
    fn record_u64(&mut self, field: &Field, value: u64) {
        self.set(field, value);
    }
    fn record_bool(&mut self, field: &Field, value: bool) {
        self.set(field, value);
    }
}

/// A value as it is spelled in JSON, without the quotes.
pub fn word(value: impl serde::Serialize) -> String {
    serde_json::to_string(&value).unwrap_or_default().trim_matches('"').to_owned()
}
