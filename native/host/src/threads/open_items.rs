//! The items that have started and not completed, so that the host can complete them if the server is lost.

use serde_json::{Value, json};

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
    pub is_command: bool,
    id: String,
    /// The parameters of its `item/started`.
    started: String,
    /// The text of its deltas, still escaped.
    streamed: String,
}

impl OpenItems {
    pub fn start(&mut self, notification: &Notification<'_>, id: &str, is_command: bool) {
        let thread_id = notification.route.thread_id.as_deref().unwrap_or_default();
        self.complete(thread_id, id);
        if self.0.len() == MAX_ITEMS {
            self.0.remove(0);
        }
        self.0.push(OpenItem {
            thread_id: thread_id.into(),
            turn_id: notification.route.turn_id.as_deref().unwrap_or_default().into(),
            is_command,
            id: id.into(),
            started: notification.params.get().into(),
            streamed: String::new(),
        });
    }

    pub fn stream(&mut self, Notification { method, route, delta, .. }: &Notification<'_>) {
        let is_named = |item: &&mut OpenItem| {
            route.item_id.as_deref() == Some(&item.id) && route.thread_id.as_deref() == Some(&item.thread_id)
        };
        // Apps show a reasoning's summary, and its raw text would be mixed into that.
        let delta = delta.as_ref().filter(|_| method != "item/reasoning/textDelta");
        if let Some((item, delta)) = self.0.iter_mut().rfind(is_named).zip(delta)
            && item.streamed.len() < MAX_STREAMED_BYTES
        {
            item.streamed += delta.text;
        }
    }

    pub fn complete(&mut self, thread_id: &str, id: &str) {
        self.0.retain(|item| item.id != id || item.thread_id != thread_id);
    }

    pub fn take(&mut self, is_meant: impl Fn(&OpenItem) -> bool) -> Vec<OpenItem> {
        self.0.extract_if(.., |item| is_meant(item)).collect()
    }
}

impl OpenItem {
    /// The parameters of an `item/completed`, with what was streamed so far. An item that has a status has failed.
    pub fn into_completion(self, now_ms: u64) -> Value {
        let mut item = serde_json::from_str::<Value>(&self.started).unwrap_or_default()["item"].take();
        let streamed: String = serde_json::from_str(&format!("\"{}\"", self.streamed)).unwrap_or_default();
        let with_streamed = |earlier: &Value| json!(format!("{}{streamed}", earlier.as_str().unwrap_or_default()));
        match item["type"].as_str().filter(|_| !streamed.is_empty()) {
            Some("agentMessage" | "plan") => item["text"] = with_streamed(&item["text"]),
            Some("commandExecution") => item["aggregatedOutput"] = with_streamed(&item["aggregatedOutput"]),
            Some("reasoning") => item["summary"] = json!([streamed]),
            _ => {}
        }
        if let Some(status) = item.get_mut("status") {
            *status = json!("failed");
        }
        json!({ "threadId": self.thread_id, "turnId": self.turn_id, "item": item, "completedAtMs": now_ms })
    }
}
