//! Each kind of server request: how the app sees it, and how the app's answer goes back.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use ts_rs::TS;

use super::Decision;
use crate::permissions::Mode;

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    Command,
    Stdin,
    FileChange,
    Permissions,
    McpTool,
    UserInput,
    Elicitation,
    ToolCall,
}

/// Which of the app's handlers is asked.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum Topic {
    Approval,
    Question,
    Elicitation,
    Tool,
    Environment,
    OpenUrl,
    TokenRefresh,
    PersistAmendment,
    Allow,
    OpenThread,
}

#[derive(Debug)]
pub struct Question {
    pub kind: Kind,
    pub params: Value,
    /// No answer may grant anything for the rest of the session.
    pub is_once_only: bool,
}

/// What the app's handler returned, or the message of what it threw. With neither, there was no handler.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Answer {
    pub value: Value,
    pub error: Option<String>,
}

impl Answer {
    pub fn of(decision: &Decision) -> Self {
        Self { value: json!(decision), error: None }
    }
}

/// What an approval shows beyond its own parameters.
#[derive(Debug, Default)]
pub struct Context<'a> {
    pub raw_json: &'a str,
    pub root_thread_id: &'a str,
    pub root_turn_id: Option<&'a str>,
    pub mode: Option<Mode>,
    pub changes: Option<&'a Value>,
}

impl Question {
    /// `None` for a request that we do not know.
    pub fn read(method: &str, params: &str) -> Option<Self> {
        let params = Value::Object(serde_json::from_str(params).ok()?);
        let kind = match method {
            "item/commandExecution/requestApproval" if params["kind"] == "writeStdin" => Kind::Stdin,
            "item/commandExecution/requestApproval" => Kind::Command,
            "item/fileChange/requestApproval" => Kind::FileChange,
            "item/permissions/requestApproval" => Kind::Permissions,
            "mcpServer/elicitation/request" if params["_meta"]["codex_approval_kind"] == "mcp_tool_call" => {
                Kind::McpTool
            }
            "mcpServer/elicitation/request" => Kind::Elicitation,
            "item/tool/requestUserInput" => Kind::UserInput,
            "item/tool/call" => Kind::ToolCall,
            _ => return None,
        };
        Some(Self { kind, params, is_once_only: false })
    }

    pub fn topic(&self) -> Topic {
        match self.kind {
            Kind::UserInput => Topic::Question,
            Kind::Elicitation => Topic::Elicitation,
            Kind::ToolCall => Topic::Tool,
            _ => Topic::Approval,
        }
    }

    pub fn text(&self, field: &str) -> Option<&str> {
        self.params[field].as_str()
    }

    /// A later question about the same thing replaces an earlier one.
    pub fn subject(&self) -> Option<(Kind, &str, &str)> {
        Some((self.kind, self.text("threadId")?, self.text("approvalId").or(self.text("itemId"))?))
    }

    pub fn details(&self, context: &Context<'_>) -> Value {
        match self.topic() {
            Topic::Approval => {}
            Topic::Tool => return self.params.clone(),
            kind => {
                let (thread_id, root) = (self.text("threadId"), context.root_thread_id);
                return json!({ "kind": kind, "threadId": thread_id, "rootThreadId": root, "params": self.params });
            }
        }
        let mut decisions = match self.kind {
            Kind::Command | Kind::Stdin => Decision::offers_for_command(&self.params),
            Kind::McpTool if !self.can_persist_for_session() => json!(["accept", "decline", "cancel"]),
            Kind::Permissions => json!(["accept", "decline", "cancel"]),
            _ => json!(["accept", "acceptForSession", "decline", "cancel"]),
        };
        if let Some(decisions) = decisions.as_array_mut().filter(|_| self.is_once_only) {
            decisions.retain(|decision| decision != "acceptForSession");
        }
        let fields = [
            ("kind", json!(self.kind)),
            ("threadId", json!(self.text("threadId"))),
            ("rootThreadId", json!(context.root_thread_id)),
            ("rootTurnId", json!(context.root_turn_id)),
            ("mode", json!(context.mode)),
            ("command", json!(self.text("command"))),
            ("cwd", json!(self.text("cwd"))),
            ("reason", json!(self.text("reason").or(self.text("message")))),
            ("changes", json!(context.changes)),
            ("decisions", decisions),
            ("rawJson", json!(context.raw_json)),
        ];
        fields.into_iter().filter(|(_, value)| !value.is_null()).collect()
    }

    pub fn decision(&self, answer: &Answer) -> Decision {
        let decision = Decision::read(&answer.value);
        let fits = self.topic() == Topic::Approval
            && (matches!(self.kind, Kind::Command | Kind::Stdin) || !decision.is_amendment());
        match decision {
            _ if !fits => Decision::Decline,
            Decision::AcceptForSession if self.is_once_only => Decision::Accept,
            decision => decision,
        }
    }

    /// The `result` for the server. Any answer that does not fit becomes this kind's refusal.
    pub fn reply(&self, answer: &Answer) -> Value {
        let (decision, value) = (self.decision(answer), &answer.value);
        let elicited = |action: &str, content: &Value, meta: &Value| json!({ "action": action, "content": content, "_meta": meta });
        match (self.kind, &decision) {
            (Kind::Command | Kind::Stdin | Kind::FileChange, _) => json!({ "decision": decision }),
            (Kind::Permissions, Decision::Accept | Decision::AcceptForSession) => {
                let asked = self.params["permissions"].as_object().into_iter().flatten();
                let granted: Map<_, _> =
                    asked.filter(|(_, part)| !part.is_null()).map(|(k, v)| (k.clone(), v.clone())).collect();
                json!({ "permissions": granted, "scope": "turn" })
            }
            (Kind::Permissions, _) => json!({ "permissions": {}, "scope": "turn" }),
            (Kind::McpTool, Decision::AcceptForSession) if self.can_persist_for_session() => {
                elicited("accept", &json!({}), &json!({ "persist": "session" }))
            }
            (Kind::McpTool, Decision::Accept | Decision::AcceptForSession) => {
                elicited("accept", &json!({}), &Value::Null)
            }
            (Kind::McpTool, Decision::Cancel) => elicited("cancel", &Value::Null, &Value::Null),
            (Kind::McpTool, _) => elicited("decline", &Value::Null, &Value::Null),
            (Kind::Elicitation, _) => match value["action"].as_str() {
                Some(action @ ("accept" | "decline" | "cancel")) => {
                    elicited(action, &value["content"], &value["_meta"])
                }
                _ => elicited("decline", &Value::Null, &Value::Null),
            },
            (Kind::UserInput, _) if value["answers"].is_object() => json!({ "answers": value["answers"] }),
            (Kind::UserInput, _) => json!({ "answers": {} }),
            (Kind::ToolCall, _) => tool_output(answer),
        }
    }

    fn can_persist_for_session(&self) -> bool {
        let persist = &self.params["_meta"]["persist"];
        persist == "session" || persist.as_array().is_some_and(|scopes| scopes.contains(&json!("session")))
    }
}

fn tool_output(Answer { value, error }: &Answer) -> Value {
    let as_text =
        |text: &str, success| json!({ "contentItems": [{ "type": "inputText", "text": text }], "success": success });
    match (error, value) {
        (Some(message), _) => as_text(message, false),
        (None, Value::String(text)) => as_text(text, true),
        (None, _) if value["contentItems"].is_array() => {
            json!({ "contentItems": value["contentItems"], "success": value["success"] != false })
        }
        (None, _) => as_text(&value.to_string(), true),
    }
}
