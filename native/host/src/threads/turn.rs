use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;
use tracing::Span;
use ts_rs::TS;

use super::{Binding, Usage};
use crate::codex::Item;

#[derive(Debug)]
pub struct Turn {
    pub id: String,
    /// The app asked for it; the server did not begin it by itself.
    pub is_requested: bool,
    pub is_steered: bool,
    pub usage: Usage,
    pub span: Span,
    /// As a JSON string. It comes again after each edit, and only the last is read.
    pub diff: Option<Box<RawValue>>,
    progress: Progress,
    has_compacted: bool,
    has_called_tool: bool,
    answer: Option<String>,
    plan: Option<String>,
}

#[derive(Debug, PartialEq)]
enum Progress {
    /// Only a reply has named it.
    Accepted,
    /// A review, which is about to announce itself under a second id.
    EnteredReview,
    /// `turn/interrupt` takes only a review's second id.
    Announced { second_id: Option<String> },
}

#[derive(Debug, Serialize, TS)]
pub struct TurnResult {
    #[ts(inline)]
    status: TurnStatus,
    /// The final answer, followed by the plan if there is one.
    text: String,
    /// What the model has proposed in plan mode, as Markdown.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    plan: Option<String>,
    /// The turn's edits as one unified diff, if it made any. What its commands wrote is not in it.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    diff: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional, type = "Protocol.TurnError")]
    error: Option<Value>,
    /// Of this turn alone.
    usage: Usage,
    binding: Binding,
}

#[derive(Debug, Serialize, TS)]
#[serde(rename_all = "lowercase")]
enum TurnStatus {
    Completed,
    Interrupted,
    Failed,
}

impl Turn {
    pub fn new(id: &str, thread: &Span) -> Self {
        Self {
            id: id.into(),
            is_requested: false,
            is_steered: false,
            usage: Usage::default(),
            span: tracing::info_span!(parent: thread, "turn", turnId = id),
            progress: Progress::Accepted,
            has_compacted: false,
            has_called_tool: false,
            answer: None,
            plan: None,
            diff: None,
        }
    }

    pub fn ids(&self) -> impl Iterator<Item = &str> {
        let second_id = match &self.progress {
            Progress::Announced { second_id } => second_id.as_deref(),
            _ => None,
        };
        [self.id.as_str()].into_iter().chain(second_id)
    }

    pub fn is_named(&self, id: &str) -> bool {
        self.ids().any(|own| own == id)
    }

    /// The id that `turn/interrupt` and `turn/steer` take.
    pub fn wire_id(&self) -> &str {
        self.ids().last().unwrap_or(&self.id)
    }

    pub(super) fn is_announced(&self) -> bool {
        matches!(self.progress, Progress::Announced { .. })
    }

    /// True if a `turn/started` with another id is this review's. Only a newer Codex names the root.
    pub(super) fn takes_second_id(&self, root_turn_id: Option<&str>) -> bool {
        !self.is_announced() && root_turn_id.map_or(self.progress == Progress::EnteredReview, |root| root == self.id)
    }

    pub(super) fn set_second_id(&mut self, id: &str) {
        self.progress = Progress::Announced { second_id: Some(id.into()) };
    }

    pub fn announced(&mut self) {
        if !self.is_announced() {
            self.progress = Progress::Announced { second_id: None };
        }
    }

    /// Before its first usage is new, Codex repeats the old if a compaction begins or the request is cut short.
    pub fn expects_repeated_usage(&self, is_stopping: bool) -> bool {
        // Not every steer cuts a request short. Usage also waits for a request's tool calls, which a stop ends.
        let is_cut_short = is_stopping || (self.is_steered && self.answer.is_none());
        self.has_compacted || (is_cut_short && !self.has_called_tool)
    }

    pub fn item_started(&mut self, item: &Item) {
        if item.enters_review() && self.progress == Progress::Accepted {
            self.progress = Progress::EnteredReview;
        }
        match item.r#type.as_str() {
            "contextCompaction" => self.has_compacted = true,
            "commandExecution" | "fileChange" => self.has_called_tool = true,
            other => self.has_called_tool |= other.ends_with("ToolCall"),
        }
    }

    pub fn item_completed(&mut self, item: Item) {
        self.plan = item.plan().map(String::from).or(self.plan.take());
        self.answer = item.into_answer().or(self.answer.take());
    }

    /// `completed` is the `turn` of `turn/completed`; without one, the turn was cut short.
    pub fn into_result(self, completed: Option<&Value>, binding: Binding) -> TurnResult {
        let status = match completed.map(|turn| turn["status"].as_str()) {
            Some(Some("completed")) => TurnStatus::Completed,
            None | Some(Some("interrupted")) => TurnStatus::Interrupted,
            Some(_) => TurnStatus::Failed,
        };
        let summary = || {
            let items = completed?["items"].as_array()?;
            items.iter().rev().find_map(|item| Item::deserialize(item).ok()?.into_answer())
        };
        let error = completed.map(|turn| turn["error"].clone()).filter(|error| !error.is_null());
        let text = match (self.answer.or_else(summary).unwrap_or_default(), &self.plan) {
            (answer, None) => answer,
            (answer, Some(plan)) if answer.trim().is_empty() => plan.clone(),
            (answer, Some(plan)) => format!("{}\n\n{plan}", answer.trim_end()),
        };
        let diff =
            self.diff.and_then(|diff| serde_json::from_str::<String>(diff.get()).ok()).filter(|diff| !diff.is_empty());
        TurnResult { status, text, plan: self.plan, diff, error, usage: self.usage, binding }
    }
}
