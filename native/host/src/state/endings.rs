//! Ends turns and items for the app's listeners when Codex no longer can, in the notifications that Codex would send.

use std::time::SystemTime;

use serde_json::{Value, json};

use super::State;
use crate::base::{Error, Key};
use crate::bridge::Conversation;
use crate::codex::turn_as_sent;
use crate::events::Audience;
use crate::threads::OpenItem;
use crate::wire::Message;

impl State {
    /// A notification of the host's own making.
    pub fn notify_app(&mut self, audience: Audience, method: &str, params: &Value) {
        let line = json!({ "method": method, "params": params, "emittedAtMs": now_ms() }).to_string();
        if let Ok(Message::Notification(notification)) = Message::parse(line.as_bytes()) {
            self.outbox.push_notification(audience, &notification);
            self.show(audience, &notification);
        }
    }

    pub(super) fn end_items(&mut self, key: Key, is_meant: impl Fn(&OpenItem) -> bool) {
        let items = self.threads.get_mut(key).map(|thread| thread.open_items.take(is_meant)).unwrap_or_default();
        for item in items {
            let Some(thread) = self.threads.get(key) else { return };
            let in_turn = item.thread_id == thread.id && thread.turn().is_some_and(|turn| turn.is_named(&item.turn_id));
            self.notify_app(Audience { thread: key, in_turn }, "item/completed", &item.into_completion(now_ms()));
        }
    }

    /// For a turn of the thread, or of one of its sub-agents, whose `turn/completed` will never come.
    pub(super) fn announce_cut_turn(&mut self, key: Key, thread_id: &str, turn_id: &str, loss: Option<&Error>) {
        // A command can outlive its turn.
        self.end_items(key, |open| open.thread_id == thread_id && !open.item.is_command());
        let in_turn = self.threads.get(key).is_some_and(|thread| thread.id == thread_id);
        let turn = match loss {
            Some(error) => turn_as_sent(turn_id, "failed", Some(&error.message)),
            None => turn_as_sent(turn_id, "interrupted", None),
        };
        let params = json!({ "threadId": thread_id, "turn": turn });
        self.notify_app(Audience { thread: key, in_turn }, "turn/completed", &params);
    }

    /// The thread and its sub-agents have left the server. The caller ends the thread's own turn.
    pub(super) fn end_unfinished_work(&mut self, key: Key, loss: Option<&Error>) {
        self.end_items(key, |_| true);
        let Some(thread) = self.threads.get(key) else { return };
        let agents: Vec<_> =
            thread.work.running_agents().map(|agent| (agent.thread_id.to_owned(), agent.turn_id.to_owned())).collect();
        let own = thread.turn().map(|_| thread.id.clone());
        agents.iter().for_each(|(agent_id, _)| self.show_agent_turn_cut(key, agent_id, loss));
        self.conversation_of(key).into_iter().for_each(Conversation::thread_left);
        for thread_id in agents.iter().map(|(thread_id, _)| thread_id).chain(&own) {
            let params = json!({ "threadId": thread_id, "status": { "type": "notLoaded" } });
            self.notify_app(Audience { thread: key, in_turn: false }, "thread/status/changed", &params);
        }
        for (thread_id, turn_id) in agents {
            self.announce_cut_turn(key, &thread_id, &turn_id, loss);
        }
    }
}

fn now_ms() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as u64
}
