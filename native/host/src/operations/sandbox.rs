//! Codex's Windows sandbox, which has to be set up once for each Codex home.

use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::json;
use ts_rs::TS;

use super::{Call, config, lasting, renewal};
use crate::base::{Code, Error, Result};
use crate::codex::lasting::Lasting;
use crate::codex::requests::{Request, SandboxReadiness, SandboxSetUp};
use crate::codex::{says_profile_has_no_sandbox, says_prompt_was_declined};
use crate::events::Audience;
use crate::permissions::{self, Mode};
use crate::server::{Connection, Context};
use crate::state::Hold;

const FELL_BACK: &str = "Codex's elevated sandbox could not be set up, so the unelevated one is used. It confines \
    writes, but a command that ignores proxy settings can reach the network.";
const IN_USE: &str = "The sandbox is set up, but Codex has to restart to use it. That would end a running command or \
    request, a terminal or an ephemeral thread. It restarts once they have ended, or after stop().";

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
enum Kind {
    Elevated,
    Unelevated,
}

#[derive(Deserialize, TS)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields)]
pub struct SetUpSandboxArguments {
    #[ts(inline)]
    mode: Option<Kind>,
}

/// Asked every time, since the set-up can be lost or renewed while the server runs.
pub async fn status(connection: &Connection) -> Result<String> {
    if !connection.read(|server| server.is_windows) {
        return Ok("ready".into());
    }
    // The server would go on saying 'ready', and load each thread without a sandbox.
    if connection.read(|server| server.sandbox.is_switched_off()) {
        return Ok("notConfigured".into());
    }
    match connection.request(SandboxReadiness).await {
        Err(error) if error.code == Code::ServerError => Ok("unknown".into()),
        reply => Ok(reply?.status.unwrap_or("unknown".into())),
    }
}

/// Reads `windows.sandbox`, which the Codex CLI or another app may change at any time.
pub async fn read_setting(connection: &Connection) {
    if connection.read(|server| server.is_windows)
        && let Ok(read) = config::read(connection, None, false).await
    {
        connection.update_quietly(|server| server.sandbox.setting_is(read.config["windows"]["sandbox"].clone()));
    }
}

pub async fn set_up(call: &Call, SetUpSandboxArguments { mode }: SetUpSandboxArguments) -> Result<()> {
    let steps = async {
        let began = call.host.clock.now();
        let connection = renewal::connect_for_reading(&call.host).await?;
        if connection.read(|server| server.is_windows) {
            provision(&connection, mode, began).await?;
            take_into_use(&call.host).await?;
        }
        Ok(())
    };
    call.cancelled.run_until_cancelled(steps).await.unwrap_or_else(|| Err(Error::aborted()))
}

async fn provision(connection: &Connection, wanted: Option<Kind>, began: Duration) -> Result<()> {
    let (setting, has_changed) =
        connection.read(|server| (server.sandbox.setting().clone(), server.sandbox.has_changed()));
    let awaits_restart = has_changed && !setting.is_null();
    if wanted.is_none_or(|wanted| json!(wanted) == setting) && (awaits_restart || status(connection).await? == "ready")
    {
        return Ok(());
    }
    let kind = wanted.or(Kind::deserialize(&setting).ok()).unwrap_or(Kind::Elevated);
    let Some(mut cause) = run_set_up(connection, kind, began).await? else { return Ok(()) };
    // A sandbox that the app or the user has chosen is never swapped for the weaker one, nor is one that the user could have.
    let is_up_to_user = says_prompt_was_declined(&cause) || says_profile_has_no_sandbox(&cause);
    if wanted.is_none() && setting.is_null() && !is_up_to_user {
        let Some(next_cause) = run_set_up(connection, Kind::Unelevated, began).await? else {
            let warning = json!({ "threadId": null, "message": format!("{FELL_BACK} The cause: {cause}") });
            connection.host.update(|state| state.notify_app(Audience::default(), "warning", &warning));
            return Ok(());
        };
        cause = format!("{cause}; and unelevated: {next_cause}");
    }
    let remedy = match kind {
        _ if says_profile_has_no_sandbox(&cause) => {
            "Take the default of full access (sandbox_mode or default_permissions) out of config.toml and try again, or \
             pass mode: 'unelevated'"
        }
        Kind::Elevated => {
            "Try again and allow Windows's prompt, or pass mode: 'unelevated', which needs no administrator"
        }
        Kind::Unelevated => "Codex's log is in the .sandbox folder of its home",
    };
    Err(Error::new(Code::ServerError, format!("Codex could not set up its Windows sandbox: {cause}. {remedy}.")))
}

/// Returns why it has failed. One that is under way, or has ended since the call `began`, counts as the call's own, so
/// that the user gets one prompt.
async fn run_set_up(connection: &Connection, kind: Kind, began: Duration) -> Result<Option<String>> {
    let (host, mode) = (&connection.host, json!(kind));
    let effect = Lasting::begun_by(SandboxSetUp::METHOD).ok_or_else(Error::panicked)?;
    let completion = || connection.read(|server| server.sandbox.completion_since(began, &mode).cloned());
    if !host.read(|state| state.has_effect(effect, &mode)) && completion().is_none() {
        // Codex may open this folder to its sandbox. By default it would take the app's own.
        let request = SandboxSetUp { mode: mode.clone(), cwd: std::env::temp_dir().to_string_lossy().into_owned() };
        match lasting::follow(connection, SandboxSetUp::METHOD, &json!(request), connection.request(request)).await {
            Err(error) if error.code == Code::ServerError => return Ok(Some(error.message)),
            outcome => drop(outcome?),
        }
    }
    connection.while_alive(host.until(|state| !state.has_effect(effect, &mode))).await?;
    let completion = completion().unwrap_or_default();
    Ok((completion["success"] != true).then(|| completion["error"].as_str().unwrap_or("no reason was given").into()))
}

/// Only a new server uses the new setting. Running turns are waited for, since a restart would cut them.
async fn take_into_use(host: &Arc<Context>) -> Result<()> {
    let mut was_quiet = false;
    loop {
        let connection = renewal::connect_for_reading(host).await?;
        if !connection.read(|server| server.sandbox.has_changed()) {
            return permissions::check_sandbox(Mode::ReadOnly, &status(&connection).await?);
        }
        // It takes two looks to rule out a turn that has ended just now.
        let is_quiet = !host.read(|state| state.is_running_turns());
        if is_quiet && was_quiet {
            return Err(Error::new(Code::TurnActive, IN_USE));
        }
        was_quiet = is_quiet;
        let _waiting = host.hold(Hold::Renewal);
        host.until(|state| !state.is_running_turns()).await;
    }
}
