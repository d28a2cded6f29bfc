//! Everything needed to open a thread, kept so that it can be opened again on another server.

use serde_json::{Map, Value, json};

use super::options::Tool;
use super::{How, Settings, ThreadOptions};
use crate::codex::version;
use crate::permissions::{Mode, Policy, Profile, Workspace, force_config};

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
    /// Folders that the user has trusted by a path through a link, which Codex would not connect with the real path.
    pub trusted_below_link: Vec<String>,
    pub developer_instructions: Option<String>,
    /// The real path of the folder for which the app gave `trustProject`. The trust does not follow a change of `cwd`.
    trusted_folder: Option<String>,
    config: Map<String, Value>,
    tools: Vec<Tool>,
    passed_on: Map<String, Value>,
}

impl Origin {
    fn how(&self) -> How {
        match self {
            Self::Start => How::Start,
            Self::Resume { .. } => How::Resume,
            Self::Fork { .. } => How::Fork,
        }
    }
}

impl Spec {
    pub fn new(workspace: Workspace, options: ThreadOptions) -> Self {
        Self {
            trusted_folder: (options.trust_project == Some(true)).then(|| workspace.cwd.real_path.clone()),
            workspace,
            profile: None,
            trusted_below_link: Vec::new(),
            developer_instructions: options.developer_instructions,
            config: options.config.unwrap_or_default(),
            tools: options.tools.unwrap_or_default(),
            passed_on: options.passed_on,
        }
    }

    pub fn trusts_project(&self) -> bool {
        self.trusted_folder.as_ref() == Some(&self.workspace.cwd.real_path)
    }

    /// Codex stores nothing of it, so it cannot be loaded again.
    pub fn is_ephemeral(&self) -> bool {
        self.is_set("ephemeral")
    }

    /// A resume cannot ask for them.
    pub fn has_raw_events(&self) -> bool {
        self.is_set("experimentalRawEvents")
    }

    fn is_set(&self, option: &str) -> bool {
        self.passed_on.get(option) == Some(&Value::Bool(true))
    }

    /// The method, its parameters, and the policy in them.
    pub fn opening(
        &self,
        origin: &Origin,
        mode: Mode,
        settings: &Settings,
        codex_version: &str,
    ) -> (&'static str, Value, Policy) {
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
        for (name, value) in self.passed_on.iter().filter(|(name, _)| origin.how().takes(name)) {
            params[name] = value.clone();
        }
        params["developerInstructions"] = json!(self.developer_instructions);
        if let Some(fields) = params.as_object_mut() {
            fields.retain(|_, value| !value.is_null());
        }

        let mut config = self.config.clone();
        settings.add_to_thread(&mut params, &mut config);
        // Only a start in a writable mode records trust. Everywhere else it has to be stated.
        let is_writable_start = matches!(origin, Origin::Start) && mode != Mode::ReadOnly;
        let records_trust = is_writable_start && self.trusts_project() && self.profile.is_none();
        let by_app = self.trusted_folder.iter().filter(|_| self.trusts_project() && !records_trust);
        let trusted =
            by_app.chain(&self.trusted_below_link).map(|it| (it.clone(), json!({ "trust_level": "trusted" })));
        let projects: Map<_, _> = trusted.collect();
        if !projects.is_empty() {
            config.insert("projects".into(), projects.into());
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
