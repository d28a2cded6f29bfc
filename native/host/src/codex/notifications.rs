//! The notifications that change what the host knows. All of them, and all others, also pass on to the app untouched.

use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::lasting::Lasting;
use super::refusals::{says_defaults_are_used, says_saving_failed};
use super::requests::GoalReply;
use crate::wire::{Notification, decode};

/// Those that `Notice::of` reads. An app cannot opt out of them.
const NEEDED: [&str; 27] = [
    "account/login/completed",
    "account/updated",
    "configWarning",
    "hook/completed",
    "hook/started",
    "item/autoApprovalReview/started",
    "item/commandExecution/terminalInteraction",
    "item/completed",
    "item/fileChange/patchUpdated",
    "item/started",
    "mcpServer/startupStatus/updated",
    "serverRequest/resolved",
    "thread/archived",
    "thread/closed",
    "thread/deleted",
    "thread/goal/cleared",
    "thread/goal/updated",
    "thread/queue/changed",
    "thread/settings/updated",
    "thread/status/changed",
    "thread/tokenUsage/updated",
    "thread/unarchived",
    "turn/completed",
    "turn/diff/updated",
    "turn/started",
    "warning",
    "windowsSandbox/setupCompleted",
];

#[derive(Debug)]
pub enum Notice<'a> {
    Delta,
    TurnStarted {
        root_turn_id: Option<String>,
    },
    /// Codex's `turn`.
    TurnCompleted(Value),
    ItemStarted(Item),
    ItemCompleted(Item),
    PatchUpdated {
        item_id: String,
        changes: Value,
    },
    /// All that the turn has changed so far, as a JSON string.
    Diff(&'a RawValue),
    TokenUsage(&'a RawValue),
    /// The policy that Codex has adopted, among other settings.
    SettingsUpdated(&'a RawValue),
    Goal {
        is_active: bool,
    },
    QueueChanged,
    /// Codex could not write the history, and keeps it in memory for another try.
    SavingFailed,
    Status(ThreadStatus),
    /// The thread has left the server: it was closed, archived or deleted.
    Unloaded,
    McpStartup {
        is_over: bool,
    },
    Hook(Hook),
    /// Something was written to a command's terminal, and Codex has waited for the output.
    Typed {
        item_id: String,
    },
    RequestResolved {
        request_id: &'a RawValue,
    },
    /// Codex's own reviewer has been asked for an approval.
    AutoReview,
    AccountUpdated,
    LoginCompleted(Value),
    SandboxSetUp(Value),
    /// config.toml was invalid when the server started.
    RunsOnDefaults,
    Other,
}

#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum ThreadStatus {
    NotLoaded,
    Active,
    /// Idle, or after a failed turn.
    #[serde(other)]
    Inactive,
}

/// One run of a hook, as it starts or completes.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Hook {
    pub id: String,
    event_name: String,
    status: String,
}

/// The fields of an item that matter here, whatever its type.
#[derive(Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Item {
    pub r#type: String,
    pub id: String,
    pub command: Option<String>,
    pub cwd: Option<String>,
    pub changes: Option<Value>,
    text: Option<String>,
    phase: Option<String>,
    review: Option<String>,
    tool: Option<String>,
    receiver_thread_ids: Vec<String>,
    kind: Option<String>,
    agent_thread_id: Option<String>,
}

impl<'a> Notice<'a> {
    pub fn read(notification: &Notification<'a>) -> Self {
        if notification.delta.is_some() { Self::Delta } else { Self::of(notification).unwrap_or(Self::Other) }
    }

    fn of(Notification { method, params, .. }: &Notification<'a>) -> Option<Self> {
        let field = |name| field_of(params, name);
        // A method that is missing from the list is never read, so that the list cannot fall behind.
        Some(match *NEEDED.iter().find(|needed| *needed == method)? {
            "turn/started" => {
                Self::TurnStarted { root_turn_id: field("turn").and_then(|turn| parse(field_of(turn, "rootTurnId"))) }
            }
            "turn/completed" => Self::TurnCompleted(parse(field("turn")).unwrap_or_default()),
            "item/started" => Self::ItemStarted(decode(field("item")?)?),
            "item/completed" => Self::ItemCompleted(decode(field("item")?)?),
            "item/fileChange/patchUpdated" => {
                Self::PatchUpdated { item_id: parse(field("itemId"))?, changes: parse(field("changes"))? }
            }
            "turn/diff/updated" => Self::Diff(field("diff")?),
            "thread/tokenUsage/updated" => Self::TokenUsage(field("tokenUsage")?),
            // One that cannot be read has to fail the check of the policy.
            "thread/settings/updated" => Self::SettingsUpdated(field("threadSettings").unwrap_or(RawValue::NULL)),
            "thread/goal/updated" => Self::Goal { is_active: decode::<GoalReply>(params)?.is_active() },
            "thread/goal/cleared" => Self::Goal { is_active: false },
            "warning" if says_saving_failed(&parse::<String>(field("message"))?) => Self::SavingFailed,
            "thread/queue/changed" => Self::QueueChanged,
            "thread/status/changed" => Self::Status(parse(field("status"))?),
            "thread/closed" | "thread/archived" | "thread/deleted" => Self::Unloaded,
            "mcpServer/startupStatus/updated" => {
                Self::McpStartup { is_over: parse::<String>(field("status"))? != "starting" }
            }
            "hook/started" | "hook/completed" => Self::Hook(decode(field("run")?)?),
            // An empty write only asks for more output.
            "item/commandExecution/terminalInteraction" if field("stdin")?.get() != r#""""# => {
                Self::Typed { item_id: parse(field("itemId"))? }
            }
            "serverRequest/resolved" => Self::RequestResolved { request_id: field("requestId")? },
            "item/autoApprovalReview/started" => Self::AutoReview,
            "account/updated" => Self::AccountUpdated,
            "account/login/completed" => Self::LoginCompleted(decode(params)?),
            "windowsSandbox/setupCompleted" => Self::SandboxSetUp(decode(params)?),
            "configWarning" if says_defaults_are_used(&parse::<String>(field("summary"))?) => Self::RunsOnDefaults,
            _ => return None,
        })
    }

    /// True if the model is at work, which shows that Codex has begun the turn.
    pub fn shows_work(&self) -> bool {
        match self {
            Self::Delta | Self::TurnCompleted(_) => true,
            Self::ItemStarted(item) => item.r#type != "userMessage",
            _ => false,
        }
    }
}

pub fn is_needed_by_host(method: &str) -> bool {
    NEEDED.contains(&method) || Lasting::ended_by(method).is_some()
}

/// A turn in the shape that Codex gives it, for when the host has to speak in Codex's place.
pub fn turn_as_sent(id: &str, status: &str, error: Option<&str>) -> Value {
    let error = error.map(|message| json!({ "message": message, "codexErrorInfo": null, "additionalDetails": null }));
    json!({
        "id": id, "items": [], "itemsView": "notLoaded", "status": status, "error": error,
        "startedAt": null, "completedAt": null, "durationMs": null,
    })
}

fn field_of<'a>(object: &'a RawValue, name: &str) -> Option<&'a RawValue> {
    decode::<std::collections::HashMap<String, &RawValue>>(object)?.remove(name)
}

fn parse<'a, T: Deserialize<'a>>(value: Option<&'a RawValue>) -> Option<T> {
    serde_json::from_str(value?.get()).ok()
}

impl Hook {
    pub fn is_over(&self) -> bool {
        self.status != "running"
    }

    /// A hook that Codex kills for taking too long counts as failed.
    pub fn has_failed(&self) -> bool {
        self.status == "failed"
    }

    /// Codex runs it because the turn or the thread is ending, so it must not end with them.
    pub fn runs_at_the_end(&self) -> bool {
        matches!(self.event_name.as_str(), "interrupt" | "sessionEnd")
    }
}

impl Item {
    pub fn is_command(&self) -> bool {
        self.r#type == "commandExecution"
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

    pub fn enters_review(&self) -> bool {
        self.r#type == "enteredReviewMode"
    }

    pub fn plan(&self) -> Option<&str> {
        self.text.as_deref().filter(|_| self.r#type == "plan")
    }

    pub fn into_answer(self) -> Option<String> {
        match self.r#type.as_str() {
            "agentMessage" if self.phase.as_deref() != Some("commentary") => self.text,
            "exitedReviewMode" => self.review,
            _ => None,
        }
    }
}
