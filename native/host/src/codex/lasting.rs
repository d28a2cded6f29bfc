//! Requests whose effect lives in the server's memory after the reply, and what becomes of it when the server ends.

use serde_json::{Value, json};

#[derive(Debug)]
pub struct Lasting {
    pub begun_by: &'static str,
    /// The field that tells one from another, in the request or else in its reply, and in what ends it.
    pub id_field: &'static str,
    /// Requests or notifications.
    pub ended_by: &'static [&'static str],
    /// The app would miss something while there is no server.
    pub holds_off_idle_stop: bool,
    /// It ends when Codex unloads the thread that the request names.
    pub ends_with_thread: bool,
    pub after_loss: AfterLoss,
}

#[derive(Debug)]
pub enum AfterLoss {
    SendAgain,
    /// It cannot be restored. The app gets the first of `ended_by` as a notification, with these further fields.
    Notify(fn() -> Value),
    Forget,
}

const LOST: &str = "Codex exited before this was finished.";

const fn setting(begun_by: &'static str, id_field: &'static str, ended_by: &'static [&'static str]) -> Lasting {
    let after_loss = AfterLoss::SendAgain;
    Lasting { begun_by, id_field, ended_by, holds_off_idle_stop: false, ends_with_thread: false, after_loss }
}

const fn activity(
    begun_by: &'static str,
    id_field: &'static str,
    ended_by: &'static [&'static str],
    after_loss: AfterLoss,
) -> Lasting {
    Lasting { begun_by, id_field, ended_by, holds_off_idle_stop: true, ends_with_thread: false, after_loss }
}

const FAILED: AfterLoss = AfterLoss::Notify(|| json!({ "success": false, "error": LOST }));

pub const REALTIME: &str = "thread/realtime/start";

pub static LASTING: [Lasting; 13] = [
    setting("skills/extraRoots/set", "", &[]),
    setting("experimentalFeature/enablement/set", "enablement", &[]),
    setting("environment/add", "environmentId", &[]),
    setting("fuzzyFileSearch/sessionStart", "sessionId", &["fuzzyFileSearch/sessionStop"]),
    activity("fs/watch", "watchId", &["fs/unwatch"], AfterLoss::SendAgain),
    activity(
        "process/spawn",
        "processHandle",
        &["process/exited"],
        AfterLoss::Notify(
            || json!({ "exitCode": -1, "stdout": "", "stdoutCapReached": false, "stderr": "", "stderrCapReached": false }),
        ),
    ),
    activity("account/login/start", "loginId", &["account/login/completed"], FAILED),
    activity("mcpServer/oauth/login", "name", &["mcpServer/oauthLogin/completed"], FAILED),
    activity("windowsSandbox/setupStart", "mode", &["windowsSandbox/setupCompleted"], FAILED),
    activity(
        "externalAgentConfig/import",
        "importId",
        &["externalAgentConfig/import/completed"],
        AfterLoss::Notify(|| json!({ "itemTypeResults": [] })),
    ),
    activity("remoteControl/enable", "", &["remoteControl/disable"], AfterLoss::Forget),
    Lasting {
        ends_with_thread: true,
        ..activity(
            "mcpServer/event/stream/start",
            "subscriptionId",
            &["mcpServer/event/stream/stop"],
            AfterLoss::SendAgain,
        )
    },
    // A session that cannot connect ends with the error alone.
    Lasting {
        ends_with_thread: true,
        ..activity(
            REALTIME,
            "threadId",
            &["thread/realtime/closed", "thread/realtime/error"],
            AfterLoss::Notify(|| json!({ "reason": "Codex unloaded the thread." })),
        )
    },
];

impl Lasting {
    pub fn begun_by(method: &str) -> Option<&'static Self> {
        LASTING.iter().find(|kind| kind.begun_by == method)
    }

    pub fn ended_by(method: &str) -> Option<&'static Self> {
        LASTING.iter().find(|kind| kind.ended_by.contains(&method))
    }

    pub fn can_be_restored(&self) -> bool {
        matches!(self.after_loss, AfterLoss::SendAgain)
    }

    /// `None` if these fields do not have it. Without an `id_field` there is only one at a time.
    pub fn id_in(&self, fields: &Value) -> Option<Value> {
        if self.id_field.is_empty() { Some(Value::Null) } else { fields.get(self.id_field).cloned() }
    }
}
