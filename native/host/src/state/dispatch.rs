//! Routes each message from the server.

use serde_json::Value;

use super::State;
use crate::event::Key;
use crate::outbox::Audience;
use crate::wire::{Message, Notification, Request};

const REMEMBERED_LOGINS: usize = 16;

impl State {
    pub fn receive(&mut self, message: Message<'_>) {
        let (line, route) = match &message {
            Message::Request(Request { line, route, .. }) | Message::Notification(Notification { line, route, .. }) => {
                (*line, route)
            }
            _ => return self.deliver(None, message),
        };
        let Some(thread_id) = route.thread_id.as_deref() else { return self.deliver(None, message) };
        let is_our_doing = match &message {
            Message::Notification(Notification { method, .. }) if method == "thread/archived" => {
                self.archived_by_us.contains(thread_id)
            }
            Message::Notification(Notification { method, .. }) if method == "thread/unarchived" => {
                self.archived_by_us.remove(thread_id)
            }
            _ => false,
        };
        if is_our_doing {
            return;
        }
        let owner = self.threads.owner(thread_id);
        if owner.is_some() || !self.hold(thread_id, line) {
            self.deliver(owner, message);
        }
    }

    pub(super) fn deliver(&mut self, owner: Option<Key>, message: Message<'_>) {
        match message {
            Message::Stray => tracing::warn!("skipped a line that is no message"),
            Message::Response { id, outcome } => {
                if let Some(settle) = self.link.as_mut().and_then(|link| link.requests.settle(id)) {
                    settle(self, outcome);
                }
            }
            Message::Request(request) => self.requested(owner, &request),
            Message::Notification(notification) => {
                match owner {
                    Some(key) => self.thread_notified(key, &notification),
                    None => self.outbox.push_notification(Audience::default(), &notification),
                }
                self.server_notified(&notification);
            }
        }
    }

    fn server_notified(&mut self, notification: &Notification<'_>) {
        let Some(link) = &mut self.link else { return };
        match &*notification.method {
            "account/updated" => link.is_signed_in = false,
            "account/login/completed" => {
                link.finished_logins.truncate(REMEMBERED_LOGINS);
                link.finished_logins.push_front(serde_json::from_str(notification.params.get()).unwrap_or(Value::Null));
            }
            "serverRequest/resolved" => self.resolved(notification.params),
            _ => {}
        }
    }
}
