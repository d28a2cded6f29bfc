//! A turn begins, is stopped and ends.

use serde_json::Value;

use super::{Chore, State};
use crate::approvals::Decision;
use crate::error::Result;
use crate::event::{Event, Key};
use crate::threads::{Goal, History, Turn};

impl State {
    /// Does nothing for a turn that is known already.
    pub fn begin_turn(&mut self, key: Key, turn_id: &str) {
        let live = self.threads.get(key).and_then(|thread| thread.live.as_ref());
        if live.is_none_or(|live| live.knows_turn(turn_id)) {
            return;
        }
        self.end_turn(key, Ok(None));
        let Some(thread) = self.threads.get_mut(key) else { return };
        let mut turn = Turn::new(turn_id, &thread.span);
        if let Some(claim) = thread.claim.take_if(|claim| claim.is_sent) {
            (turn.is_requested, turn.is_review, turn.second_id) = (true, claim.is_review, claim.second_id);
            let _ = claim.began.send(turn_id.into());
        }
        thread.spec.policy().trace(&turn.span, "turn began");
        thread.latest_turn = Some(turn_id.into());
        if thread.history == History::Empty {
            thread.history = History::Unconfirmed;
        }
        if let Some(live) = &mut thread.live {
            if live.goal == Goal::Stopped {
                live.goal = Goal::Inactive;
                self.chores.extend((!turn.is_requested).then(|| Chore::StopTurn(key, turn_id.into())));
            }
            live.turn = Some(turn);
        }
        self.announce(key);
        self.outbox.push(&Event::TurnBegan { thread: key, turn: turn_id });
    }

    /// `ending` holds the `turn` of `turn/completed`, if one came.
    pub(super) fn end_turn(&mut self, key: Key, ending: Result<Option<&Value>>) {
        let Some(thread) = self.threads.get_mut(key) else { return };
        let Some(live) = &mut thread.live else { return };
        let Some(turn) = live.take_turn() else { return };
        let (turn_id, is_stopping, goal_goes_on) = (turn.id.clone(), turn.is_stopping, live.goal == Goal::Active);
        live.last_goal_turn = goal_goes_on.then(|| turn_id.clone());
        let ending = live.breach.clone().map_or(ending, Err);
        if let Ok(Some(_)) = ending {
            thread.history = History::Stored;
            self.crashes = 0;
        }
        let status =
            ending.as_ref().map_or("lost", |turn| turn.and_then(|turn| turn["status"].as_str()).unwrap_or("cut"));
        tracing::info!(parent: &turn.span, status, "turn ended");
        let outcome = ending.map(|completed| turn.into_result(completed, thread.binding_at(&turn_id)));
        thread.unsettled.push((turn_id.clone(), outcome));

        let thread_id = thread.id.clone();
        self.withdraw_turn_prompts(&thread_id, &Decision::Decline);
        self.outbox.push(&Event::TurnEnded { thread: key });
        if !is_stopping {
            self.finish_stopping(key, Some(&turn_id));
        }
        if goal_goes_on {
            self.linger();
        }
    }

    /// Those outside any turn, such as an MCP server's own elicitations, stay.
    pub fn withdraw_turn_prompts(&mut self, thread_id: &str, refusal: &Decision) {
        self.withdraw(
            |prompt| {
                prompt.request_id().is_some()
                    && prompt.question.text("threadId") == Some(thread_id)
                    && prompt.question.text("turnId").is_some()
            },
            Some(refusal),
        );
    }

    /// From here the turn is granted nothing more, and its result waits for `finish_stopping`.
    pub fn begin_stopping(&mut self, key: Key, turn_id: &str) {
        let Some(live) = self.threads.get_mut(key).and_then(|thread| thread.live.as_mut()) else { return };
        live.work.mark_stopped(turn_id);
        if let Some(turn) = live.turn.as_mut().filter(|turn| turn.id == turn_id) {
            turn.is_stopping = true;
        }
    }

    /// Gives the app the outcome of one turn, or of all that have ended.
    pub fn finish_stopping(&mut self, key: Key, turn_id: Option<&str>) {
        let Some(thread) = self.threads.get_mut(key) else { return };
        let is_meant = |id: &str| turn_id.is_none_or(|meant| meant == id);
        if let Some(turn) = thread.live.as_mut().and_then(|live| live.turn.as_mut()).filter(|turn| is_meant(&turn.id)) {
            turn.is_stopping = false;
        }
        for (turn, outcome) in thread.unsettled.extract_if(.., |(id, _)| is_meant(id)) {
            self.outbox.push(&match &outcome {
                Ok(result) => Event::TurnSettled { thread: key, turn: &turn, result },
                Err(error) => Event::TurnLost { thread: key, turn: &turn, error },
            });
        }
    }
}
