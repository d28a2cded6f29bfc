//! What the app has set up in the server, such as watches and terminals. It is kept, restored, or ended aloud.

use serde_json::{Value, json};

use super::State;
use crate::base::{Code, Error, Key, Result};
use crate::codex::lasting::{AfterLoss, Lasting, REALTIME};
use crate::events::Audience;

const MAX_EFFECTS: usize = 4096;

#[derive(Debug, Clone)]
pub struct Effect {
    pub kind: &'static Lasting,
    pub id: Value,
    /// Kept only if the request may have to be sent again.
    pub params: Value,
    /// The open thread that the request named, or zero.
    thread: Key,
}

impl Effect {
    fn is(&self, kind: &Lasting, id: &Value) -> bool {
        self.kind.begun_by == kind.begun_by && self.id == *id
    }

    /// The thread that has to be loaded for it, or zero for the server alone.
    fn home(&self) -> Key {
        if self.kind.ends_with_thread { self.thread } else { 0 }
    }
}

impl State {
    pub fn check_room_for_effect(&self) -> Result<()> {
        if self.effects.len() < MAX_EFFECTS {
            return Ok(());
        }
        let message = format!("{MAX_EFFECTS} watches, searches and terminals are open. End some first.");
        Err(Error::new(Code::Overloaded, message))
    }

    pub fn has_effect(&self, kind: &Lasting, id: &Value) -> bool {
        self.effects.iter().any(|effect| effect.is(kind, id))
    }

    pub fn has_voice_session(&self, thread_id: &str) -> bool {
        self.effects.iter().any(|effect| effect.kind.begun_by == REALTIME && effect.id == thread_id)
    }

    /// It replaces an earlier one with the same id, and comes last when they are sent again.
    pub fn begin_effect(&mut self, kind: &'static Lasting, id: Value, params: &Value) {
        self.end_effect(kind, &id);
        let thread = params["threadId"].as_str().and_then(|thread_id| self.threads.owner(thread_id)).unwrap_or(0);
        let params = if kind.can_be_restored() { params.clone() } else { Value::Null };
        self.effects.push(Effect { kind, id, params, thread });
    }

    pub fn end_effect(&mut self, kind: &Lasting, id: &Value) {
        self.effects.retain(|effect| !effect.is(kind, id));
        self.last_used = self.clock.now();
    }

    /// What has to be sent to a new server if `home` is zero, or else to that thread once it is loaded again.
    pub fn effects_to_restore(&self, home: Key) -> Vec<Effect> {
        let is_meant = |effect: &&Effect| effect.home() == home && effect.kind.can_be_restored();
        self.effects.iter().filter(is_meant).cloned().collect()
    }

    pub(super) fn effects_lost(&mut self, home: Key) {
        let is_lost = |effect: &mut Effect| effect.home() == home && !effect.kind.can_be_restored();
        for Effect { kind, id, thread, .. } in self.effects.extract_if(.., is_lost).collect::<Vec<_>>() {
            if let AfterLoss::Notify(fields) = kind.after_loss {
                let mut params = fields();
                params[kind.id_field] = id;
                let thread = self.threads.get(thread).map_or(0, |open| {
                    params["threadId"] = json!(open.id);
                    thread
                });
                self.notify_app(Audience { thread, in_turn: false }, kind.ended_by[0], &params);
            }
        }
    }

    pub(super) fn forget_effects_of(&mut self, thread: Key) {
        self.effects.retain(|effect| effect.home() != thread);
    }

    /// True if the server has something that a new one could not be given, apart from work that is under way.
    pub fn has_something_to_lose(&self) -> bool {
        self.effects.iter().any(|effect| !effect.kind.can_be_restored())
            || self.server.as_ref().is_some_and(|server| server.login.would_be_lost())
            || self.threads.iter().any(|(_, thread)| thread.lives_in_server())
    }

    /// True also for what would only miss its events while there is no server.
    pub(super) fn has_to_keep_running(&self) -> bool {
        self.has_something_to_lose() || self.effects.iter().any(|effect| effect.kind.holds_off_idle_stop)
    }
}
