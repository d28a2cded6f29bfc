//! The class of every method of the pinned Codex. docs/methods.md is generated from this table.

use std::collections::HashMap;
use std::sync::LazyLock;

use serde_json::{Value, json};

use crate::base::{Code, Error, Result};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Class {
    /// It changes no rights and none of the host's state.
    Open,
    /// The host keeps the mode and its own state right around it.
    Checked,
    /// It acts outside any mode, and takes `unchecked`.
    OwnAction,
    /// The API has a call for it. `unchecked` sends it all the same, unless the host would lose track of a thread.
    Reserved { takes_unchecked: bool },
}

/// What the host does around a request.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Handling {
    Plain,
    /// The turns carry no policy of their own, so the server has to hear the thread's mode first.
    BeginsTurns,
    ChangesSettings,
    AddsHistory,
    Reverts,
    WritesConfig,
    ChangesLogin,
    /// The server starts a process of the app's own, which is no thread's command.
    Spawns,
}

#[derive(Debug)]
pub struct Row {
    pub class: Class,
    pub handling: Handling,
    /// For the docs. For a reserved method it names the call, and is part of the error.
    pub note: &'static str,
    /// Separated by white space.
    pub methods: &'static str,
}

const fn open(note: &'static str, methods: &'static str) -> Row {
    Row { class: Class::Open, handling: Handling::Plain, note, methods }
}

const fn checked(handling: Handling, note: &'static str, methods: &'static str) -> Row {
    Row { class: Class::Checked, handling, note, methods }
}

const fn own_action(handling: Handling, note: &'static str, methods: &'static str) -> Row {
    Row { class: Class::OwnAction, handling, note, methods }
}

const fn reserved(call: &'static str, methods: &'static str) -> Row {
    Row { class: Class::Reserved { takes_unchecked: false }, handling: Handling::Plain, note: call, methods }
}

const fn wrapped(handling: Handling, call: &'static str, methods: &'static str) -> Row {
    Row { class: Class::Reserved { takes_unchecked: true }, handling, note: call, methods }
}

pub const METHODS: &[Row] = &[
    open(
        "History",
        "thread/list thread/loaded/list thread/read thread/turns/list thread/items/list thread/items/read
         thread/timeline/list thread/metadata/list thread/metadata/update thread/name/set thread/readState/update
         thread/unarchive thread/attachment/add thread/attachment/list thread/attachment/remove
         thread/attachmentOwner/list rollout/compress getConversationSummary",
    ),
    open(
        "Search",
        "thread/search thread/search/cancel thread/search/stream thread/search/stream/cancel thread/searchOccurrences
         fuzzyFileSearch fuzzyFileSearch/sessionUpdate",
    ),
    open(
        "Projects and sections",
        "project/list project/read project/create project/import project/update project/move project/delete
         threadSection/list threadSection/create threadSection/update threadSection/delete thread/section/move",
    ),
    open(
        "A thread's work",
        "thread/goal/get thread/goal/clear thread/queue/list thread/queue/update thread/queue/delete
         thread/queue/reorder thread/backgroundTerminals/list thread/increment_elicitation
         thread/decrement_elicitation",
    ),
    open(
        "Asking the model, which runs no tool",
        "thread/sample thread/sample/cancel thread/prediction/request thread/guardianReview",
    ),
    open(
        "Voice",
        "thread/realtime/appendAudio thread/realtime/appendSpeech thread/realtime/appendText thread/realtime/stop
         thread/realtime/list thread/realtime/listVoices account/voiceSettings/read account/voiceSettings/write",
    ),
    open("Memory", "memory/status memory/reset thread/memory/read thread/memoryMode/set"),
    open(
        "Account",
        "account/read account/login/cancel account/rateLimits/read account/rateLimitResetCredit/consume
         account/usage/read account/securitySetup/read account/workspaceMessages/read account/sendAddCreditsNudgeEmail
         accountSession/list getAuthStatus userVerification/status userVerification/enroll userVerification/verify
         userVerification/cancel userVerification/delete",
    ),
    open(
        "Models and providers",
        "model/list modelProvider/list modelProvider/capabilities/read modelProvider/config/write
         modelProvider/default/set account/bedrock/discover account/bedrock/setup
         account/bedrock/checkGovCloudRequirements account/gcp/setup account/gatewayOAuth/read
         account/gatewayOAuth/login account/gatewayOAuth/cancel",
    ),
    open(
        "Plugins and apps",
        "plugin/list plugin/search plugin/installed plugin/read plugin/skill/read plugin/install plugin/uninstall
         plugin/reconcile plugin/share/list plugin/share/save plugin/share/checkout plugin/share/updateTargets
         plugin/share/delete marketplace/add marketplace/remove marketplace/upgrade app/list app/read app/installed",
    ),
    open(
        "Skills, hooks and MCP",
        "skills/list skills/config/write hooks/list mcpServerStatus/list mcpServer/resource/read",
    ),
    open(
        "Settings",
        "config/read configRequirements/read collaborationMode/list experimentalFeature/list permissionProfile/list
         windowsSandbox/readiness externalAgentConfig/detect externalAgentConfig/import/readHistories
         externalAgentConfig/import/recordHistory",
    ),
    open("Reading files", "fs/readFile fs/readDirectory fs/getMetadata gitDiffToRemote"),
    open(
        "Other machines",
        "environment/info environment/status remoteControl/status/read remoteControl/pairing/status
         remoteControl/client/list remoteControl/client/revoke",
    ),
    open("Feedback and diagnostics", "feedback/upload feedback/save server/diagnostics mock/experimentalMethod"),
    checked(
        Handling::BeginsTurns,
        "Confirms the login, the folders and the mode first. Each turn that follows is a `Turn`.",
        "thread/goal/set thread/queue/add thread/queue/start thread/realtime/start",
    ),
    checked(
        Handling::ChangesSettings,
        "Refuses the fields that are permissions. A thread's settings last over restarts. A turn's need the feature `step_model_switching`.",
        "thread/settings/update turn/settings/update",
    ),
    checked(
        Handling::Reverts,
        "Fails during a turn. Ends the thread's processes and session grants, and corrects `binding`.",
        "thread/revert",
    ),
    checked(
        Handling::AddsHistory,
        "Confirms the mode first. The thread is resumed after a restart, even if it has had no turn.",
        "thread/inject_items thread/prepareApprovedPlan",
    ),
    checked(Handling::Plain, "Ends the work of a thread that is open.", "thread/archive thread/delete"),
    checked(
        Handling::WritesConfig,
        "Refuses to write a permission or trust, and to import another agent's settings or hooks.",
        "config/value/write config/batchWrite experimentalFeature/enablement/set externalAgentConfig/import",
    ),
    checked(
        Handling::ChangesLogin,
        "Checks the login again before the next turn. Tokens of the app's own need `onTokenRefresh`.",
        "account/login/start account/logout accountSession/switch",
    ),
    checked(
        Handling::Plain,
        "Ends the MCP servers that this starts along with their threads.",
        "config/mcpServer/reload",
    ),
    checked(
        Handling::Plain,
        "Keeps what these set up over a [restart](lifecycle.md#what-a-restart-keeps).",
        "fs/watch fs/unwatch fuzzyFileSearch/sessionStart fuzzyFileSearch/sessionStop skills/extraRoots/set
         mcpServer/oauth/login mcpServer/event/stream/start mcpServer/event/stream/stop windowsSandbox/setupStart
         remoteControl/disable",
    ),
    own_action(Handling::Spawns, "Runs a program that belongs to no thread.", "process/spawn command/exec"),
    own_action(
        Handling::Plain,
        "Controls such a program.",
        "process/writeStdin process/resizePty process/kill command/exec/write command/exec/resize
         command/exec/terminate",
    ),
    own_action(
        Handling::BeginsTurns,
        "Runs a command with full access, in any mode, and shows its output to the model. It is a `Turn`.",
        "thread/shellCommand",
    ),
    own_action(
        Handling::Plain,
        "Changes any file, Codex's own configuration included.",
        "fs/writeFile fs/copy fs/remove fs/createDirectory fs/createUniqueDirectory",
    ),
    own_action(Handling::Plain, "Calls an MCP tool without an approval.", "mcpServer/tool/call"),
    own_action(Handling::Plain, "Overrules a denial by Codex's reviewer.", "thread/approveGuardianDeniedAction"),
    own_action(Handling::Plain, "Gives Codex another machine to work on.", "environment/add thread/environment/attach"),
    own_action(
        Handling::Plain,
        "Lets another client use this server, under no mode of the app's.",
        "remoteControl/enable remoteControl/pairing/start",
    ),
    reserved("host.start()", "initialize"),
    reserved("host.startThread()", "thread/start"),
    reserved("host.resumeThread()", "thread/resume"),
    reserved("host.forkThread()", "thread/fork"),
    reserved("thread.release()", "thread/unsubscribe"),
    reserved("thread.startTurn()", "turn/start"),
    reserved("turn.steer()", "turn/steer"),
    reserved("turn.interrupt()", "turn/interrupt"),
    wrapped(Handling::BeginsTurns, "thread.review()", "review/start"),
    wrapped(Handling::BeginsTurns, "thread.compact()", "thread/compact/start"),
    wrapped(
        Handling::Plain,
        "thread.stopCommand()",
        "thread/backgroundTerminals/terminate thread/backgroundTerminals/clean",
    ),
];

/// These refuse `{}`, which every other method needs.
const WITHOUT_PARAMS: [&str; 12] = [
    "account/gatewayOAuth/cancel",
    "account/logout",
    "account/rateLimits/read",
    "account/securitySetup/read",
    "account/workspaceMessages/read",
    "config/mcpServer/reload",
    "configRequirements/read",
    "externalAgentConfig/import/readHistories",
    "memory/reset",
    "remoteControl/status/read",
    "rollout/compress",
    "windowsSandbox/readiness",
];

/// Methods that work whatever the login is, and that are of use while config.toml is broken.
const LOCAL_AREAS: [&str; 7] = ["command/", "config/", "fs/", "fuzzyFileSearch", "process/", "thread/", "turn/"];

static ROWS: LazyLock<HashMap<&str, &Row>> = LazyLock::new(|| {
    METHODS.iter().flat_map(|row| row.methods.split_whitespace().map(move |method| (method, row))).collect()
});

impl Handling {
    /// The host needs the thread's lock, so the thread has to be open.
    pub fn needs_thread(self) -> bool {
        matches!(self, Self::BeginsTurns | Self::ChangesSettings | Self::AddsHistory | Self::Reverts)
    }
}

pub fn check_method(method: &str, on_thread: bool, unchecked: bool) -> Result<Handling> {
    let row = ROWS.get(method);
    let handling = row.map_or(Handling::Plain, |row| row.handling);
    let remedy = match row.map(|row| (row.class, row.note)) {
        Some((Class::Reserved { takes_unchecked }, call)) if !(takes_unchecked && unchecked) => format!("Use {call}."),
        None if method.starts_with("turn/") => "Use thread.startTurn() and the Turn that it gives.".into(),
        _ if unchecked => return Ok(handling),
        None => {
            "codex-host does not know it. Check the spelling; { unchecked: true } sends a later Codex's method.".into()
        }
        Some((Class::OwnAction, _)) => {
            "It acts outside any mode. If the user asked for exactly this, pass { unchecked: true }.".into()
        }
        _ if handling.needs_thread() && !on_thread => "Use thread.request(), which keeps the thread's mode.".into(),
        _ => return Ok(handling),
    };
    Err(Error::new(Code::ReservedMethod, format!("request() does not send '{method}'. {remedy}")))
}

/// True if its answer would be wrong on a server whose login or configuration is out of date.
pub fn depends_on_account(method: &str) -> bool {
    let is_local = LOCAL_AREAS.iter().any(|area| method.starts_with(area));
    matches!(method, "thread/list" | "thread/sample") || (!is_local && ROWS.contains_key(method))
}

pub fn default_params(method: &str) -> Value {
    if WITHOUT_PARAMS.contains(&method) { Value::Null } else { json!({}) }
}
