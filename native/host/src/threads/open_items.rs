//! The items that have started and not completed, so that the host can complete them if the server is lost.

use serde_json::{Value, json};

use crate::transcript::{Change, Item};
use crate::wire::Notification;

/// Beyond this many, the oldest is forgotten.
const MAX_ITEMS: usize = 256;
/// Codex itself keeps about this much of a command's output.
const MAX_STREAMED_BYTES: usize = 1 << 20;

#[derive(Debug, Default)]
pub struct OpenItems(Vec<OpenItem>);

#[derive(Debug)]
pub struct OpenItem {
    pub thread_id: String,
    pub turn_id: String,
    pub item: Item,
}

impl OpenItems {
    /// Takes any notification but `item/completed`.
    pub fn fold(&mut self, notification: &Notification<'_>) {
        let route = &notification.route;
        let thread_id = route.thread_id.as_deref().unwrap_or_default();
        match Change::read(notification) {
            Some(Change::Put { json, .. }) => {
                let Some(item) = Item::new(json, true) else { return };
                self.complete(thread_id, &item.id);
                if self.0.len() == MAX_ITEMS {
                    self.0.remove(0);
                }
                let turn_id = route.turn_id.as_deref().unwrap_or_default().into();
                self.0.push(OpenItem { thread_id: thread_id.into(), turn_id, item });
            }
            Some(change @ (Change::Append { item_id, .. } | Change::Edits { item_id, .. })) => {
                let named = self.0.iter_mut().rfind(|open| open.item.id == item_id && open.thread_id == thread_id);
                if let Some(open) = named.filter(|open| open.item.streamed_bytes() < MAX_STREAMED_BYTES) {
                    open.item.apply(change);
                }
            }
            None => {}
        }
    }

    pub fn complete(&mut self, thread_id: &str, id: &str) {
        self.0.retain(|open| open.item.id != id || open.thread_id != thread_id);
    }

    pub fn take(&mut self, is_meant: impl Fn(&OpenItem) -> bool) -> Vec<OpenItem> {
        self.0.extract_if(.., |item| is_meant(item)).collect()
    }
}

impl OpenItem {
    /// The parameters of an `item/completed`.
    pub fn into_completion(mut self, now_ms: u64) -> Value {
        let item = self.item.cut_short();
        json!({ "threadId": self.thread_id, "turnId": self.turn_id, "item": item, "completedAtMs": now_ms })
    }
}
