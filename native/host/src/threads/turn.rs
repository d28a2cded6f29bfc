use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;
use tracing::Span;

use super::Binding;
use super::usage::Usage;
use crate::wire::decode;

#[derive(Debug)]
pub struct Turn {
    pub id: String,
    /// A review announces itself under a second id, and `turn/interrupt` takes only that one.
    pub second_id: Option<String>,
    pub is_review: bool,
    /// The app asked for it; the server did not begin it by itself.
    pub is_requested: bool,
    /// Its result waits until what it started has been stopped.
    pub is_stopping: bool,
    pub is_steered: bool,
    pub usage: Usage,
    pub span: Span,
    has_compacted: bool,
    has_called_tool: bool,
    answer: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct TurnResult {
    status: &'static str,
    text: String,
    #[serde(skip_serializing_if = "Value::is_null")]
    error: Value,
    usage: Usage,
    binding: Binding,
}

/// The fields of an item that matter here, whatever its type.
#[derive(Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Item {
    pub r#type: String,
    pub id: String,
    text: Option<String>,
    phase: Option<String>,
    review: Option<String>,
    pub changes: Option<Value>,
    tool: Option<String>,
    receiver_thread_ids: Vec<String>,
    kind: Option<String>,
    agent_thread_id: Option<String>,
}

impl Item {
    /// From `item/started` or `item/completed`.
    pub fn read(params: &RawValue) -> Option<Self> {
        #[derive(Deserialize)]
        struct Params {
            item: Item,
        }
        decode::<Params>(params).map(|params| params.item)
    }

    /// The sub-agents that this item sets to work.
    pub fn addressed_agents(&self) -> impl Iterator<Item = &String> {
        let only_watches = matches!(self.tool.as_deref(), Some("wait" | "listAgents"))
            || matches!(self.kind.as_deref(), Some("completed" | "interrupted"));
        self.receiver_thread_ids.iter().chain(&self.agent_thread_id).filter(move |_| !only_watches)
    }

    /// Only then do the ids come from Codex. Elsewhere the model wrote them, and they may name any thread.
    pub fn spawns_agents(&self) -> bool {
        self.tool.as_deref() == Some("spawnAgent") || self.kind.as_deref() == Some("started")
    }

    fn into_answer(self) -> Option<String> {
        match self.r#type.as_str() {
            "agentMessage" if self.phase.as_deref() != Some("commentary") => self.text,
            "exitedReviewMode" => self.review,
            _ => None,
        }
    }
}

impl Turn {
    pub fn new(id: &str, thread: &Span) -> Self {
        Self {
            id: id.into(),
            second_id: None,
            is_review: false,
            is_requested: false,
            is_stopping: false,
            is_steered: false,
            usage: Usage::default(),
            span: tracing::info_span!(parent: thread, "turn", turnId = id),
            has_compacted: false,
            has_called_tool: false,
            answer: None,
        }
    }

    pub fn is_named(&self, id: &str) -> bool {
        self.id == id || self.second_id.as_deref() == Some(id)
    }

    pub fn wire_id(&self) -> &str {
        self.second_id.as_ref().unwrap_or(&self.id)
    }

    /// Before its first usage is new, Codex repeats the old if a compaction begins or the request is cut short.
    pub fn expects_repeated_usage(&self) -> bool {
        // Not every steer cuts a request short. Usage also waits for a request's tool calls, which a stop ends.
        let is_cut_short = self.is_stopping || (self.is_steered && self.answer.is_none());
        self.has_compacted || (is_cut_short && !self.has_called_tool)
    }

    pub fn item_started(&mut self, item: &Item) {
        match item.r#type.as_str() {
            "contextCompaction" => self.has_compacted = true,
            "commandExecution" | "fileChange" => self.has_called_tool = true,
            other => self.has_called_tool |= other.ends_with("ToolCall"),
        }
    }

    pub fn item_completed(&mut self, item: Item) {
        self.answer = item.into_answer().or(self.answer.take());
    }

    /// `completed` is the `turn` of `turn/completed`; without one, the turn was cut short.
    pub fn into_result(self, completed: Option<&Value>, binding: Binding) -> TurnResult {
        let status = match completed.map(|turn| turn["status"].as_str()) {
            Some(Some("completed")) => "completed",
            None | Some(Some("interrupted")) => "interrupted",
            Some(_) => "failed",
        };
        let summary = || {
            let items = completed?["items"].as_array()?;
            items.iter().rev().find_map(|item| Item::deserialize(item).ok()?.into_answer())
        };
        let error = completed.map_or(Value::Null, |turn| turn["error"].clone());
        TurnResult { status, text: self.answer.or_else(summary).unwrap_or_default(), error, usage: self.usage, binding }
    }
}
