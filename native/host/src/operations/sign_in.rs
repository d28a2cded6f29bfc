//! `signIn()`: begins a login of any kind, shows the user what they need for it, and waits until it is complete.

use serde_json::{Map, Value, json};

use super::{Call, account, lifecycle, login};
use crate::approvals::Topic;
use crate::base::{Code, Error, Result};
use crate::codex::requests::{Account, Login, LoginCancel, LoginStart};
use crate::launch::Login as Required;
use crate::server::Connection;

/// The parameters of `account/login/start`.
#[derive(serde::Deserialize, ts_rs::TS)]
#[ts(type = "object")]
pub struct SignInArguments(Map<String, Value>);

pub async fn sign_in(call: &Call, SignInArguments(params): SignInArguments) -> Result<Account> {
    let mut params = Value::Object(params);
    if params["type"] == "apiKey" {
        params["apiKey"] = json!(checked_key(call, &params["apiKey"])?);
    }
    let connection = lifecycle::connect(&call.host).await?;
    let started = login::change(&connection, &params, connection.request(LoginStart(params.clone()))).await?;
    if matches!(params["type"].as_str(), Some("chatgpt" | "chatgptDeviceCode")) {
        complete(call, &connection, started).await?;
        login::note_stored(&connection).await;
    }
    account::read(&connection).await
}

/// Codex would store any text in place of the user's login. A pasted key often has a line break after it.
fn checked_key<'a>(call: &Call, key: &'a Value) -> Result<&'a str> {
    if call.host.options.require_login == Some(Required::Chatgpt) {
        return Err(Error::invalid("This host has requireLogin: 'chatgpt', so an API key would not be used."));
    }
    let is_key = |key: &&str| !key.is_empty() && key.bytes().all(|byte| byte.is_ascii_graphic());
    let key = key.as_str().map(str::trim).filter(is_key);
    key.ok_or_else(|| Error::invalid("Invalid apiKey: expected the key alone, without spaces or other characters."))
}

async fn complete(call: &Call, connection: &Connection, Login { login_id, url, user_code }: Login) -> Result<()> {
    // The app hands this to the desktop, which would open any scheme.
    let web_page = url.filter(|url| url.starts_with("https://") || url.starts_with("http://"));
    let completed = connection.until(|server| server.login.completion(&login_id).is_some());
    let given_up = match web_page {
        Some(url) => tokio::select! {
            biased;
            () = call.cancelled.cancelled() => Some(Error::aborted()),
            completed = connection.while_alive(completed) => completed.map(|()| None)?,
            error = show(call, json!({ "url": url, "userCode": user_code })) => Some(error),
        },
        None => Some(Error::new(Code::ServerError, "Codex gave no web address to sign in at.")),
    };
    if let Some(error) = given_up {
        // Codex would keep its callback port open. The caller needs the first failure, not this one.
        let _ = connection.request(LoginCancel { login_id: login_id.clone() }).await;
        return Err(error);
    }
    let completion = connection.read(|server| server.login.completion(&login_id).cloned()).unwrap_or_default();
    if completion["success"] == true {
        return Ok(());
    }
    let cause = completion["error"].as_str().unwrap_or("no reason was given");
    Err(Error::new(Code::LoginRequired, format!("Signing in failed: {cause}. Call signIn() to try again.")))
}

/// Returns only if the app could not show the page.
async fn show(call: &Call, page: Value) -> Error {
    match call.host.ask_app(call.id, Topic::OpenUrl, &page).await.error {
        Some(message) => Error::new(Code::LoginRequired, format!("The sign-in page could not be opened: {message}")),
        None => std::future::pending().await,
    }
}
