use std::sync::Arc;

use indexmap::IndexMap;
use serde_json::{Value, json};
use tokio::sync::Mutex;
use tokio_util::sync::CancellationToken;

use super::Record;
use crate::approvals::Decision;
use crate::base::{Error, Key, Result};
use crate::codex::requests::Queued;
use crate::threads::{History, Thread};
use crate::transcript::{Fields, Moment, Transcript};

const TITLE_CHARACTERS: usize = 80;

/// How soon the file has to be written.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Saving {
    No,
    /// Nothing would be lost that the next turn does not bring back.
    Soon,
    Now,
}

/// It outlives any one thread, and has one only while it is in use.
#[derive(Debug)]
pub struct Conversation {
    pub record: Record,
    pub is_listed: bool,
    pub thread: Option<Key>,
    /// An opening with an earlier number was given up, and its mode may be one that the user has left since.
    pub opening: u32,
    pub transcript: Transcript,
    /// The rest of what a window shows.
    pub fields: Fields,
    /// Its row in the list, as JSON.
    pub(super) row: String,
    pub(super) row_changed_at: Moment,
    pub(super) hurried_at: Moment,
    /// The record as of the last `publish`.
    published: Option<Record>,
    is_busy: bool,
    /// The approvals and questions that no answerer holds any more, as the app's own API lists them.
    prompts: IndexMap<String, Value>,
    queue: Vec<Queued>,
    pub has_commands: bool,
    /// A command has begun or ended since they were last listed.
    pub commands_may_differ: bool,
    /// The pages' calls that change it take turns, in the order in which they came.
    pub turn_to_change: Arc<Mutex<()>>,
    pub turn_to_read: Arc<Mutex<()>>,
    /// Cancelled by `interrupt()`, for the messages that are on their way.
    pub sending: CancellationToken,
    pub sends: usize,
    /// Cancelled when it turns out that another process has changed the history.
    pub history_as_shown: CancellationToken,
    /// Cancelled by a later `setMode()`.
    pub choosing_mode: CancellationToken,
    pub calls: usize,
}

impl Conversation {
    pub fn new(record: Record) -> Self {
        Self {
            record,
            is_listed: false,
            thread: None,
            opening: 0,
            transcript: Transcript::default(),
            fields: Fields::default(),
            row: String::new(),
            row_changed_at: Moment::default(),
            hurried_at: Moment::default(),
            published: None,
            is_busy: false,
            prompts: IndexMap::new(),
            queue: Vec::new(),
            has_commands: false,
            commands_may_differ: false,
            turn_to_change: Arc::default(),
            turn_to_read: Arc::default(),
            sending: CancellationToken::new(),
            sends: 0,
            history_as_shown: CancellationToken::new(),
            choosing_mode: CancellationToken::new(),
            calls: 0,
        }
    }

    /// True if releasing its thread would end something.
    pub fn does_work(&self) -> bool {
        self.is_busy || self.has_commands || self.commands_may_differ || !self.prompts.is_empty() || self.calls > 0
    }

    /// This runs after every message, so it only compares.
    pub fn differs_from(&self, thread: &Thread, is_pending: impl Fn(&str) -> bool) -> bool {
        let Record { mode, model, effort, collaboration_mode, binding, is_unconfirmed, .. } = &self.record;
        let is_named = |turn_id| binding.as_ref().is_some_and(|binding| binding.names(&thread.id, turn_id));
        thread.confirmations > 0
            && (self.is_busy != thread.is_working()
                || *mode != thread.rights.mode()
                || thread.settings.model.as_ref().is_some_and(|confirmed| confirmed != model)
                || *effort != thread.settings.effort
                || collaboration_mode.as_deref().unwrap_or("default") != thread.settings.mode().0
                || !thread.latest_turn.as_deref().is_none_or(is_named)
                || *is_unconfirmed != self.is_unconfirmed(thread)
                || !self.prompts.keys().all(|id| is_pending(id)))
    }

    pub fn follow(&mut self, thread: &Thread, is_pending: impl Fn(&str) -> bool) {
        if self.is_busy && !thread.is_working() {
            self.hurried_at = Moment::now();
        }
        let (record, settings) = (&mut self.record, &thread.settings);
        self.is_busy = thread.is_working();
        record.mode = thread.rights.mode();
        record.model = settings.model.clone().unwrap_or(std::mem::take(&mut record.model));
        record.effort = settings.effort.clone();
        record.collaboration_mode = Some(settings.mode().0).filter(|mode| *mode != "default").map(String::from);
        // Once every turn has been reverted, the thread is still the conversation's, with its queue.
        record.binding = thread.latest_turn.as_ref().map(|id| thread.binding_at(id)).or(record.binding.take());
        self.record.is_unconfirmed = self.is_unconfirmed(thread);
        self.keep_prompts(is_pending);
    }

    fn is_unconfirmed(&self, thread: &Thread) -> bool {
        self.record.binding.is_some() && thread.history != History::Stored
    }

    /// The server no longer has its thread, so nothing of it runs.
    pub fn thread_left(&mut self) {
        self.transcript.cut_short(|_, _| true);
        self.show_commands(Vec::new());
        self.commands_may_differ = false;
    }

    pub fn thread_removed(&mut self) {
        (self.thread, self.is_busy) = (None, false);
        self.keep_prompts(|_| false);
    }

    /// Codex has removed this turn and all later ones, and says only at the next resume how much context that leaves.
    pub fn reverted(&mut self, before_turn_id: &str) {
        self.transcript.revert(before_turn_id);
        self.record.usage = Value::Null;
    }

    pub fn show_commands(&mut self, commands: Vec<Value>) {
        self.has_commands = !commands.is_empty();
        self.fields.set("commands", commands);
    }

    /// A message is known by its `clientUserMessageId`, since Codex's own id changes whenever it is set aside.
    pub fn show_queue(&mut self, messages: Vec<Queued>) {
        let shown = |message: &Queued| json!({ "id": message.client_id(), "input": message.input() });
        self.fields.set("queue", messages.iter().map(shown).collect::<Vec<_>>());
        self.queue = messages;
    }

    pub fn has_queue(&self) -> bool {
        !self.queue.is_empty()
    }

    pub fn name_after(&mut self, text: &str) {
        if self.record.title.is_empty() {
            let words = text.split_whitespace().flat_map(|word| [" ", word]).skip(1);
            self.record.title = words.flat_map(str::chars).take(TITLE_CHARACTERS).collect();
        }
    }

    pub fn add_prompt(&mut self, id: String, prompt: Value) {
        self.prompts.insert(id, prompt);
        self.hurried_at = Moment::now();
        self.show_prompts();
    }

    pub fn has_question(&self, id: &str) -> bool {
        self.prompts.get(id).is_some_and(|prompt| !is_approval(prompt))
    }

    /// False if it has no such approval. An amendment outlasts the conversation, so only one that Codex offers is taken.
    pub fn check_decision(&self, id: &str, decision: &Value) -> Result<bool> {
        let Some(approval) = self.prompts.get(id).filter(|prompt| is_approval(prompt)) else { return Ok(false) };
        let (read, offers) = (Decision::read(decision), approval["decisions"].as_array());
        if json!(read) == *decision && (!read.is_amendment() || offers.is_some_and(|all| all.contains(decision))) {
            return Ok(true);
        }
        Err(Error::invalid(
            "Invalid decision: expected 'accept', 'acceptForSession', 'decline', 'cancel', or one of the approval's \
             decisions.",
        ))
    }

    fn keep_prompts(&mut self, is_pending: impl Fn(&str) -> bool) {
        if !self.prompts.keys().all(|id| is_pending(id)) {
            self.prompts.retain(|id, _| is_pending(id));
            self.show_prompts();
        }
    }

    fn show_prompts(&mut self) {
        let (approvals, questions): (Vec<_>, Vec<_>) = self.prompts.values().partition(|prompt| is_approval(prompt));
        self.fields.set("approvals", approvals);
        self.fields.set("questions", questions);
    }

    /// Brings what the windows are shown up to date with the record.
    pub(super) fn publish(&mut self) -> Saving {
        let Record { id, title, cwd, mode, model, effort, collaboration_mode, is_archived, usage, .. } = &self.record;
        let row = json!({
            "id": id, "title": title, "cwd": cwd, "isBusy": self.is_busy, "needsAnswer": !self.prompts.is_empty(),
        });
        let (row, published) = (row.to_string(), self.published.as_ref());
        let has_moved = published.is_none_or(|earlier| earlier.is_archived != *is_archived);
        if self.is_listed && (row != self.row || has_moved) {
            (self.row, self.row_changed_at) = (row, Moment::now());
        }
        self.fields.set("isBusy", self.is_busy);
        if !self.is_listed || published == Some(&self.record) {
            return Saving::No;
        }
        let context = usage["modelContextWindow"].as_u64().zip(usage["last"]["totalTokens"].as_u64());
        for (name, value) in [
            ("id", json!(id)),
            ("title", json!(title)),
            ("cwd", json!(cwd)),
            ("mode", json!(mode)),
            ("model", json!(model)),
            ("effort", json!(effort)),
            ("collaborationMode", json!(collaboration_mode.as_deref().unwrap_or("default"))),
            ("isArchived", json!(is_archived)),
            ("usage", usage.clone()),
            ("contextLeft", json!(context.map(|(window, used)| window.saturating_sub(used)))),
        ] {
            self.fields.set(name, value);
        }
        let is_same_otherwise = |earlier: &Record| {
            earlier.thread_id() == self.record.thread_id()
                && Record { binding: self.record.binding.clone(), usage: usage.clone(), ..earlier.clone() }
                    == self.record
        };
        let saving = if published.is_some_and(is_same_otherwise) { Saving::Soon } else { Saving::Now };
        self.published = Some(self.record.clone());
        saving
    }
}

fn is_approval(prompt: &Value) -> bool {
    prompt["decisions"].is_array()
}
