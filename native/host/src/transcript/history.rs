//! The turns that Codex has stored, made to look as they did while they ran.

use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::turn::Turn;
use super::{Change, Status};
use crate::wire::decode;

/// Where the turns before the oldest known one are to be found.
#[derive(Debug, Clone, Default, PartialEq)]
pub enum Earlier {
    /// By reading from the newest turn, past those that are known.
    #[default]
    FromTheEnd,
    At(String),
    Nowhere,
}

/// A reply to `thread/turns/list`, newest first.
#[derive(Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub struct HistoryPage<'a> {
    pub(super) data: Vec<StoredTurn<'a>>,
    pub(super) next_cursor: Option<String>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub struct StoredTurn<'a> {
    pub id: String,
    root_turn_id: Option<String>,
    status: String,
    #[serde(default)]
    error: Value,
    completed_at: Option<i64>,
    items: Vec<&'a RawValue>,
    items_view: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct StoredItem {
    started_at_ms: Option<u64>,
    status: Option<Value>,
}

impl StoredTurn<'_> {
    pub fn is_running(&self) -> bool {
        self.status == "inProgress"
    }

    /// A turn that a crash has cut short, or that another process is running, reads as interrupted and has no end.
    pub fn has_end(&self) -> bool {
        !(self.is_running() || (self.status == "interrupted" && self.completed_at.is_none()))
    }

    /// Codex stores a review's inner turn as one of its own, which looks interrupted.
    pub fn is_part_of(&self, turn: &Turn) -> bool {
        let is_review = || turn.items.iter().any(|item| item.kind == "enteredReviewMode");
        self.id == turn.id || (self.root_turn_id.as_ref() == Some(&turn.id) && is_review())
    }

    /// Nothing in it runs: what does is known from notifications.
    pub fn into_turn(self) -> Turn {
        let mut turn = Turn::new(&self.id);
        let mut items: Vec<(StoredItem, _)> =
            self.items.iter().map(|json| (decode(json).unwrap_or_default(), *json)).collect();
        // Codex stores an item when it completes, which for a command may be long after later ones.
        if items.iter().all(|(item, _)| item.started_at_ms.is_some()) {
            items.sort_by_key(|(item, _)| item.started_at_ms);
        }
        for (item, json) in items {
            turn.items.apply(Change::Put { json, is_open: item.status.is_some_and(|status| status == "inProgress") });
        }
        turn.items.cut_short(|_| true);
        if self.items_view.as_ref().is_some_and(|view| view != "full") {
            turn.items.mark_truncated();
        }
        turn.was_read_unfinished = !self.has_end();
        if turn.was_read_unfinished {
            turn.end(Status::Lost, &json!({ "message": "Codex ended before this turn did, or runs it elsewhere." }));
        } else {
            turn.end(Status::of(&json!({ "status": self.status })), &self.error);
        }
        turn
    }
}
