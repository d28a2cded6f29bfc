//! A thread arrives on a server, and leaves it.

use serde_json::value::RawValue;

use super::{FollowUp, State};
use crate::approvals::Decision;
use crate::base::{Code, Error, Key, Result};
use crate::codex::requests::Opened;
use crate::events::Event;
use crate::owners::Fact;
use crate::permissions::Echo;
use crate::threads::{History, Lock, Meter, Origin, Rights, Settings, Work};
use crate::wire::decode;

impl State {
    /// Takes the reply to a start, resume or fork. A mode that was not kept leaves the thread to be unloaded.
    /// Returns the settings that it was opened with.
    pub fn opened(&mut self, key: Key, origin: &Origin, reply: &RawValue) -> Result<Settings> {
        let is_expected =
            |opened: &Opened| !matches!(origin, Origin::Resume { thread_id } if *thread_id != opened.thread.id);
        let Some(Opened { thread: named, initial_turns_page }) = decode(reply).filter(is_expected) else {
            return Err(Error::new(Code::ServerError, "Codex did not name the thread that it was asked to open."));
        };
        self.threads.bind(key, &named.id)?;
        self.note(Fact::Named { thread: key, thread_id: named.id.clone() });
        let thread = self.threads.get_mut(key).ok_or_else(Error::released)?;
        let checked = thread.rights.opened(|sent| Echo::read(reply).check_opened(sent, thread.spec.profile.as_ref()));
        if matches!(origin, Origin::Start) {
            (thread.history, thread.latest_turn, thread.meter) = (History::Empty, None, Meter::for_new_thread());
        } else {
            thread.history = History::Stored;
            let latest = initial_turns_page.and_then(|page| page.data.into_iter().next());
            if let Some(latest) = latest.filter(|_| !thread.rights.turns().has_had_any()) {
                thread.latest_turn = Some(latest.id);
            }
        }
        let settings: Settings = decode(reply).unwrap_or_default();
        // After a restart, the thread is brought back to the settings that it had.
        if thread.confirmations == 0 {
            let chosen = std::mem::replace(&mut thread.settings, settings.clone());
            thread.settings.keep_collaboration_mode_of(&chosen);
            thread.confirmations = 1;
        }
        tracing::info!(parent: &thread.span, mode = %thread.rights.mode(), "thread opened");
        let begins_queue = thread.queue.is_ready() && thread.queue.set_aside.is_empty();
        if let Err(breach) = checked {
            self.revoke(key, Some(breach));
        }
        if begins_queue {
            self.expect_turn(key);
        }
        self.announce(key);
        self.deliver_held(&named.id);
        Ok(settings)
    }

    pub fn settings_confirmed(&mut self, key: Key, settings: Settings) {
        let Some(thread) = self.threads.get_mut(key) else { return };
        let shown =
            |settings: &Settings| (settings.model.clone(), settings.effort.clone(), settings.mode().0.to_owned());
        let is_news = shown(&thread.settings) != shown(&settings);
        (thread.settings, thread.confirmations) = (settings, thread.confirmations + 1);
        if is_news {
            self.announce(key);
        }
    }

    /// The reply came after its call had given up. The thread would keep its lock and its MCP servers.
    pub fn opened_too_late(&mut self, reply: &RawValue) {
        if let Some(Opened { thread, .. }) = decode(reply) {
            self.follow_up(FollowUp::UnloadAbandoned(thread.id));
        }
    }

    /// Takes all of the thread's rights away, and has it unloaded. With a `breach`, its turn fails.
    pub fn revoke(&mut self, key: Key, breach: Option<Error>) {
        let is_breach = breach.is_some();
        if self.begin_unloading(key, breach) {
            if is_breach {
                tracing::error!("a thread's mode was not kept");
            }
            self.follow_up(FollowUp::Unload(key));
        }
    }

    /// From here the thread is granted nothing, and takes no further call.
    pub fn release(&mut self, key: Key) {
        if let Some(thread) = self.threads.get_mut(key) {
            thread.rights.release();
            self.withdraw(|prompt| prompt.owner == key, Some(&Decision::Cancel));
        }
    }

    /// False if the thread is not on the server, or was leaving it already.
    pub fn begin_unloading(&mut self, key: Key, breach: Option<Error>) -> bool {
        let Some(thread) = self.threads.get_mut(key) else { return false };
        let was_present = thread.rights.revoke(breach);
        if was_present {
            thread.work.stop_agents();
            if let Some(turn_id) = thread.turn().map(|turn| turn.id.clone()) {
                thread.rights.turns_mut().stop(&turn_id);
            }
            self.withdraw(|prompt| prompt.owner == key, Some(&Decision::Cancel));
        }
        was_present
    }

    /// The server does not have the thread or its sub-agents. An active turn fails with `loss`, if there is one.
    pub fn finish_unloading(&mut self, key: Key, lock: &Lock, loss: Option<&Error>) {
        self.thread_left(key, loss, |rights| rights.finish_unloading(lock));
    }

    pub(super) fn thread_left(&mut self, key: Key, loss: Option<&Error>, leave: impl FnOnce(&mut Rights)) {
        self.withdraw(|prompt| prompt.owner == key, Some(&Decision::Decline));
        self.end_unfinished_work(key, loss);
        self.effects_lost(key);
        self.end_turn(key, loss.cloned().map_or(Ok(None), Err));
        self.settle_turns(key, |_| true);
        let Some(thread) = self.threads.get_mut(key) else { return };
        leave(&mut thread.rights);
        for agent_id in thread.agents() {
            self.remove_agent(key, &agent_id);
        }
        if let Some(thread) = self.threads.get_mut(key) {
            (thread.work, thread.meter) = (Work::default(), Meter::default());
        }
    }

    /// The thread is unloaded, and its id is free for another owner.
    pub fn remove_thread(&mut self, key: Key, _: &Lock) {
        self.forget_effects_of(key);
        self.stop_showing_thread(key);
        if let Some(thread) = self.threads.remove(key) {
            tracing::info!(parent: &thread.span, "thread released");
            self.mark_as_no_agent(&thread.id);
        }
    }

    pub fn add_agent(&mut self, key: Key, agent_id: &str, cause: &str) {
        if self.threads.add_agent(key, agent_id, cause) {
            self.note(Fact::Named { thread: key, thread_id: agent_id.into() });
            self.deliver_held(agent_id);
        }
    }

    /// The server has unloaded it. If it is woken again, it is identified like a new one.
    pub fn remove_agent(&mut self, key: Key, agent_id: &str) {
        if self.threads.remove_agent(key, agent_id) {
            self.withdraw_turn_prompts(agent_id, &Decision::Decline);
            self.note(Fact::AgentClosed { thread: key, thread_id: agent_id.into() });
        }
    }

    /// True while the thread is being released, or the host is waiting for the server to unload it.
    pub fn is_leaving(&self, thread_id: &str) -> bool {
        let owner = self.threads.owner(thread_id).and_then(|key| self.threads.get(key));
        owner.is_some_and(|thread| thread.rights.is_released())
            || self.server.as_ref().is_some_and(|server| server.unloads.contains_key(thread_id))
    }

    pub fn announce(&mut self, key: Key) {
        if let Some(thread) = self.threads.get(key) {
            let binding = thread.latest_turn.as_deref().map(|turn_id| thread.binding_at(turn_id));
            self.outbox.push(&Event::ThreadChanged {
                thread: key,
                id: &thread.id,
                mode: thread.rights.mode(),
                binding,
                cwd: &thread.spec.workspace.cwd.path,
                model: thread.settings.model.as_deref().unwrap_or_default(),
                effort: thread.settings.effort.as_deref(),
                collaboration: thread.settings.mode().0,
            });
        }
    }
}
