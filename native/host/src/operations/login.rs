//! Keeps the server on the right login: the app's own tokens if it has given any, and else the one on disk, which the user
//! can change from a terminal.

use std::fs;

use serde_json::{Value, json};

use super::{account, config, home};
use crate::approvals::Topic;
use crate::base::{Code, Error, Result};
use crate::codex::requests::{LoginStart, Tokens};
use crate::events::Audience;
use crate::server::Connection;
use crate::state::{LoginSource, State};

const APP_MANAGED: &str = "chatgptAuthTokens";

/// The content of auth.json. It is null if there is no such file, or if the login is kept in the system's keyring.
async fn read_stored(connection: &Connection) -> Option<Value> {
    let Some(home) = home::path(&connection.host) else { return Some(Value::Null) };
    let read = move || match fs::read(home.join("auth.json")) {
        // One that cannot be parsed is being written.
        Ok(bytes) => Ok(serde_json::from_slice(&bytes).ok()),
        Err(error) => Ok((error.kind() == std::io::ErrorKind::NotFound).then_some(Value::Null)),
    };
    let stored: Value = connection.host.blocking(read).await.ok().flatten()?;
    connection.host.recorder.iter().for_each(|recorder| recorder.learn_secrets(stored.clone()));
    Some(stored)
}

/// The server has just read the stored login, or written it.
pub async fn note_stored(connection: &Connection) {
    if let Some(stored) = read_stored(connection).await {
        connection.update_quietly(|server| server.login.stored = stored);
    }
}

pub async fn has_changed_on_disk(connection: &Connection) -> bool {
    changed_on_disk(connection).await.is_some()
}

async fn changed_on_disk(connection: &Connection) -> Option<Value> {
    if connection.host.read(|state| state.app_account_id.is_some()) {
        return None;
    }
    read_stored(connection).await.filter(|stored| connection.read(|server| server.login.stored != *stored))
}

/// Sends a request that signs in or out, or that begins to.
pub async fn change<T>(connection: &Connection, params: &Value, send: impl Future<Output = Result<T>>) -> Result<T> {
    let (host, kind) = (&connection.host, params["type"].as_str());
    if kind == Some(APP_MANAGED) && !host.options.refreshes_tokens {
        return Err(Error::invalid(
            "A login with the app's own tokens needs the host option onTokenRefresh. Codex keeps such tokens only in \
             memory, and cannot renew them.",
        ));
    }
    // Signing out has to work whatever has become of config.toml.
    if kind.is_some() {
        config::check(connection).await?;
    }
    let reply = send.await?;
    // These two take effect with `account/login/completed`.
    if !matches!(kind, Some("chatgpt" | "chatgptDeviceCode")) {
        let account_id = params["chatgptAccountId"].as_str().filter(|_| kind == Some(APP_MANAGED));
        host.update(|state| state.login_replaced(account_id, kind.is_some()));
        note_stored(connection).await;
    }
    Ok(reply)
}

/// For a server that is new, or that cannot be replaced. A change of login makes Codex fail its running turns, so the
/// login on disk is left for later while there are any.
pub async fn bring_up_to_date(connection: &Connection) -> Result<()> {
    let host = &connection.host;
    let _one_at_a_time = connection.while_alive(host.logins.acquire()).await?;
    if let Some(account_id) = host.read(|state| state.app_account_id.clone()) {
        let is_wanted = || {
            host.read(|state| state.app_account_id.is_some())
                && connection.read(|server| server.login.source != LoginSource::App)
        };
        if is_wanted() {
            let tokens = ask_app(connection, &json!({ "reason": "newServer", "previousAccountId": account_id })).await;
            // The user may have signed out, or in anew, while the app was asked.
            if is_wanted() {
                start_with(connection, tokens?, LoginSource::App).await?;
            }
        }
        return Ok(());
    }
    let Some(stored) = changed_on_disk(connection).await else { return Ok(()) };
    match (stored["OPENAI_API_KEY"].as_str(), Tokens::in_stored_login(&stored)) {
        // Codex reads those when it needs them.
        _ if connection.read(|server| server.login.is_renewed_by(&stored)) => {}
        _ if stored.is_null() => {
            let is_needed = account::read(connection).await?.0["requiresOpenaiAuth"] == true;
            if is_needed || host.options.require_login.is_some() {
                return Err(signed_out());
            }
        }
        _ if host.read(State::is_running_turns) => return Ok(()),
        (_, Some(tokens)) if stored["auth_mode"] != "apikey" => {
            start_with(connection, tokens, LoginSource::Copied).await?
        }
        (Some(key), _) => {
            // Codex reads a key only by storing it again.
            connection.request(LoginStart(json!({ "type": "apiKey", "apiKey": key }))).await.map_err(not_taken)?;
            host.update(|state| state.login_replaced(None, true));
            note_stored(connection).await;
            return Ok(());
        }
        _ => return Err(not_taken(Error::new(Code::LoginRequired, "it is of a kind that takes a restart"))),
    }
    connection.update_quietly(|server| server.login.stored = stored);
    Ok(())
}

/// Answers `account/chatgptAuthTokens/refresh`.
pub async fn refresh(connection: &Connection, request_id: &str, request: &Value) {
    let tokens = if connection.read(|server| server.login.source == LoginSource::Copied) {
        read_stored(connection).await.as_ref().and_then(Tokens::in_stored_login).ok_or_else(signed_out)
    } else {
        let account_id = || connection.host.read(|state| state.app_account_id.clone());
        let (before, tokens) = (account_id(), ask_app(connection, request).await);
        if account_id() == before { tokens } else { Err(signed_out()) }
    };
    connection.host.update(|state| match tokens {
        _ if connection.server(state).is_none() => {}
        Ok(tokens) => state.reply(request_id, "result", &json!(tokens)),
        Err(Error { message, .. }) => {
            // The turn's own error leaves the reason out.
            state.notify_app(Audience::default(), "warning", &json!({ "threadId": null, "message": message }));
            state.reply(request_id, "error", &json!({ "code": -32000, "message": message }));
        }
    });
}

async fn ask_app(connection: &Connection, request: &Value) -> Result<Tokens> {
    let host = &connection.host;
    let answer = host.within(host.options.request_timeout(), host.ask_app(0, Topic::TokenRefresh, request));
    let problem = match connection.while_alive(answer).await?.map(|answer| (answer.error, answer.value)) {
        None => "outlasted requestTimeoutMs".into(),
        Some((Some(message), _)) => format!("failed: {message}"),
        Some((None, value)) => match serde_json::from_value(value) {
            Ok(tokens) => return Ok(tokens),
            Err(_) => "did not return { accessToken, chatgptAccountId }".into(),
        },
    };
    Err(Error::new(Code::LoginRequired, format!("onTokenRefresh {problem}. Try again, or sign in anew.")))
}

async fn start_with(connection: &Connection, tokens: Tokens, source: LoginSource) -> Result<()> {
    let mut params = json!(tokens);
    params["type"] = json!(APP_MANAGED);
    connection.request(LoginStart(params)).await.map_err(not_taken)?;
    connection.update(|server| {
        server.login.source = source;
        server.login.changed();
    });
    Ok(())
}

fn not_taken(error: Error) -> Error {
    if error.exit.is_some() {
        return error;
    }
    let message = format!("Codex did not take the new login: {}", error.message);
    Error { message, ..error }.with_remedy(Code::LoginRequired, "Call stop() and try again, or sign in anew.")
}

fn signed_out() -> Error {
    Error::new(Code::LoginRequired, "The user has signed out of Codex. Sign in with signIn(), or run `codex login`.")
}
