//! Routes each message from the server.

use super::{State, Unload};
use crate::base::Key;
use crate::codex::lasting::Lasting;
use crate::codex::{Notice, ThreadStatus};
use crate::events::Audience;
use crate::wire::{Message, Notification, Request, decode};

impl State {
    pub fn receive(&mut self, message: Message<'_>) {
        let (line, route) = match &message {
            Message::Request(Request { line, route, .. }) | Message::Notification(Notification { line, route, .. }) => {
                (*line, route)
            }
            _ => return self.deliver(None, message),
        };
        let Some(thread_id) = route.thread_id.as_deref() else { return self.deliver(None, message) };
        if let Message::Notification(notification) = &message
            && notification.delta.is_none()
        {
            self.follow_unload(thread_id, notification);
            if self.is_about_our_archiving(thread_id, &notification.method) {
                return;
            }
        }
        let owner = self.threads.owner(thread_id);
        if owner.is_some() || !self.hold_back(thread_id, line) {
            self.deliver(owner, message);
        }
    }

    pub(super) fn deliver(&mut self, owner: Option<Key>, message: Message<'_>) {
        match message {
            Message::Stray => tracing::warn!("skipped a line that is no message"),
            Message::Response { id, outcome } => {
                if let Some(settle) = self.server.as_mut().and_then(|server| server.requests.settle(id)) {
                    settle(self, outcome);
                }
            }
            Message::Request(request) => self.requested(owner, &request),
            Message::Notification(notification) => {
                let notice = Notice::read(&notification);
                match (&notice, &mut self.server) {
                    (Notice::AccountUpdated, Some(server)) => server.login.changed(),
                    (Notice::RunsOnDefaults, Some(server)) => server.runs_on_defaults = true,
                    (Notice::LoginCompleted(completion), _) => self.login_completed(completion),
                    (Notice::SandboxSetUp(completion), Some(server)) => {
                        server.sandbox.completed(self.clock.now(), completion)
                    }
                    (Notice::AutoReview, _) => {
                        owner
                            .and_then(|key| self.threads.get_mut(key))
                            .into_iter()
                            .for_each(|thread| thread.work.has_used_reviewer = true);
                    }
                    (Notice::RequestResolved { request_id }, _) => {
                        self.withdraw(|prompt| prompt.request_id() == Some(request_id.get()), None);
                    }
                    _ => {}
                }
                if notification.delta.is_none()
                    && let Some(kind) = Lasting::ended_by(&notification.method)
                    && let Some(id) = decode(notification.params).and_then(|params| kind.id_in(&params))
                {
                    self.end_effect(kind, &id);
                }
                match owner {
                    Some(key) => self.thread_notified(key, &notification, notice),
                    None => self.outbox.push_notification(Audience::default(), &notification),
                }
            }
        }
    }

    /// Whoever owns the thread by now: a sub-agent is forgotten a message before it is closed.
    fn follow_unload(&mut self, thread_id: &str, notification: &Notification<'_>) {
        let unload = self.server.as_mut().and_then(|server| server.unloads.get_mut(thread_id));
        let Some(unload) = unload.filter(|unload| **unload != Unload::Done) else { return };
        match Notice::read(notification) {
            Notice::Unloaded => *unload = Unload::Done,
            Notice::Status(ThreadStatus::Active) => *unload = Unload::HeldByTurn,
            _ => {}
        }
    }

    fn is_about_our_archiving(&mut self, thread_id: &str, method: &str) -> bool {
        match method {
            "thread/archived" => self.archived_by_us.contains(thread_id),
            "thread/unarchived" => self.archived_by_us.remove(thread_id),
            _ => false,
        }
    }
}
