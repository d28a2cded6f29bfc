//! What each notification of a bound thread, or of one of its sub-agents, changes.

use serde_json::Value;

use super::{Chore, State};
use crate::approvals::Decision;
use crate::event::{Event, Key};
use crate::outbox::Audience;
use crate::permissions::Echo;
use crate::threads::{Goal, Item, Live};
use crate::wire::Notification;

impl State {
    pub(super) fn thread_notified(&mut self, key: Key, notification: &Notification<'_>) {
        let thread_id = notification.route.thread_id.as_deref().unwrap_or_default();
        let turn_id = notification.route.turn_id.as_deref();
        let is_own = self.threads.get(key).is_some_and(|thread| thread.id == thread_id);
        if let Some(turn_id) = turn_id.filter(|_| is_own) {
            self.note_turn_id(key, &notification.method, turn_id);
        }
        let turn = self.threads.get(key).and_then(|thread| thread.turn()).filter(|_| is_own);
        let in_turn = turn.zip(turn_id).is_some_and(|(turn, id)| turn.is_named(id));
        // First, so that whoever hears the notification finds the turn's usage up to date.
        if is_own && notification.method == "thread/tokenUsage/updated" {
            self.count_usage(key, notification, in_turn);
        }
        self.outbox.push_notification(Audience { thread: key, in_turn }, notification);

        match &*notification.method {
            _ if notification.delta.is_some() => {}
            "item/started" | "item/completed" => self.item_notified(key, thread_id, notification, in_turn),
            "item/fileChange/patchUpdated" => {
                let mut params = params_of(notification);
                let changes = params["changes"].take();
                if let Some((live, item_id)) = self.live(key).zip(params["itemId"].as_str()) {
                    live.work.edit_proposed(thread_id, item_id, changes);
                }
            }
            _ if is_own => self.own_notified(key, notification, in_turn),
            method => self.agent_notified(key, thread_id, method, turn_id),
        }
    }

    fn live(&mut self, key: Key) -> Option<&mut Live> {
        self.threads.get_mut(key)?.live.as_mut()
    }

    fn note_turn_id(&mut self, key: Key, method: &str, turn_id: &str) {
        let Some(thread) = self.threads.get_mut(key) else { return };
        let Some(live) = thread.live.as_mut().filter(|live| !live.knows_turn(turn_id)) else { return };
        let claim = thread.claim.as_mut().filter(|claim| claim.is_sent);
        match (method, &mut live.turn, claim) {
            ("turn/started", Some(turn), _) if turn.is_review && turn.second_id.is_none() => {
                turn.second_id = Some(turn_id.into());
            }
            ("turn/started", None, Some(claim)) if claim.is_review => claim.second_id = Some(turn_id.into()),
            // The response that names a turn is not always the first word of it.
            ("turn/started", ..) | ("item/started" | "item/agentMessage/delta" | "turn/completed", None, Some(_)) => {
                self.begin_turn(key, turn_id);
            }
            _ => {}
        }
    }

    fn count_usage(&mut self, key: Key, notification: &Notification<'_>, in_turn: bool) {
        if let Ok(update) = serde_json::from_value(params_of(notification)["tokenUsage"].take())
            && let Some(usage) = self.live(key).and_then(|live| live.count_usage(update, in_turn))
        {
            self.outbox.push(&Event::TurnUsage { thread: key, usage });
        }
    }

    fn own_notified(&mut self, key: Key, notification: &Notification<'_>, in_turn: bool) {
        let Some(live) = self.live(key) else { return };
        match &*notification.method {
            "turn/completed" if in_turn => self.end_turn(key, Ok(Some(&params_of(notification)["turn"]))),
            "thread/settings/updated" => {
                let echo: Echo =
                    serde_json::from_value(params_of(notification)["threadSettings"].take()).unwrap_or_default();
                match echo.check(&live.sent) {
                    Ok(()) => live.is_confirmed = true,
                    Err(breach) => {
                        tracing::error!("the server did not keep a thread's mode");
                        live.breach.get_or_insert(breach);
                        self.withdraw(|prompt| prompt.owner == key, Some(&Decision::Cancel));
                        self.chores.push(Chore::Contain(key));
                    }
                }
            }
            "thread/goal/updated" if params_of(notification)["goal"]["status"] == "active" => live.goal = Goal::Active,
            "thread/status/changed" => {
                live.is_idle = matches!(params_of(notification)["status"]["type"].as_str(), Some("idle" | "notLoaded"));
            }
            "thread/goal/updated" | "thread/goal/cleared" if live.goal == Goal::Active => live.goal = Goal::Inactive,
            // Before the response to a resume, these are about the copy that it replaces.
            "thread/closed" | "thread/archived" | "thread/deleted" if live.is_open => self.unload(key, None),
            _ => {}
        }
    }

    fn agent_notified(&mut self, key: Key, agent_id: &str, method: &str, turn_id: Option<&str>) {
        let Some(work) = self.live(key).map(|live| &mut live.work) else { return };
        let Some(agent) = work.agents.get_mut(agent_id) else { return };
        match method {
            "turn/started" => {
                agent.turn = turn_id.map(String::from);
                let cause = agent.cause.clone();
                // It was spawned just as its parent was being stopped.
                if work.was_stopped(&cause) {
                    self.chores.push(Chore::StopTurn(key, cause));
                }
            }
            "turn/completed" if agent.turn.as_deref() != turn_id => {}
            "turn/completed" | "thread/closed" | "thread/archived" => {
                agent.turn = None;
                self.withdraw_turn_prompts(agent_id, &Decision::Decline);
            }
            _ => {}
        }
    }

    fn item_notified(&mut self, key: Key, thread_id: &str, notification: &Notification<'_>, in_turn: bool) {
        let Some((mut item, thread)) = Item::read(notification.params).zip(self.threads.get(key)) else { return };
        let cause = thread.cause(thread_id, notification.route.turn_id.as_deref());
        for agent_id in item.addressed_agents() {
            match self.live(key).and_then(|live| live.work.agents.get_mut(agent_id)) {
                Some(agent) if agent.turn.is_none() => agent.cause.clone_from(&cause),
                None if item.spawns_agents() => self.adopt(key, agent_id, &cause),
                _ => {}
            }
        }
        let Some(live) = self.live(key) else { return };
        if notification.method == "item/completed" {
            live.work.item_completed(thread_id, &item.id);
            if let Some(turn) = live.turn.as_mut().filter(|_| in_turn) {
                turn.item_completed(item);
            }
            return;
        }
        if let Some(turn) = live.turn.as_mut().filter(|_| in_turn) {
            turn.item_started(&item);
        }
        if item.r#type == "commandExecution" {
            live.work.command_started(thread_id, &item.id, cause);
        } else if let Some(changes) = item.changes.take() {
            live.work.edit_proposed(thread_id, &item.id, changes);
        }
    }
}

fn params_of(notification: &Notification<'_>) -> Value {
    Value::Object(serde_json::from_str(notification.params.get()).unwrap_or_default())
}
