//! One page, and how far behind it is. The messages that it gets are described in `js/client/messages.ts`.

use std::collections::HashMap;
use std::sync::Arc;

use indexmap::IndexMap;
use tokio::sync::Mutex;
use tokio_util::sync::CancellationToken;

use super::Conversation;
use crate::base::{Code, Error, Key, Result};
use crate::transcript::{Moment, PAGE_TURNS, Patch, Path, Seen};

const MAX_VIEWS: usize = 256;
/// A page is asked to confirm after this many messages or bytes. A confirmation for each would double the wake-ups.
const MESSAGES_TO_CONFIRM: usize = 16;
const BYTES_TO_CONFIRM: usize = 256 << 10;
/// With this many confirmations outstanding, it is sent nothing more.
const MAX_UNCONFIRMED: usize = 2;

#[derive(Debug, Default)]
pub struct Window {
    /// By the number that the page has given each.
    pub views: IndexMap<u32, View>,
    pub gone: CancellationToken,
    /// The app is asked one thing at a time for each page, so that none can bury the user in dialogs.
    pub turn_to_ask: Arc<Mutex<()>>,
    pub(super) seen_lists_at: Moment,
    unconfirmed: usize,
    /// Since it was last asked to confirm.
    messages: usize,
    bytes: usize,
}

/// A conversation that a page has open.
#[derive(Debug)]
pub struct View {
    pub conversation: String,
    /// False until the history has been read.
    pub is_ready: bool,
    /// The position of the oldest turn that it is to show.
    pub first: i64,
    /// The messages that are on their way, by call, each with the number that the page has given it.
    pub sends: HashMap<Key, (u32, CancellationToken)>,
    known_first: i64,
    seen: Seen,
}

impl Window {
    pub fn add_view(&mut self, number: u32, conversation: &str) -> Result<()> {
        if number == 0 || self.views.contains_key(&number) {
            return Err(Error::invalid("Invalid view: expected a number that is not in use."));
        }
        if self.views.len() >= MAX_VIEWS {
            let message = format!("This window has {MAX_VIEWS} conversations open. close() some first.");
            return Err(Error::new(Code::Overloaded, message));
        }
        let (first, seen, sends) = (i64::MAX, Seen::default(), HashMap::new());
        let view = View { conversation: conversation.into(), is_ready: false, first, sends, known_first: first, seen };
        self.views.insert(number, view);
        Ok(())
    }

    pub fn is_stalled(&self) -> bool {
        self.unconfirmed >= MAX_UNCONFIRMED
    }

    pub fn confirm(&mut self) {
        self.unconfirmed = self.unconfirmed.saturating_sub(1);
    }

    pub(super) fn message(&mut self, patches: &[String], reply: Option<&str>) -> String {
        let (patches, reply) = (patches.join(","), reply.unwrap_or("null"));
        (self.messages, self.bytes) = (self.messages + 1, self.bytes + patches.len() + reply.len());
        let confirm = self.messages >= MESSAGES_TO_CONFIRM || self.bytes >= BYTES_TO_CONFIRM;
        if confirm {
            (self.unconfirmed, self.messages, self.bytes) = (self.unconfirmed + 1, 0, 0);
        }
        format!(r#"{{"patches":[{patches}],"reply":{reply},"confirm":{confirm}}}"#)
    }
}

impl View {
    pub fn abort_send(&self, number: u32) {
        self.sends.values().filter(|(other, _)| *other == number).for_each(|(_, send)| send.cancel());
    }

    pub(super) fn is_behind(&self, conversation: &Conversation) -> bool {
        let changed_at = conversation.fields.changed_at.max(conversation.transcript.changed_at());
        self.is_ready && (changed_at > self.seen.at || self.first != self.known_first)
    }

    pub(super) fn catch_up(&mut self, Conversation { fields, transcript, .. }: &Conversation) -> Patch {
        let mut patch = Patch::default();
        // After a revert, earlier turns move up into view.
        self.first = self.first.min(transcript.end() - PAGE_TURNS);
        fields.write(&mut patch, &Path::default(), self.seen.at);
        transcript.write(&mut patch, &mut self.seen, self.first, self.known_first);
        (self.seen.at, self.known_first) = (Moment::now(), self.first);
        patch
    }
}
