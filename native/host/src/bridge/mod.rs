//! What a bridge knows: its conversations, the windows that show them, and what a page may ask for.

mod conversation;
mod page_call;
mod record;
mod window;

use std::fs::File;
use std::sync::Arc;
use std::time::Duration;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use tokio::sync::Mutex;
use ts_rs::TS;

pub use self::conversation::{Conversation, Saving};
pub use self::page_call::{ClientCall, ConversationCall, PageCall, PageInput, PageMessage};
pub use self::record::{Contents, Record, random_id};
pub use self::window::{View, Window};
use crate::base::{Code, Error, Key, Result};
use crate::transcript::{Fields, Moment, Patch, Path};

const MAX_CONVERSATIONS: usize = 10_000;
/// This many keep their turns after nobody has a use for them, since those have more than Codex has stored.
const MAX_REMEMBERED: usize = 16;
const MAX_REMEMBERED_BYTES: usize = 4 << 20;

/// Names a conversation.
#[derive(Debug, Clone, Serialize, Deserialize, TS)]
#[ts(rename = "ConversationAddress")]
pub struct Address {
    pub bridge: Key,
    pub id: String,
}

/// A thread that the app has been asked to open for a conversation.
#[derive(Debug, Serialize, Deserialize, TS)]
#[ts(rename = "ConversationOpening")]
pub struct Opening {
    pub address: Address,
    pub number: u32,
}

#[derive(Debug)]
pub struct Bridge {
    pub path: String,
    pub release_after: Duration,
    /// Held from the moment that the file has been read. No other bridge can use the file meanwhile.
    pub file_lock: Option<File>,
    /// One task at a time reads or writes the file.
    pub file_turn: Arc<Mutex<()>>,
    pub saving: Saving,
    /// The first try to read the file is over, so there is something to tell the windows.
    pub is_announced: bool,
    pub is_closing: bool,
    /// Oldest first.
    pub conversations: IndexMap<String, Conversation>,
    pub windows: IndexMap<Key, Window>,
    /// What every window is told beside the lists.
    pub fields: Fields,
    /// When a turn last ended or a prompt opened. Neither waits for the next frame.
    pub hurried_at: Moment,
    rows_changed_at: Moment,
    arranged_at: Moment,
    /// Those that have turns in memory and no use for them, the latest last.
    remembered: Vec<String>,
}

impl Bridge {
    pub fn new(path: String, release_after: Duration) -> Self {
        Self {
            path,
            release_after,
            file_lock: None,
            file_turn: Arc::default(),
            saving: Saving::No,
            is_announced: false,
            is_closing: false,
            conversations: IndexMap::new(),
            windows: IndexMap::new(),
            fields: Fields::default(),
            hurried_at: Moment::default(),
            rows_changed_at: Moment::default(),
            arranged_at: Moment::now(),
            remembered: Vec::new(),
        }
    }

    pub fn closed() -> Error {
        Error::new(Code::Closed, "The bridge to Codex is closed.")
    }

    pub fn is_being_saved(&self) -> bool {
        self.file_turn.try_lock().is_err()
    }

    pub fn listed(&self, id: &str) -> Result<&Conversation> {
        let message = "There is no such conversation. Take the id from client.conversations.";
        let conversation = self.conversations.get(id).filter(|conversation| conversation.is_listed);
        conversation.ok_or_else(|| Error::new(Code::ThreadNotFound, message))
    }

    /// It is neither shown nor stored until it `is_listed`.
    pub fn add(&mut self, record: Record) -> Result<()> {
        if self.conversations.len() >= MAX_CONVERSATIONS {
            let message = format!("{} has {MAX_CONVERSATIONS} conversations. Delete some first.", self.path);
            return Err(Error::new(Code::Overloaded, message));
        }
        self.conversations.insert(record.id.clone(), Conversation::new(record));
        Ok(())
    }

    pub fn add_stored(&mut self, record: Record) {
        let id = record.id.clone();
        self.conversations.insert(id.clone(), Conversation::new(record));
        self.change(&id, |conversation| conversation.is_listed = true);
    }

    pub fn remove(&mut self, id: &str) {
        if self.conversations.shift_remove(id).is_some_and(|conversation| conversation.is_listed) {
            (self.arranged_at, self.saving) = (Moment::now(), Saving::Now);
        }
    }

    /// The way to change a conversation's record, or anything else that its row in the list shows.
    pub fn change<T>(&mut self, id: &str, change: impl FnOnce(&mut Conversation) -> T) -> Option<T> {
        let conversation = self.conversations.get_mut(id)?;
        let place = |conversation: &Conversation| (conversation.is_listed, conversation.record.is_archived);
        let before = place(conversation);
        let value = change(conversation);
        if place(conversation) != before {
            self.arranged_at = Moment::now();
        }
        self.saving = self.saving.max(conversation.publish());
        self.hurried_at = self.hurried_at.max(conversation.hurried_at);
        self.rows_changed_at = self.rows_changed_at.max(conversation.row_changed_at);
        Some(value)
    }

    /// The position of the oldest turn that a window shows of it. `None` if no window has it open.
    pub fn first_shown(&self, id: &str) -> Option<i64> {
        let views = self.windows.values().flat_map(|window| window.views.values());
        views.filter(|view| view.conversation == id).map(|view| view.first).min()
    }

    /// For a conversation that may have lost its last window, or its thread.
    pub fn remember(&mut self, id: &str) {
        self.remembered.retain(|other| other != id);
        self.remembered.push(id.into());
        let oldest = (self.remembered.len() > MAX_REMEMBERED).then(|| self.remembered.remove(0));
        let is_large = self.conversations.get(id).is_some_and(|it| it.transcript.size() > MAX_REMEMBERED_BYTES);
        for id in oldest.as_deref().into_iter().chain(is_large.then_some(id)) {
            if self.first_shown(id).is_none()
                && let Some(conversation) = self.conversations.get_mut(id).filter(|it| it.thread.is_none())
            {
                conversation.transcript.clear();
            }
        }
    }

    pub fn remove_window(&mut self, key: Key) {
        let Some(window) = self.windows.shift_remove(&key) else { return };
        window.gone.cancel();
        window.views.values().for_each(|view| self.remember(&view.conversation));
    }

    pub fn contents(&self) -> String {
        let listed = self.conversations.values().rev().filter(|conversation| conversation.is_listed);
        Contents::write(listed.map(|conversation| &conversation.record))
    }

    pub fn has_news_for(&self, window: &Window) -> bool {
        let has_changed = |view: &View| self.conversations.get(&view.conversation).is_some_and(|it| view.is_behind(it));
        self.is_announced && (self.lists_changed_at() > window.seen_lists_at || window.views.values().any(has_changed))
    }

    /// What a window lacks, as one message. `reply` is a member of it.
    pub fn take_message(&mut self, key: Key, reply: Option<&str>) -> Option<String> {
        let since = self.windows.get(&key)?.seen_lists_at;
        let lists = (self.is_announced && self.lists_changed_at() > since).then(|| self.lists_patch(since));
        let window = self.windows.get_mut(&key)?;
        let mut patches = Vec::new();
        if let Some(patch) = lists {
            window.seen_lists_at = Moment::now();
            patches.push(format!("[0,{patch}]"));
        }
        for (number, view) in &mut window.views {
            let conversation = self.conversations.get(&view.conversation).filter(|it| view.is_behind(it));
            let patch = conversation.map(|conversation| view.catch_up(conversation)).filter(|patch| !patch.is_empty());
            patches.extend(patch.map(|patch| format!("[{number},{patch}]")));
        }
        (!patches.is_empty() || reply.is_some()).then(|| window.message(&patches, reply))
    }

    fn lists_changed_at(&self) -> Moment {
        self.rows_changed_at.max(self.arranged_at).max(self.fields.changed_at)
    }

    fn lists_patch(&self, since: Moment) -> Patch {
        let mut patch = Patch::default();
        self.fields.write(&mut patch, &Path::default(), since);
        for (name, is_archived) in [("conversations", false), ("archived", true)] {
            let path = Path::default().to(name);
            let members = || {
                let all = self.conversations.values().rev();
                all.filter(move |it| it.is_listed && it.record.is_archived == is_archived)
            };
            if since == Moment::default() {
                patch.set_list(&path, members().map(|conversation| conversation.row.as_str()));
                continue;
            }
            for conversation in members().filter(|conversation| conversation.row_changed_at > since) {
                patch.set(&path.to(&conversation.record.id), &conversation.row);
            }
            if self.arranged_at > since {
                patch.arrange(&path, members().map(|conversation| conversation.record.id.as_str()));
            }
        }
        patch
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::permissions::Mode;

    #[test]
    fn a_prompt_does_not_wait_for_the_next_frame_and_a_title_does() {
        let record = Record::new("/".into(), Mode::ReadOnly, String::new());
        let (id, mut bridge) = (record.id.clone(), Bridge::new(String::new(), Duration::ZERO));
        bridge.add_stored(record);
        let frame = Moment::now();
        bridge.change(&id, |conversation| conversation.name_after("A title"));
        assert!(bridge.hurried_at < frame);
        bridge.change(&id, |conversation| conversation.add_prompt("prompt".into(), json!({})));
        assert!(bridge.hurried_at > frame);
    }
}
