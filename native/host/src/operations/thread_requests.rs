//! `thread.request()`: has the thread loaded, and keeps its mode and its queue right around the request.

use serde_json::json;

use super::guard::ThreadGuard;
use super::requests::{Outgoing, is_not_loaded};
use super::{account, folders, instructions, lifecycle, open, policy, queue, renewal, revert, settings};
use crate::base::{Code, Result};
use crate::codex::requests::{GoalSet, QueueAdd, Request, Unarchive};
use crate::events::{Reply, ToReply};
use crate::permissions::{Handling, depends_on_account};
use crate::server::Connection;
use crate::threads::History;

impl Outgoing<'_> {
    pub async fn send_through_thread(mut self) -> Result<Reply> {
        // Pausing a goal has to work whatever has become of the login, the folders or the mode.
        let begins_turns = self.handling == Handling::BeginsTurns && self.params["status"] != "paused";
        let thread = if begins_turns {
            renewal::lock_for_turn(self.call, self.thread).await?
        } else {
            ThreadGuard::lock_usable(&self.call.host, self.thread).await?
        };
        if let Some(reply) = self.send_without_loading(&thread).await? {
            return Ok(reply);
        }
        if depends_on_account(&self.method) {
            renewal::connect(&thread.host).await?;
        }
        let loaded = open::ensure_loaded(&thread).await;
        self.name_thread(&thread);
        let connection = match loaded {
            // The history can be read, and the thread restored, although it cannot be loaded.
            Err(error)
                if self.handling == Handling::Plain
                    && (error.code == Code::LoginRequired || self.method == Unarchive::METHOD) =>
            {
                let outcome = self.send(&lifecycle::connect(&thread.host).await?).await;
                return if is_not_loaded(&outcome) { Err(error) } else { outcome };
            }
            loaded => loaded?,
        };
        if !self.handling.needs_thread() {
            self.mark_as_stored(&thread).await;
            // It may take long, and must not hold up a Stop.
            if thread.read(|thread| thread.queue.set_aside.is_empty()) {
                drop(thread);
                return self.send(&connection).await;
            }
        }
        // The mode must not change until Codex has heard the request.
        let outcome = self.send_under_lock(&thread, &connection, begins_turns).await;
        let is_idle_goal =
            self.method == GoalSet::METHOD && !thread.read(|thread| thread.rights.turns().has_active_goal());
        let queued = if begins_turns && !is_idle_goal && outcome.is_ok() {
            queue::put_back(&thread).await
        } else {
            queue::keep_waiting(&thread).await
        };
        outcome.and_then(|reply| queued.map(|()| reply))
    }

    /// Loading a thread whose queue is waiting would disturb the queue, and most requests work without that.
    async fn send_without_loading(&mut self, thread: &ThreadGuard) -> Result<Option<Reply>> {
        let is_waiting = thread.read(|thread| thread.rights.is_unloaded() && thread.queue.is_ready());
        if !is_waiting || (self.handling != Handling::Plain && self.method != QueueAdd::METHOD) {
            return Ok(None);
        }
        queue::put_back(thread).await?;
        self.name_thread(thread);
        let outcome = self.send(&lifecycle::connect(&thread.host).await?).await;
        if is_not_loaded(&outcome) {
            return Ok(None);
        }
        let reply = outcome?;
        if self.method.starts_with("thread/queue/") && !self.only_reads() {
            queue::note_change(thread);
        }
        Ok(Some(reply))
    }

    async fn send_under_lock(
        &mut self,
        thread: &ThreadGuard,
        connection: &Connection,
        begins_turns: bool,
    ) -> Result<Reply> {
        if begins_turns {
            folders::check(thread).await?;
            account::check_ready(thread, connection).await?;
        }
        // With the first items of a history, Codex tells the model which policy the thread has.
        if begins_turns || self.handling == Handling::AddsHistory {
            policy::sync(thread, connection).await?;
        }
        match (self.handling, self.method.as_str()) {
            (Handling::Reverts, _) => {
                return Box::pin(revert::around(
                    thread,
                    connection,
                    &self.params["beforeTurnId"],
                    self.send(connection),
                ))
                .await;
            }
            (Handling::ChangesSettings, settings::UPDATE) => {
                let params = &mut self.params;
                thread.read_usable(|thread| thread.settings.complete_collaboration_mode(params))??;
                let is_change = thread.read(|thread| thread.settings.would_change(params));
                return settings::confirmed(thread, connection, is_change, self.send(connection)).await;
            }
            (_, "thread/queue/start") => {
                let message_id = self.params["queuedSubmissionId"].as_str();
                if let Some(reply) = queue::start_set_aside(thread, connection, message_id).await? {
                    return reply.to_reply(self.call.id);
                }
            }
            // What was queued earlier goes first.
            (_, QueueAdd::METHOD) => queue::put_back(thread).await?,
            _ => {}
        }
        self.mark_as_stored(thread).await;
        self.send(connection).await
    }

    fn name_thread(&mut self, thread: &ThreadGuard) {
        if self.params.is_object() {
            self.params["threadId"] = json!(thread.id());
        }
    }

    fn only_reads(&self) -> bool {
        ["/get", "/list", "/read"].iter().any(|verb| self.method.ends_with(verb))
    }

    /// Codex also stores a thread before its first turn, as when it gets a name or a goal.
    async fn mark_as_stored(&self, thread: &ThreadGuard) {
        let (is_empty, is_ephemeral) =
            thread.read(|thread| (thread.history == History::Empty, thread.spec.is_ephemeral()));
        let may_store = self.method.starts_with("thread/") && !self.only_reads() && !is_ephemeral;
        if self.handling == Handling::BeginsTurns || (is_empty && (may_store || self.handling == Handling::AddsHistory))
        {
            instructions::before_turn(thread).await;
            thread.update(|thread, _| thread.may_be_stored());
        }
    }
}
