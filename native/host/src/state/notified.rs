//! What each notification of a bound thread, or of one of its sub-agents, changes.

use super::State;
use crate::approvals::Decision;
use crate::base::Key;
use crate::codex::{Hook, Item, Notice, ThreadStatus};
use crate::events::{Audience, Event};
use crate::owners::Fact;
use crate::permissions::Echo;
use crate::threads::Sighting;
use crate::wire::{Notification, decode};

impl State {
    pub(super) fn thread_notified(&mut self, key: Key, notification: &Notification<'_>, notice: Notice<'_>) {
        let thread_id = notification.route.thread_id.as_deref().unwrap_or_default();
        let Some(thread) = self.threads.get(key).filter(|thread| !thread.rights.is_unloaded()) else {
            return self.outbox.push_notification(Audience { thread: key, in_turn: false }, notification);
        };
        let is_own = thread.id == thread_id;
        let in_turn = is_own && self.place_in_turn(key, notification, &notice);
        // First, so that whoever hears the notification finds the usage up to date.
        if let Notice::TokenUsage(update) = notice
            && let Some((thread, update)) = self.threads.get_mut(key).zip(decode(update))
        {
            if !is_own {
                let usage = thread.agent_meters.count(thread_id, update);
                self.outbox.push(&Event::SubAgentUsage { thread: key, usage });
            } else if let Some(usage) = thread.count_usage(update, in_turn) {
                self.outbox.push(&Event::TurnUsage { thread: key, usage });
            }
        }
        self.outbox.push_notification(Audience { thread: key, in_turn }, notification);
        self.show(Audience { thread: key, in_turn }, notification);

        if matches!(notice, Notice::TurnCompleted(_)) {
            self.note_at(self.time_of(notification), Fact::HooksCutOff { thread_id: thread_id.into() });
        }
        self.follow_items(key, notification, &notice);
        match notice {
            Notice::Delta | Notice::Other => {}
            Notice::ItemStarted(item) => self.item_started(key, notification, item, in_turn),
            Notice::ItemCompleted(item) => self.item_completed(key, notification, item, in_turn),
            Notice::PatchUpdated { item_id, changes } => {
                if let Some(thread) = self.threads.get_mut(key) {
                    thread.work.edit_proposed(thread_id, &item_id, changes);
                }
            }
            Notice::SavingFailed => {
                self.threads.get_mut(key).into_iter().for_each(|thread| thread.work.has_failed_to_save = true)
            }
            Notice::McpStartup { is_over } => {
                self.note_at(self.time_of(notification), Fact::McpStartup { thread: key, is_over })
            }
            Notice::Hook(hook) => self.hook_notified(thread_id.into(), hook, self.time_of(notification)),
            Notice::Typed { item_id } => {
                let typed = Fact::Typed { thread: key, thread_id: thread_id.into(), item_id };
                self.note_at(self.time_of(notification), typed);
            }
            notice if is_own => self.own_notified(key, notice, in_turn),
            notice => self.agent_notified(key, notification, notice),
        }
    }

    fn follow_items(&mut self, key: Key, notification: &Notification<'_>, notice: &Notice<'_>) {
        let Some(items) = self.threads.get_mut(key).map(|thread| &mut thread.open_items) else { return };
        let thread_id = notification.route.thread_id.as_deref().unwrap_or_default();
        match notice {
            Notice::Delta | Notice::ItemStarted(_) | Notice::PatchUpdated { .. } => items.fold(notification),
            Notice::ItemCompleted(item) => items.complete(thread_id, &item.id),
            // Only a command outlives its turn.
            Notice::TurnCompleted(_) => drop(items.take(|open| open.thread_id == thread_id && !open.item.is_command())),
            _ => {}
        }
    }

    /// True if the notification is one of the active turn's, which it may be the first to show.
    fn place_in_turn(&mut self, key: Key, notification: &Notification<'_>, notice: &Notice<'_>) -> bool {
        let Some((thread, turn_id)) = self.threads.get_mut(key).zip(notification.route.turn_id.as_deref()) else {
            return false;
        };
        match thread.rights.turns_mut().sight(turn_id, notice) {
            Sighting::Other => return false,
            Sighting::Begins => self.begin_turn(key, turn_id, self.time_of(notification)),
            Sighting::Current => {}
        }
        if notice.shows_work() {
            self.check_echo_came(key);
        }
        true
    }

    fn own_notified(&mut self, key: Key, notice: Notice<'_>, in_turn: bool) {
        let Some(rights) = self.threads.get_mut(key).map(|thread| &mut thread.rights) else { return };
        match notice {
            Notice::TurnStarted { .. } if in_turn => {
                rights.turns_mut().current_mut().into_iter().for_each(|turn| turn.announced())
            }
            Notice::TurnCompleted(turn) if in_turn => self.end_turn(key, Ok(Some(&turn))),
            Notice::SettingsUpdated(settings) => {
                if let Err(breach) = rights.echoed(&Echo::read(settings)) {
                    self.revoke(key, Some(breach));
                } else if let Some(settings) = decode(settings) {
                    self.settings_confirmed(key, settings);
                }
            }
            Notice::Diff(diff) if in_turn => {
                rights.turns_mut().current_mut().into_iter().for_each(|turn| turn.diff = Some(diff.to_owned()))
            }
            Notice::Goal { is_active } => self.goal_changed(key, is_active),
            Notice::QueueChanged => self.queue_changed(key),
            // Before the reply to a resume, this is about the copy that it replaces.
            Notice::Unloaded if !rights.is_opening() => {
                // Its sub-agents and daemons are still there.
                self.revoke(key, None);
                self.end_turn(key, Ok(None));
            }
            _ => {}
        }
    }

    fn agent_notified(&mut self, key: Key, notification: &Notification<'_>, notice: Notice<'_>) {
        let Some(thread) = self.threads.get_mut(key) else { return };
        let (agent_id, turn_id) =
            (notification.route.thread_id.as_deref().unwrap_or_default(), notification.route.turn_id.as_deref());
        match notice {
            Notice::TurnStarted { root_turn_id } => {
                thread.work.set_agent_turn(agent_id, turn_id);
                // The item that woke it may come later.
                if let Some(root) = root_turn_id.filter(|root| thread.turn().is_some_and(|turn| turn.id == *root)) {
                    thread.work.set_agent_cause(agent_id, &root);
                }
                self.agent_began(key, agent_id, self.time_of(notification));
            }
            Notice::TurnCompleted(_) if thread.work.agent_turn(agent_id) == turn_id => {
                thread.work.set_agent_turn(agent_id, None);
                self.withdraw_turn_prompts(agent_id, &Decision::Decline);
            }
            Notice::SettingsUpdated(settings) => {
                if let Some(Err(breach)) =
                    thread.rights.sent_policy().map(|sent| Echo::read(settings).check_agent(sent))
                {
                    self.revoke(key, Some(breach));
                }
            }
            Notice::Unloaded | Notice::Status(ThreadStatus::NotLoaded) => self.remove_agent(key, agent_id),
            _ => {}
        }
    }

    fn hook_notified(&mut self, thread_id: String, hook: Hook, time: u64) {
        let (is_over, has_finished) = (hook.is_over(), !hook.has_failed());
        if hook.runs_at_the_end() {
            self.note_at(time, Fact::OtherProcess { id: format!("{thread_id} {}", hook.id), is_over });
            self.note_at(time, Fact::HooksCutOff { thread_id });
        } else if is_over {
            self.note_at(time, Fact::HookCompleted { thread_id, id: hook.id, has_finished });
        } else {
            self.note_at(time, Fact::HookStarted { thread_id, id: hook.id });
            self.check_system_soon();
        }
    }

    fn agent_began(&mut self, key: Key, agent_id: &str, time: u64) {
        let Some(thread) = self.threads.get(key) else { return };
        let cause = thread.cause(agent_id, None);
        // It was spawned just as its parent was being stopped.
        if thread.rights.turns().was_stopped(&cause) {
            self.stop_turn(key, &cause);
        }
        self.note_at(time, Fact::TurnBegan { thread: key, thread_id: agent_id.into(), turn: cause });
    }

    fn item_started(&mut self, key: Key, notification: &Notification<'_>, item: Item, in_turn: bool) {
        let thread_id = notification.route.thread_id.as_deref().unwrap_or_default();
        let cause = self.follow_agents(key, notification, &item);
        let Some(thread) = self.threads.get_mut(key) else { return };
        if let Some(turn) = thread.rights.turns_mut().current_mut().filter(|_| in_turn) {
            turn.item_started(&item);
        }
        if item.is_command() {
            thread.work.command_started(thread_id, &item.id, cause.clone());
            let started = Fact::CommandStarted {
                thread: key,
                thread_id: thread_id.into(),
                item_id: item.id,
                turn: cause,
                command: item.command.unwrap_or_default(),
                cwd: item.cwd.unwrap_or_default(),
            };
            self.note_at(self.time_of(notification), started);
            self.commands_may_differ(key);
            self.check_system_soon();
        } else if let Some(changes) = item.changes {
            thread.work.edit_proposed(thread_id, &item.id, changes);
        }
    }

    fn item_completed(&mut self, key: Key, notification: &Notification<'_>, item: Item, in_turn: bool) {
        let thread_id = notification.route.thread_id.as_deref().unwrap_or_default();
        self.follow_agents(key, notification, &item);
        if item.is_command() {
            let completed =
                Fact::CommandCompleted { thread: key, thread_id: thread_id.into(), item_id: item.id.clone() };
            self.note_at(self.time_of(notification), completed);
            self.commands_may_differ(key);
            self.check_system_soon();
        }
        let Some(thread) = self.threads.get_mut(key) else { return };
        thread.work.item_completed(thread_id, &item.id);
        if let Some(turn) = thread.rights.turns_mut().current_mut().filter(|_| in_turn) {
            turn.item_completed(item);
        }
    }

    /// Notes the sub-agents that an item spawns or sets to work. Returns the turn to which the item is owed.
    fn follow_agents(&mut self, key: Key, notification: &Notification<'_>, item: &Item) -> String {
        let Some(thread) = self.threads.get_mut(key) else { return String::new() };
        let route = &notification.route;
        let cause = thread.cause(route.thread_id.as_deref().unwrap_or_default(), route.turn_id.as_deref());
        item.addressed_agents().for_each(|agent_id| thread.work.agent_addressed(agent_id, &cause));
        for agent_id in item.addressed_agents().filter(|_| item.spawns_agents()) {
            // If it has spoken first, its cause was only a guess.
            if self.threads.get_mut(key).is_some_and(|thread| thread.work.set_agent_cause(agent_id, &cause)) {
                self.agent_began(key, agent_id, self.time_of(notification));
            }
            self.add_agent(key, agent_id, &cause);
        }
        cause
    }

    /// When Codex sent it, in the process table's time. It may have waited in the pipe while the app was busy.
    fn time_of(&self, notification: &Notification<'_>) -> u64 {
        (self.process_time)(notification.emitted_at_ms.and_then(|time| time.get().parse().ok()))
    }
}
