//! A turn is expected, begins, is stopped and ends.

use serde_json::Value;

use super::{FollowUp, State};
use crate::approvals::Decision;
use crate::base::{Key, Result};
use crate::events::Event;
use crate::owners::Fact;
use crate::permissions::Echo;
use crate::threads::{History, SentWith, Turn, Turns};

impl State {
    fn turns_of(&mut self, key: Key) -> Option<&mut Turns> {
        Some(self.threads.get_mut(key).filter(|thread| !thread.rights.is_unloaded())?.rights.turns_mut())
    }

    /// The server may begin a turn by itself at any moment now.
    pub fn expect_turn(&mut self, key: Key) {
        if let Some(number) = self.turns_of(key).and_then(Turns::expect) {
            self.follow_up(FollowUp::StopExpecting(key, number));
        }
    }

    pub fn goal_changed(&mut self, key: Key, is_active: bool) {
        if let Some(turns) = self.turns_of(key) {
            turns.set_goal(is_active);
        }
        if is_active {
            self.expect_turn(key);
        }
    }

    pub fn queue_changed(&mut self, key: Key) {
        let Some(thread) = self.threads.get_mut(key) else { return };
        let (change, is_ready) = (thread.queue.changed(), thread.queue.is_ready());
        self.turns_of(key).into_iter().for_each(Turns::queue_changed);
        self.follow_up(FollowUp::LookAtQueue(key, change));
        if is_ready {
            self.expect_turn(key);
        }
    }

    /// The reply to the app's request has named its turn, which may have begun or even ended already.
    pub fn turn_accepted(&mut self, key: Key, turn_id: &str) {
        if self.turns_of(key).is_some_and(|turns| !turns.knows(turn_id)) {
            self.begin_turn(key, turn_id, self.process_time());
        }
        if let Some(turn) = self.turns_of(key).and_then(Turns::current_mut).filter(|turn| turn.id == turn_id) {
            turn.is_requested = true;
        }
        if self.threads.get(key).is_some_and(|thread| thread.rights.awaited_echo().is_some()) {
            self.follow_up(FollowUp::AwaitEcho(key));
        }
    }

    pub(super) fn begin_turn(&mut self, key: Key, turn_id: &str, time: u64) {
        self.end_turn(key, Ok(None));
        let Some(thread) = self.threads.get_mut(key) else { return };
        let turn = Turn::new(turn_id, &thread.span);
        thread.policy().trace(&turn.span, "turn began");
        thread.latest_turn = Some(turn_id.into());
        thread.may_be_stored();
        thread.queue.is_paused = false;
        let sent_at = thread.rights.turns().request_sent_at();
        let is_unwanted = thread.rights.turns_mut().begin(turn) || thread.rights.is_unloading();
        let began = Fact::TurnBegan { thread: key, thread_id: thread.id.clone(), turn: turn_id.into() };
        self.note_at(sent_at.unwrap_or(time), began);
        if is_unwanted {
            self.stop_turn(key, turn_id);
        } else if sent_at.is_none() {
            self.check_system_soon();
            self.follow_up(FollowUp::CheckFolder(key));
        }
        self.announce(key);
        self.show_turn_began(key, turn_id);
        self.outbox.push(&Event::TurnBegan { thread: key, turn: turn_id });
    }

    /// Codex echoes a turn's new policy before it does anything in that turn.
    pub(super) fn check_echo_came(&mut self, key: Key) {
        if self.threads.get(key).is_some_and(|thread| thread.rights.awaited_echo() == Some(SentWith::Turn)) {
            self.echo_missed(key);
        }
    }

    pub fn echo_missed(&mut self, key: Key) {
        let breach = self.threads.get(key).and_then(|thread| thread.rights.sent_policy()).map(Echo::missing);
        self.revoke(key, breach);
    }

    /// `ending` holds the `turn` of `turn/completed`, if one came.
    pub(super) fn end_turn(&mut self, key: Key, ending: Result<Option<&Value>>) {
        let Some((thread, turn)) = self.threads.get(key).and_then(|thread| Some((thread, thread.turn()?))) else {
            return;
        };
        if !matches!(ending, Ok(Some(_))) {
            let loss = thread.rights.breach().or(ending.as_ref().err()).cloned();
            self.announce_cut_turn(key, &thread.id.clone(), &turn.id.clone(), loss.as_ref());
        }
        let Some(thread) = self.threads.get_mut(key) else { return };
        thread.queue.is_paused = matches!(ending, Ok(Some(turn)) if turn["status"] == "interrupted");
        let is_followed = thread.rights.turns().has_active_goal() || thread.queue.is_ready();
        let is_stopping = thread.rights.turns().is_stopping();
        let Some(turn) = thread.rights.turns_mut().end(is_followed) else { return };
        let ending = thread.rights.breach().cloned().map_or(ending, Err);
        if let Ok(Some(_)) = ending {
            thread.history = History::Stored;
            self.crashes = 0;
        }
        let status =
            ending.as_ref().map_or("lost", |turn| turn.and_then(|turn| turn["status"].as_str()).unwrap_or("cut"));
        tracing::info!(parent: &turn.span, status, "turn ended");
        let (turn_id, thread_id) = (turn.id.clone(), thread.id.clone());
        let outcome = ending.clone().map(|completed| turn.into_result(completed, thread.binding_at(&turn_id)));
        thread.unsettled.push((turn_id.clone(), outcome));
        self.show_turn_ended(key, &turn_id, &ending);

        if is_followed {
            self.expect_turn(key);
        }
        self.withdraw_turn_prompts(&thread_id, &Decision::Decline);
        self.outbox.push(&Event::TurnEnded { thread: key });
        if !is_stopping {
            self.settle_turns(key, |id| id == turn_id);
        }
    }

    /// The host's own stop, of a turn that nobody wants.
    pub(super) fn stop_turn(&mut self, key: Key, turn_id: &str) {
        if let Some(turns) = self.turns_of(key) {
            turns.stop(turn_id);
            self.follow_up(FollowUp::FinishStop(key));
        }
    }

    /// From here the turn is granted nothing. The caller goes on to finish the stop.
    pub fn stop_turn_for_user(&mut self, key: Key, turn_id: &str) {
        if let Some(turns) = self.turns_of(key) {
            turns.stop_for_user(turn_id);
        }
    }

    /// Gives the app the outcomes of those of these turns that have ended.
    pub fn settle_turns(&mut self, key: Key, is_meant: impl Fn(&str) -> bool) {
        let Some(thread) = self.threads.get_mut(key) else { return };
        for (turn, outcome) in thread.unsettled.extract_if(.., |(id, _)| is_meant(id)) {
            self.outbox.push(&match &outcome {
                Ok(result) => Event::TurnSettled { thread: key, turn: &turn, result },
                Err(error) => Event::TurnLost { thread: key, turn: &turn, error },
            });
        }
    }
}
