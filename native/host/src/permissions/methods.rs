//! Which methods `request()` lets through.

use serde_json::{Value, json};

use crate::base::{Code, Error, Result};

/// These neither run nor write anything in a workspace, and change no policy. docs/api.md repeats the list.
const ALLOWED: &[&str] = &[
    "account/login/cancel",
    "account/login/start",
    "account/logout",
    "account/rateLimits/read",
    "account/read",
    "account/usage/read",
    "app/list",
    "collaborationMode/list",
    "config/read",
    "configRequirements/read",
    "experimentalFeature/list",
    "fs/getMetadata",
    "fs/readDirectory",
    "fs/readFile",
    "fs/unwatch",
    "fs/watch",
    "fuzzyFileSearch",
    "hooks/list",
    "mcpServerStatus/list",
    "model/list",
    "modelProvider/capabilities/read",
    "permissionProfile/list",
    "skills/list",
    "thread/archive",
    "thread/backgroundTerminals/list",
    "thread/delete",
    "thread/goal/clear",
    "thread/goal/get",
    "thread/items/list",
    "thread/items/read",
    "thread/list",
    "thread/loaded/list",
    "thread/metadata/update",
    "thread/name/set",
    "thread/read",
    "thread/search",
    "thread/turns/list",
    "thread/unarchive",
    "windowsSandbox/readiness",
];

/// The registry would lose track of the thread.
const NEVER: [&str; 4] = ["thread/start", "thread/resume", "thread/fork", "thread/unsubscribe"];

/// These can begin a turn that carries no policy of its own.
const BEGINS_TURNS: [&str; 5] =
    ["thread/goal/set", "thread/queue/add", "thread/queue/start", "review/start", "thread/compact/start"];

/// These refuse `{}`, which every other method needs.
const WITHOUT_PARAMS: [&str; 11] = [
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
    "windowsSandbox/readiness",
];

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Access {
    Plain,
    /// The server has to hear the thread's mode first.
    BeginsTurns,
    /// The server starts a process of the app's own, which is no thread's command.
    Spawns,
}

pub fn check_method(method: &str, on_thread: bool, unchecked: bool) -> Result<Access> {
    let remedy = if NEVER.contains(&method) || method.starts_with("turn/") {
        "Use startThread(), resumeThread(), forkThread() and the Thread and Turn that they give."
    } else if unchecked || ALLOWED.contains(&method) || (on_thread && method == "thread/goal/set") {
        return Ok(match method {
            _ if BEGINS_TURNS.contains(&method) => Access::BeginsTurns,
            "process/spawn" | "command/exec" => Access::Spawns,
            _ => Access::Plain,
        });
    } else {
        match method {
            "thread/goal/set" => "Use thread.request(), so that the goal runs under the thread's mode.",
            "review/start" => "Use thread.review().",
            "thread/compact/start" => "Use thread.compact().",
            _ => {
                "It is not on the list of methods that run, write and widen nothing. { unchecked: true } sends it anyway."
            }
        }
    };
    Err(Error::new(Code::ReservedMethod, format!("request() does not send '{method}'. {remedy}")))
}

pub fn default_params(method: &str) -> Value {
    if WITHOUT_PARAMS.contains(&method) { Value::Null } else { json!({}) }
}
