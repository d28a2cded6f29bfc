//! One item, and the only place that knows where a delta belongs in it.

use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::items::MAX_BYTES;
use super::{Moment, Patch, Path, Seen};
use crate::wire::{Notification, decode};

/// A reasoning part's index is the server's word, and must not size an array.
const MAX_PARTS: usize = 4096;
/// Counted for each item beside its text, so that tiny items reach a limit too.
const OVERHEAD_BYTES: usize = 256;

/// What a notification does to an item.
#[derive(Debug, Clone, Copy)]
pub enum Change<'a> {
    Put {
        json: &'a RawValue,
        is_open: bool,
    },
    /// `text` is still escaped.
    Append {
        item_id: &'a str,
        field: Field,
        text: &'a str,
    },
    Edits {
        item_id: &'a str,
        changes: &'a RawValue,
    },
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Field {
    Text,
    Output,
    Summary(usize),
    Content(usize),
}

#[derive(Debug)]
pub struct Item {
    pub id: String,
    pub kind: String,
    /// It has started and not completed.
    pub is_open: bool,
    /// As Codex last sent it whole.
    json: Box<str>,
    /// The deltas since then, still escaped.
    streams: Vec<(Field, String)>,
    streamed_bytes: usize,
    /// Also tells it from every other item.
    created_at: Moment,
    replaced_at: Moment,
    changed_at: Moment,
}

impl<'a> Change<'a> {
    pub fn read(notification: &'a Notification<'_>) -> Option<Self> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
        struct Params<'a> {
            item: Option<&'a RawValue>,
            changes: Option<&'a RawValue>,
            summary_index: Option<usize>,
            content_index: Option<usize>,
        }
        let (params, item_id) = (|| decode::<Params>(notification.params), notification.route.item_id.as_deref());
        let within_limit = |index: &usize| *index < MAX_PARTS;
        let field = match &*notification.method {
            "item/started" => return Some(Self::Put { json: params()?.item?, is_open: true }),
            "item/completed" => return Some(Self::Put { json: params()?.item?, is_open: false }),
            "item/fileChange/patchUpdated" => {
                return Some(Self::Edits { item_id: item_id?, changes: params()?.changes? });
            }
            "item/agentMessage/delta" | "item/plan/delta" => Field::Text,
            "item/commandExecution/outputDelta" => Field::Output,
            "item/reasoning/summaryTextDelta" => Field::Summary(params()?.summary_index.filter(within_limit)?),
            "item/reasoning/textDelta" => Field::Content(params()?.content_index.filter(within_limit)?),
            _ => return None,
        };
        Some(Self::Append { item_id: item_id?, field, text: notification.delta.as_ref()?.text })
    }
}

/// Electron's allocator copies a text each time it grows, which would hold a long one twice. Pages that stay untouched
/// cost nothing.
fn append(stream: &mut String, text: &str) {
    if stream.len() > MAX_BYTES / 8 && stream.len() + text.len() > stream.capacity() {
        stream.reserve(MAX_BYTES);
    }
    *stream += text;
}

impl Field {
    fn place(self) -> (&'static str, Option<usize>) {
        match self {
            Self::Text => ("text", None),
            Self::Output => ("aggregatedOutput", None),
            Self::Summary(index) => ("summary", Some(index)),
            Self::Content(index) => ("content", Some(index)),
        }
    }

    fn belongs_to(self, kind: &str) -> bool {
        match self {
            Self::Text => matches!(kind, "agentMessage" | "plan"),
            Self::Output => kind == "commandExecution",
            Self::Summary(_) | Self::Content(_) => kind == "reasoning",
        }
    }
}

impl Item {
    /// `None` if it has no id.
    pub fn new(json: &RawValue, is_open: bool) -> Option<Self> {
        #[derive(Deserialize)]
        struct Head {
            id: String,
            #[serde(default)]
            r#type: String,
        }
        let (Head { id, r#type: kind }, now) = (decode(json)?, Moment::now());
        Some(Self {
            id,
            kind,
            is_open,
            json: json.get().into(),
            streams: Vec::new(),
            streamed_bytes: 0,
            created_at: now,
            replaced_at: now,
            changed_at: now,
        })
    }

    pub fn is_command(&self) -> bool {
        self.kind == "commandExecution"
    }

    pub fn size(&self) -> usize {
        self.json.len() + self.streamed_bytes + OVERHEAD_BYTES
    }

    pub fn streamed_bytes(&self) -> usize {
        self.streamed_bytes
    }

    /// Takes a change that names it.
    pub fn apply(&mut self, change: Change<'_>) {
        match change {
            Change::Append { field, text, .. } if field.belongs_to(&self.kind) => {
                match self.streams.iter_mut().rfind(|(own, _)| *own == field) {
                    Some((_, stream)) => append(stream, text),
                    None => self.streams.push((field, text.into())),
                }
                (self.streamed_bytes, self.changed_at) = (self.streamed_bytes + text.len(), Moment::now());
            }
            Change::Edits { changes, .. } if self.kind == "fileChange" => {
                let mut item = self.folded();
                item["changes"] = json!(changes);
                self.replace(item.to_string().into());
            }
            _ => {}
        }
    }

    pub(super) fn replace_with(&mut self, later: Self) {
        (self.kind, self.is_open) = (later.kind, later.is_open);
        self.replace(later.json);
    }

    pub(super) fn drop_streamed(&mut self) {
        let json = std::mem::take(&mut self.json);
        self.replace(json);
    }

    /// For an item that Codex will never complete. It keeps what was streamed, and if it has a status it has failed.
    pub fn cut_short(&mut self) -> Value {
        let mut item = self.folded();
        if let Some(status) = item.get_mut("status") {
            *status = json!("failed");
        }
        self.is_open = false;
        self.replace(item.to_string().into());
        item
    }

    fn replace(&mut self, json: Box<str>) {
        (self.json, self.streams, self.streamed_bytes) = (json, Vec::new(), 0);
        self.replaced_at = Moment::now();
        self.changed_at = self.replaced_at;
    }

    fn folded(&self) -> Value {
        let mut item: Value = serde_json::from_str(&self.json).unwrap_or_else(|_| json!({ "id": self.id }));
        for (field, stream) in &self.streams {
            let (name, index) = field.place();
            let mut place = &mut item[name];
            if let Some(index) = index {
                let mut parts = place.as_array().cloned().unwrap_or_default();
                parts.resize(parts.len().max(index + 1), json!(""));
                *place = parts.into();
                place = &mut place[index];
            }
            let streamed: String = serde_json::from_str(&format!("\"{stream}\"")).unwrap_or_default();
            *place = json!(format!("{}{streamed}", place.as_str().unwrap_or_default()));
        }
        item
    }

    pub(super) fn json(&self) -> &str {
        &self.json
    }

    /// `list` is the path of the items.
    pub(super) fn write_changes(&self, patch: &mut Patch, list: &Path, seen: &mut Seen) {
        if self.replaced_at > seen.at {
            patch.set(&list.to(&self.id), &self.json);
        }
        if self.changed_at > seen.at {
            self.write_streams(patch, list, seen, self.replaced_at > seen.at);
        }
    }

    pub(super) fn write_streams(&self, patch: &mut Patch, list: &Path, seen: &mut Seen, from_start: bool) {
        let known = seen.lengths.remove(&self.created_at).filter(|_| !from_start).unwrap_or_default();
        for (number, (field, stream)) in self.streams.iter().enumerate() {
            let known = known.get(number).copied();
            if known != Some(stream.len()) {
                let (name, index) = field.place();
                let path = list.to(&self.id).to(name);
                patch
                    .append(&index.into_iter().fold(path, |path, index| path.to(index)), &stream[known.unwrap_or(0)..]);
            }
        }
        if !self.streams.is_empty() {
            seen.lengths.insert(self.created_at, self.streams.iter().map(|(_, stream)| stream.len()).collect());
        }
    }
}
