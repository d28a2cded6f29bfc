//! The requests that the host makes for itself. A reply that lacks a field named here is an error, never an empty answer.

use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use ts_rs::TS;

use super::ThreadStatus;
use crate::wire::Lane;

pub trait Request: Serialize {
    const METHOD: &'static str;
    const LANE: Lane;
    type Reply: DeserializeOwned + Send + 'static;
}

macro_rules! requests {
    ($($(#[$doc:meta])* $name:ident $({ $($field:ident: $type:ty),* })? = $method:literal, $lane:ident -> $reply:ty;)*) => {$(
        requests!(@declare $(#[$doc])* $name $({ $($field: $type),* })?);
        impl Request for $name {
            const METHOD: &'static str = $method;
            const LANE: Lane = Lane::$lane;
            type Reply = $reply;
        }
    )*};
    (@declare $(#[$doc:meta])* $name:ident { $($field:ident: $type:ty),* }) => {
        $(#[$doc])*
        #[derive(Serialize)]
        #[serde(rename_all = "camelCase")]
        pub struct $name { $(pub $field: $type),* }
    };
    // Without braces, the request has no parameters at all.
    (@declare $(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Serialize)]
        pub struct $name;
    };
}

requests! {
    Initialize { client_info: Value, capabilities: Value } = "initialize", Probe -> Initialized;
    /// Any answer shows that the server is alive, even a refusal.
    Probe { limit: u32 } = "thread/loaded/list", Probe -> IgnoredAny;

    AccountRead {} = "account/read", Normal -> Account;
    LoginCancel { login_id: Value } = "account/login/cancel", Normal -> IgnoredAny;
    ConfigRead { cwd: Option<String>, include_layers: bool } = "config/read", Normal -> Config;
    HooksList { cwds: Vec<String> } = "hooks/list", Normal -> Value;
    RequirementsRead = "configRequirements/read", Normal -> Requirements;
    SandboxReadiness = "windowsSandbox/readiness", Normal -> Status;
    SandboxSetUp { mode: Value, cwd: String } = "windowsSandbox/setupStart", Normal -> IgnoredAny;
    ModelList {} = "model/list", Normal -> Page<Model>;

    LoadedList {} = "thread/loaded/list", Urgent -> Page<String>;
    ThreadRead { thread_id: String } = "thread/read", Urgent -> ThreadReply;
    Unsubscribe { thread_id: String } = "thread/unsubscribe", Urgent -> Status;
    Archive { thread_id: String } = "thread/archive", Urgent -> IgnoredAny;
    Unarchive { thread_id: String } = "thread/unarchive", Urgent -> IgnoredAny;
    Delete { thread_id: String } = "thread/delete", Urgent -> IgnoredAny;
    DescendantsList { ancestor_thread_id: String, model_providers: [String; 0], use_state_db_only: bool } = "thread/list", Urgent -> Page<Named>;
    TurnsList { thread_id: String, limit: u32, sort_direction: &'static str, items_view: &'static str } = "thread/turns/list", Normal -> Page<StoredTurn>;
    InjectItems { thread_id: String, items: [Value; 1] } = "thread/inject_items", Normal -> IgnoredAny;

    GoalGet { thread_id: String } = "thread/goal/get", Urgent -> GoalReply;
    GoalSet { thread_id: String, status: &'static str } = "thread/goal/set", Urgent -> IgnoredAny;
    QueueList { thread_id: String } = "thread/queue/list", Urgent -> Page<Queued>;
    QueueDelete { thread_id: String, queued_submission_id: String } = "thread/queue/delete", Urgent -> Deleted;

    /// With an empty `turn_id` it interrupts whatever runs, announced or not, and is answered at once.
    Interrupt { thread_id: String, turn_id: String } = "turn/interrupt", Urgent -> IgnoredAny;
    Steer { thread_id: String, expected_turn_id: String, input: Value } = "turn/steer", Normal -> IgnoredAny;
    TerminalsList { thread_id: String } = "thread/backgroundTerminals/list", Urgent -> Page<Terminal>;
    TerminalsClean { thread_id: String } = "thread/backgroundTerminals/clean", Urgent -> IgnoredAny;
    TerminalTerminate { thread_id: String, process_id: String } = "thread/backgroundTerminals/terminate", Urgent -> IgnoredAny;
}

/// Its fields depend on the kind of login.
#[derive(Serialize)]
pub struct LoginStart(pub Value);

impl Request for LoginStart {
    const METHOD: &'static str = "account/login/start";
    const LANE: Lane = Lane::Normal;
    type Reply = Login;
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct QueueAdd {
    pub thread_id: String,
    #[serde(flatten)]
    pub message: Queued,
}

impl Request for QueueAdd {
    const METHOD: &'static str = "thread/queue/add";
    const LANE: Lane = Lane::Urgent;
    type Reply = IgnoredAny;
}

impl TurnsList {
    pub fn latest(thread_id: String) -> Self {
        Self { thread_id, limit: 1, sort_direction: "desc", items_view: "notLoaded" }
    }
}

impl DescendantsList {
    /// Those that are not archived, of every provider.
    pub fn of(thread_id: &str) -> Self {
        Self { ancestor_thread_id: thread_id.into(), model_providers: [], use_state_db_only: true }
    }
}

#[derive(Debug, Deserialize, Serialize, TS)]
#[ts(type = "Protocol.GetAccountResponse")]
pub struct Account(pub Value);

#[derive(Debug, Deserialize, Serialize, TS)]
#[ts(type = "Protocol.Model")]
pub struct Model(Value);

#[derive(Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Initialized {
    pub user_agent: String,
    pub codex_home: String,
    pub platform_family: Option<String>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Login {
    #[serde(default)]
    pub login_id: Value,
    #[serde(rename = "authUrl", alias = "verificationUrl")]
    pub url: Option<String>,
    pub user_code: Option<String>,
}

/// A ChatGPT login that Codex keeps in memory only.
#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Tokens {
    access_token: String,
    chatgpt_account_id: String,
    chatgpt_plan_type: Option<String>,
}

impl Tokens {
    /// `login` is the content of auth.json.
    pub fn in_stored_login(login: &Value) -> Option<Self> {
        let text = |field: &str| login["tokens"][field].as_str().map(String::from);
        Some(Self {
            access_token: text("access_token")?,
            chatgpt_account_id: text("account_id")?,
            chatgpt_plan_type: None,
        })
    }
}

/// A message in a thread's queue.
#[derive(Debug, Clone, Deserialize, Serialize)]
pub struct Queued {
    #[serde(default, skip_serializing)]
    pub id: String,
    #[serde(flatten)]
    rest: Map<String, Value>,
}

impl Queued {
    pub fn client_id(&self) -> &str {
        self.rest.get("clientUserMessageId").and_then(Value::as_str).unwrap_or(&self.id)
    }

    pub fn input(&self) -> Option<&Value> {
        self.rest.get("input")
    }
}

#[derive(Debug, Deserialize)]
pub struct Deleted {
    pub deleted: bool,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct StoredTurn {
    pub id: String,
    status: Option<String>,
    completed_at: Option<i64>,
}

impl StoredTurn {
    /// A turn that a crash has cut short reads as interrupted too, and has no end.
    pub fn was_interrupted(&self) -> bool {
        self.status.as_deref() == Some("interrupted") && self.completed_at.is_some()
    }
}

#[derive(Debug, Default, Deserialize)]
pub struct Config {
    pub config: Value,
    pub layers: Option<Vec<Value>>,
}

#[derive(Debug, Deserialize)]
pub struct Requirements {
    #[serde(default)]
    pub requirements: Value,
}

#[derive(Debug, Deserialize)]
pub struct Status {
    pub status: Option<String>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Page<T> {
    pub data: Vec<T>,
    pub next_cursor: Option<String>,
}

#[derive(Debug, Deserialize)]
pub struct Named {
    pub id: String,
}

#[derive(Debug, Deserialize)]
pub struct ThreadReply {
    pub thread: ThreadSummary,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ThreadSummary {
    pub parent_thread_id: Option<String>,
    pub status: Option<ThreadStatus>,
}

/// The reply to `thread/start`, `thread/resume` and `thread/fork`, apart from the policy in it.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Opened {
    pub thread: Named,
    pub initial_turns_page: Option<Page<Named>>,
}

/// The reply to `turn/start` and `review/start`.
#[derive(Debug, Deserialize)]
pub struct Accepted {
    pub turn: Named,
}

/// Also the reply to `thread/goal/set`, and the parameters of `thread/goal/updated`.
#[derive(Debug, Deserialize)]
pub struct GoalReply {
    goal: Option<Status>,
}

impl GoalReply {
    pub fn is_active(&self) -> bool {
        self.goal.as_ref().is_some_and(|goal| goal.status.as_deref() == Some("active"))
    }
}

/// A command that Codex still has in sight.
#[derive(Debug, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Terminal {
    pub process_id: String,
    #[serde(default)]
    pub item_id: String,
    #[serde(flatten)]
    pub rest: Map<String, Value>,
}
