//! Everything needed to open a thread, kept so that it can be opened again on another server.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::permissions::{Mode, Policy, Workspace};

#[derive(Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields, expecting = "an options object")]
pub struct ThreadOptions {
    pub cwd: Option<String>,
    pub mode: Option<Mode>,
    pub writable_roots: Option<Vec<String>>,
    pub network_access: Option<bool>,
    pub trust_project: Option<bool>,
    pub model: Option<String>,
    pub developer_instructions: Option<String>,
    pub config: Option<Map<String, Value>>,
    pub tools: Option<Vec<Tool>>,
    pub before_turn_id: Option<String>,
}

#[derive(Debug, Deserialize, Serialize)]
#[serde(rename_all = "camelCase", tag = "type", rename = "function")]
pub struct Tool {
    pub name: String,
    description: String,
    input_schema: Map<String, Value>,
}

#[derive(Debug, Clone)]
pub enum Origin {
    Start,
    Resume { thread_id: String },
    Fork { thread_id: String, last_turn_id: Option<String>, before_turn_id: Option<String> },
}

#[derive(Debug)]
pub struct Spec {
    pub mode: Mode,
    pub workspace: Workspace,
    pub trust_project: bool,
    model: Option<String>,
    developer_instructions: Option<String>,
    config: Map<String, Value>,
    tools: Vec<Tool>,
}

impl Spec {
    pub fn new(mode: Mode, workspace: Workspace, options: ThreadOptions) -> Self {
        Self {
            mode,
            workspace,
            trust_project: options.trust_project.unwrap_or(false),
            model: options.model,
            developer_instructions: options.developer_instructions,
            config: options.config.unwrap_or_default(),
            tools: options.tools.unwrap_or_default(),
        }
    }

    pub fn policy(&self) -> Policy {
        Policy::new(self.mode, &self.workspace)
    }

    /// Codex keeps a turn's model and effort for the turns after it, so an automatic resume must too.
    pub fn keep_choices(&mut self, turn_options: &Map<String, Value>) {
        if let Some(model) = turn_options.get("model").and_then(Value::as_str) {
            self.model = Some(model.into());
        }
        if let Some(effort) = turn_options.get("effort").filter(|effort| effort.is_string()) {
            self.config.insert("model_reasoning_effort".into(), effort.clone());
        }
    }

    /// The method, its parameters, and the policy in them.
    pub fn opening(&self, origin: &Origin) -> (&'static str, Value, Policy) {
        let (method, mut params) = match origin {
            Origin::Start => {
                ("thread/start", json!({ "dynamicTools": (!self.tools.is_empty()).then_some(&self.tools) }))
            }
            Origin::Resume { thread_id } => {
                let latest_turn = json!({ "limit": 1, "sortDirection": "desc", "itemsView": "notLoaded" });
                (
                    "thread/resume",
                    json!({ "threadId": thread_id, "excludeTurns": true, "initialTurnsPage": latest_turn }),
                )
            }
            Origin::Fork { thread_id, last_turn_id, before_turn_id } => (
                "thread/fork",
                json!({
                    "threadId": thread_id,
                    "lastTurnId": last_turn_id,
                    "beforeTurnId": before_turn_id,
                    "excludeTurns": true,
                }),
            ),
        };
        params["model"] = json!(self.model);
        params["developerInstructions"] = json!(self.developer_instructions);
        if let Some(fields) = params.as_object_mut() {
            fields.retain(|_, value| !value.is_null());
        }

        let mut config = self.config.clone();
        let mut policy = self.policy();
        // Only a start in a writable mode records trust. Everywhere else it has to be stated.
        let records_trust = matches!(origin, Origin::Start) && self.mode != Mode::ReadOnly;
        match (self.trust_project, records_trust) {
            (false, true) => policy = policy.without_trusting(),
            (true, false) => {
                config
                    .insert("projects".into(), json!({ &self.workspace.cwd.real_path: { "trust_level": "trusted" } }));
            }
            _ => {}
        }
        policy.add_to_thread(&mut params, config);
        (method, params, policy)
    }
}
