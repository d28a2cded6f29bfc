//! Everything needed to open a thread, kept so that it can be opened again on another server.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::codex::version;
use crate::permissions::{Mode, Policy, Profile, Workspace, force_config};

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
    pub workspace: Workspace,
    /// The user's default permission profile, as it was when the thread was last loaded.
    pub profile: Option<Profile>,
    pub trust_project: bool,
    model: Option<String>,
    developer_instructions: Option<String>,
    config: Map<String, Value>,
    tools: Vec<Tool>,
}

impl Spec {
    pub fn new(workspace: Workspace, options: ThreadOptions) -> Self {
        Self {
            workspace,
            profile: None,
            trust_project: options.trust_project.unwrap_or(false),
            model: options.model,
            developer_instructions: options.developer_instructions,
            config: options.config.unwrap_or_default(),
            tools: options.tools.unwrap_or_default(),
        }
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
    pub fn opening(&self, origin: &Origin, mode: Mode, codex_version: &str) -> (&'static str, Value, Policy) {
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
        // Only a start in a writable mode records trust. Everywhere else it has to be stated.
        let is_writable_start = matches!(origin, Origin::Start) && mode != Mode::ReadOnly;
        let records_trust = is_writable_start && self.trust_project && self.profile.is_none();
        if self.trust_project && !records_trust {
            config.insert("projects".into(), json!({ &self.workspace.cwd.real_path: { "trust_level": "trusted" } }));
        }
        // Otherwise an unsubscribed thread keeps its lock, its MCP servers and its rights for another minute.
        if version::unloads_on_request(codex_version) {
            config.insert("thread_unload_delay_secs".into(), json!(0));
        }
        let mut policy = Policy::new(mode, &self.workspace);
        if self.profile.is_some() || (is_writable_start && !records_trust) {
            policy = policy.read_only();
        }
        policy.add_to_thread(&mut params, config);
        if let Some(profile) = &self.profile {
            profile.add_to_thread(&mut params);
        }
        // Here the first generation of sub-agent tools can set any loaded thread to work, under that thread's rights.
        // This takes those tools away, and leaves the second generation.
        if !version::confines_agents(codex_version) {
            force_config(&mut params, "agents", "max_depth", json!(0));
        }
        (method, params, policy)
    }
}
