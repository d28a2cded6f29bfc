//! Keeps each conversation up to date with its thread, and tells the windows.

use serde::Deserialize;
use serde_json::Value;

use super::State;
use crate::approvals::Answer;
use crate::base::{Error, Key, Result};
use crate::bridge::{Address, Bridge, Conversation, Opening};
use crate::codex::{Notice, ThreadStatus};
use crate::events::{Audience, Event};
use crate::transcript::Status;
use crate::wire::{Notification, decode};

impl State {
    pub fn bridge(&self, key: Key) -> Result<&Bridge> {
        self.bridges.get(&key).ok_or_else(Bridge::closed)
    }

    pub fn bridge_mut(&mut self, key: Key) -> Result<&mut Bridge> {
        self.bridges.get_mut(&key).ok_or_else(Bridge::closed)
    }

    /// True also once it is gone.
    pub fn is_bridge_closing(&self, key: Key) -> bool {
        self.is_closed || self.bridges.get(&key).is_none_or(|bridge| bridge.is_closing)
    }

    pub fn conversation(&self, address: &Address) -> Option<&Conversation> {
        self.bridges.get(&address.bridge)?.conversations.get(&address.id)
    }

    pub fn change_conversation<T>(
        &mut self,
        address: &Address,
        change: impl FnOnce(&mut Conversation) -> T,
    ) -> Option<T> {
        self.bridges.get_mut(&address.bridge)?.change(&address.id, change)
    }

    pub fn address_of(&self, thread: Key) -> Option<&Address> {
        self.shown_threads.get(&thread)
    }

    /// For changes that leave its record and its row as they are.
    pub fn conversation_of(&mut self, thread: Key) -> Option<&mut Conversation> {
        let address = self.shown_threads.get(&thread)?;
        self.bridges.get_mut(&address.bridge)?.conversations.get_mut(&address.id)
    }

    /// The thread is about to be opened for this conversation.
    pub fn show_thread(&mut self, key: Key, Opening { address, number }: Opening) -> Result<()> {
        if self.is_bridge_closing(address.bridge) || self.conversation(&address).is_none_or(|it| it.opening != number) {
            return Err(Bridge::closed());
        }
        self.change_conversation(&address, |conversation| conversation.thread = Some(key));
        self.shown_threads.insert(key, address);
        Ok(())
    }

    pub(super) fn stop_showing_thread(&mut self, key: Key) {
        self.follow_shown_threads();
        if let Some(address) = self.shown_threads.remove(&key) {
            self.change_conversation(&address, Conversation::thread_removed);
            self.outbox.push(&Event::ThreadReleased { thread: key });
        }
    }

    pub(super) fn follow_shown_threads(&mut self) {
        let is_pending = |id: &str| self.broker.is_pending(id);
        for (key, address) in &self.shown_threads {
            if let Some((thread, bridge)) = self.threads.get(*key).zip(self.bridges.get_mut(&address.bridge))
                && bridge.conversations.get(&address.id).is_some_and(|it| it.differs_from(thread, is_pending))
            {
                bridge.change(&address.id, |conversation| conversation.follow(thread, is_pending));
            }
        }
    }

    pub(super) fn show_turn_began(&mut self, key: Key, turn_id: &str) {
        let Some(address) = self.shown_threads.get(&key) else { return };
        let first_shown = self.bridges.get(&address.bridge).and_then(|bridge| bridge.first_shown(&address.id));
        if let Some(conversation) = self.conversation_of(key) {
            conversation.transcript.begin_turn(turn_id, first_shown.unwrap_or(i64::MAX));
        }
    }

    /// `ending` holds the `turn` of `turn/completed`, if one came.
    pub(super) fn show_turn_ended(&mut self, key: Key, turn_id: &str, ending: &Result<Option<&Value>>) {
        let Some(conversation) = self.conversation_of(key) else { return };
        let (status, error) = match ending {
            Ok(Some(turn)) => (Status::of(turn), turn["error"].clone()),
            Ok(None) => (Status::Interrupted, Value::Null),
            Err(error) => (Status::Lost, shown_error(error)),
        };
        conversation.transcript.end_turn(turn_id, status, &error);
        conversation.commands_may_differ |= conversation.transcript.commands_of_ended_turns().next().is_some();
    }

    pub(super) fn show_agent_turn_cut(&mut self, key: Key, agent_id: &str, loss: Option<&Error>) {
        let (status, error) = loss.map_or((Status::Interrupted, Value::Null), |loss| (Status::Lost, shown_error(loss)));
        if let Some(conversation) = self.conversation_of(key) {
            conversation.transcript.end_agent_turn(agent_id, None, status, &error);
        }
    }

    /// Any notification of a thread or of its sub-agents, also one of the host's own making.
    pub(super) fn show(&mut self, Audience { thread: key, in_turn }: Audience, notification: &Notification<'_>) {
        let Some((thread, address)) = self.threads.get(key).zip(self.shown_threads.get(&key)) else { return };
        let Some(bridge) = self.bridges.get_mut(&address.bridge) else { return };
        let thread_id = notification.route.thread_id.as_deref().unwrap_or_default();
        // A review's notifications name it by a second id.
        let turn_id = thread.turn().filter(|_| in_turn).map(|turn| turn.id.as_str());
        let turn_id = turn_id.or(notification.route.turn_id.as_deref()).unwrap_or_default();
        let is_own = thread_id == thread.id;
        if is_own && let Some(usage) = token_usage(notification) {
            bridge.change(&address.id, |conversation| conversation.record.usage = usage);
            return;
        }
        let Some(conversation) = bridge.conversations.get_mut(&address.id) else { return };
        let transcript = &mut conversation.transcript;
        if is_own {
            return transcript.fold(turn_id, notification);
        }
        match Notice::read(notification) {
            Notice::TurnStarted { .. } => transcript.begin_agent_turn(thread_id, turn_id),
            Notice::TurnCompleted(turn) => {
                transcript.end_agent_turn(thread_id, Some(turn_id), Status::of(&turn), &turn["error"]);
                conversation.commands_may_differ |= transcript.commands_of_ended_turns().next().is_some();
            }
            Notice::Unloaded | Notice::Status(ThreadStatus::NotLoaded) => {
                transcript.end_agent_turn(thread_id, None, Status::Interrupted, &Value::Null);
            }
            _ => transcript.fold_agent(thread_id, turn_id, notification),
        }
    }

    pub fn show_revert(&mut self, key: Key, before_turn_id: &str) {
        if let Some(address) = self.shown_threads.get(&key).cloned() {
            self.change_conversation(&address, |conversation| conversation.reverted(before_turn_id));
        }
    }

    pub(super) fn commands_may_differ(&mut self, key: Key) {
        self.conversation_of(key).into_iter().for_each(|conversation| conversation.commands_may_differ = true);
    }

    /// The app's answerers have passed the prompt on, so a window may answer it.
    pub fn show_prompt(&mut self, key: Key, prompt: Value) {
        let id = prompt["id"].as_str().filter(|id| self.broker.is_pending(id)).map(String::from);
        if let Some((id, address)) = id.zip(self.shown_threads.get(&key).cloned()) {
            self.change_conversation(&address, |conversation| conversation.add_prompt(id, prompt));
        }
    }

    /// False if the app or another window was quicker.
    pub fn answer_for_page(&mut self, id: &str, value: Value) -> bool {
        let was_open = self.outbox.claim_ask(id);
        if was_open {
            self.answer(id, Answer { value, error: None });
        }
        was_open
    }

    /// Sends a window what it lacks, and `reply` with it.
    pub fn update_window(&mut self, bridge: Key, window: Key, reply: Option<&str>) {
        if let Some(message) = self.bridges.get_mut(&bridge).and_then(|bridge| bridge.take_message(window, reply)) {
            self.outbox.push(&Event::ToWindow { bridge, window, message: &message });
        }
    }
}

fn shown_error(error: &Error) -> Value {
    serde_json::json!({ "code": error.code, "message": error.message })
}

fn token_usage(notification: &Notification<'_>) -> Option<Value> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Params {
        token_usage: Value,
    }
    let params = (notification.method == "thread/tokenUsage/updated").then_some(notification.params)?;
    decode::<Params>(params).map(|params| params.token_usage)
}
