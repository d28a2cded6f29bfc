//! The login, and what the organisation permits.

use serde_json::{Value, json};

use super::{Call, server};
use crate::connection::Connection;
use crate::error::{Code, Error, Result};
use crate::event::Topic;
use crate::options::Login;
use crate::permissions::{self, Mode};
use crate::state::State;

/// A newer Codex confirms a ChatGPT login over the network, and refuses the whole request if it cannot.
const UNREACHABLE: [&str; 2] = ["routing discovery failed", "routing discovery timed out"];
const REJECTED: [&str; 3] =
    ["sign in again", "routing discovery unauthorized", "workspace missing from routing discovery"];

pub async fn read(connection: &Connection) -> Result<Value> {
    let account = match connection.request("account/read", json!({})).await {
        Err(error) if error.server_says_any(&UNREACHABLE) => {
            json!({ "type": "chatgpt", "email": null, "planType": "unknown", "workspaceName": null })
        }
        Err(error) if error.server_says_any(&REJECTED) => Value::Null,
        reply => return reply,
    };
    Ok(json!({ "account": account, "requiresOpenaiAuth": true, "userId": null, "workspaceRouting": null }))
}

/// Everything that has to hold before a thread runs in `mode`.
pub async fn check_ready(connection: &Connection, mode: Mode) -> Result<()> {
    tokio::try_join!(check_login(connection), check_mode(connection, mode)).map(drop)
}

pub async fn check_mode(connection: &Connection, mode: Mode) -> Result<()> {
    permissions::check_allowed(mode, &required_modes(connection).await?)?;
    if mode == Mode::DangerFullAccess {
        Ok(())
    } else {
        permissions::check_sandbox(mode, &sandbox_status(connection).await?)
    }
}

pub async fn allowed_modes(connection: &Connection) -> Result<Vec<Mode>> {
    let (mut modes, status) = tokio::try_join!(required_modes(connection), sandbox_status(connection))?;
    modes.retain(|&mode| permissions::check_sandbox(mode, &status).is_ok());
    Ok(modes)
}

/// Asked every time, since the user can set the Windows sandbox up while the server runs.
async fn sandbox_status(connection: &Connection) -> Result<String> {
    if !connection.host.peek(|state| connection.is(state, |link| link.is_windows)) {
        return Ok("ready".into());
    }
    match connection.request("windowsSandbox/readiness", Value::Null).await {
        Err(error) if error.code == Code::ServerError => Ok("unknown".into()),
        reply => Ok(reply?["status"].as_str().unwrap_or("unknown").into()),
    }
}

async fn check_login(connection: &Connection) -> Result<()> {
    let host = &connection.host;
    if host.peek(|state| connection.is(state, |link| link.is_signed_in)) {
        return Ok(());
    }
    let reply = read(connection).await?;
    let problem = match (reply["account"]["type"].as_str(), host.options.require_login) {
        (Some("chatgpt"), _) | (Some(_), None) => None,
        (Some(other), Some(Login::Chatgpt)) => {
            Some(format!("This app needs a ChatGPT login, and Codex uses '{other}'."))
        }
        (None, None) if reply["requiresOpenaiAuth"] != true => None,
        (None, _) => Some("Codex has no ChatGPT login, or it is no longer accepted.".into()),
    };
    if let Some(problem) = problem {
        let remedy = "Sign in with signIn(), or run `codex login` and restart the app.";
        return Err(Error::new(Code::LoginRequired, format!("{problem} {remedy}")));
    }
    host.peek(|state| connection.link(state).map(|link| link.is_signed_in = true));
    Ok(())
}

async fn required_modes(connection: &Connection) -> Result<Vec<Mode>> {
    let host = &connection.host;
    if let Some(known) = host.peek(|state| connection.link(state)?.allowed_modes.clone()) {
        return Ok(known);
    }
    let allowed = match connection.request("configRequirements/read", Value::Null).await {
        Ok(reply) => permissions::allowed_modes(&reply["requirements"]),
        // This is only advance notice. What Codex adopts is checked in any case.
        Err(error) if error.code == Code::ServerError => return Ok(Mode::ALL.into()),
        Err(error) => return Err(error),
    };
    host.peek(|state| connection.link(state).map(|link| link.allowed_modes = Some(allowed.clone())));
    Ok(allowed)
}

pub async fn sign_in(call: &Call) -> Result<Value> {
    let host = &call.host;
    let connection = server::connect(host).await?;
    let started = connection.request("account/login/start", json!({ "type": "chatgpt" })).await?;
    let login_id = &started["loginId"];
    let outcome = |state: &State| {
        state.link.as_ref()?.finished_logins.iter().find(|finished| finished["loginId"] == *login_id).cloned()
    };
    // The app hands this to the desktop, which would open any scheme.
    let is_web_page =
        started["authUrl"].as_str().is_some_and(|url| url.starts_with("https://") || url.starts_with("http://"));

    let given_up = if is_web_page {
        tokio::select! {
            biased;
            () = call.cancelled.cancelled() => Some(Error::aborted()),
            finished = connection.while_alive(host.until(|state| outcome(state).is_some())) => finished.map(|()| None)?,
            error = show(call, &started["authUrl"]) => Some(error),
        }
    } else {
        Some(Error::new(Code::ServerError, "Codex gave no web address to sign in at."))
    };
    if let Some(error) = given_up {
        // Codex would keep its callback port open. The caller needs the first failure, not this one.
        let _ = connection.request("account/login/cancel", json!({ "loginId": login_id })).await;
        return Err(error);
    }

    let finished = host.peek(|state| outcome(state)).unwrap_or_default();
    if finished["success"] != true {
        let cause = finished["error"].as_str().unwrap_or("no reason was given");
        return Err(Error::new(
            Code::LoginRequired,
            format!("Signing in failed: {cause}. Call signIn() to try again."),
        ));
    }
    host.peek(|state| connection.link(state).map(|link| link.allowed_modes = None));
    read(&connection).await
}

/// Returns only if the app could not open the page.
async fn show(call: &Call, url: &Value) -> Error {
    match call.host.ask_app(call.id, Topic::OpenUrl, url).await.error {
        Some(message) => Error::new(Code::LoginRequired, format!("The sign-in page could not be opened: {message}")),
        None => std::future::pending().await,
    }
}
