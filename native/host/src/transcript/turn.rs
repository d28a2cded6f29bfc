use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::{Change, Fields, Item, Items, Moment, Patch, Path, Seen};
use crate::wire::{Notification, decode};

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Status {
    InProgress,
    Completed,
    Interrupted,
    Failed,
    /// Its server was lost, or did not keep the mode.
    Lost,
}

/// A turn as a window shows it.
#[derive(Debug)]
pub struct Turn {
    pub id: String,
    pub status: Status,
    pub items: Items,
    /// Another process may have ended it since.
    pub was_read_unfinished: bool,
    fields: Fields,
    created_at: Moment,
}

impl Status {
    /// `turn` is that of `turn/completed`.
    pub fn of(turn: &Value) -> Self {
        match turn["status"].as_str() {
            Some("completed") => Self::Completed,
            Some("interrupted") => Self::Interrupted,
            _ => Self::Failed,
        }
    }
}

impl Turn {
    pub fn new(id: &str) -> Self {
        let (status, mut fields) = (Status::InProgress, Fields::default());
        fields.set("status", status);
        Self {
            id: id.into(),
            status,
            items: Items::default(),
            was_read_unfinished: false,
            fields,
            created_at: Moment::now(),
        }
    }

    pub fn fold(&mut self, notification: &Notification<'_>) {
        #[derive(Deserialize)]
        #[serde(bound(deserialize = "'de: 'a"))]
        struct Params<'a> {
            diff: Option<&'a RawValue>,
            plan: Option<&'a RawValue>,
            explanation: Option<&'a RawValue>,
        }
        if let Some(change) = Change::read(notification) {
            return self.items.apply(change);
        }
        let params = || decode::<Params>(notification.params);
        match &*notification.method {
            "turn/diff/updated" => {
                self.fields.set("diff", params().and_then(|params| params.diff).filter(|diff| diff.get() != r#""""#));
            }
            "turn/plan/updated" => self
                .fields
                .set("plan", params().map(|params| json!({ "explanation": params.explanation, "steps": params.plan }))),
            _ => {}
        }
    }

    /// A command can outlive its turn, and no other item can.
    pub fn end(&mut self, status: Status, error: &Value) {
        self.status = status;
        self.fields.set("status", status);
        self.fields.set("error", error);
        self.items.cut_short(|item| !item.is_command());
    }

    pub fn has_open_items(&self) -> bool {
        self.items.iter().any(|item| item.is_open)
    }

    pub fn size(&self) -> usize {
        self.items.size() + self.fields.size()
    }

    /// The ids of the sub-agents that it has started.
    pub fn spawned_agents(&self) -> impl Iterator<Item = String> {
        let may_spawn = |item: &&Item| matches!(&*item.kind, "collabAgentToolCall" | "subAgentActivity");
        let items = self.items.iter().filter(may_spawn);
        let read = items.filter_map(|item| serde_json::from_str::<crate::codex::Item>(item.json()).ok());
        read.filter(|item| item.spawns_agents()).flat_map(|item| item.addressed_agents().cloned().collect::<Vec<_>>())
    }

    /// As the element `id` of `list`. `is_in_view` is false if the reader has had no use for it so far.
    pub fn write(&self, patch: &mut Patch, (list, id): (&Path, &str), seen: &mut Seen, is_in_view: bool) {
        let is_known = is_in_view && self.created_at <= seen.at;
        if is_known && self.fields.changed_at.max(self.items.changed_at) <= seen.at {
            return;
        }
        let path = list.to(id);
        if !is_known {
            patch.set(&path, json!({ "id": id }));
        }
        self.fields.write(patch, &path, if is_known { seen.at } else { Moment::default() });
        self.items.write(patch, &path, seen, is_known);
    }
}
