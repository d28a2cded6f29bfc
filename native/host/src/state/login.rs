//! What is known of one server's login.

use std::collections::VecDeque;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use serde_json::Value;

use super::State;
use crate::permissions::Mode;

const REMEMBERED_LOGINS: usize = 16;

#[derive(Default)]
pub struct Login {
    pub source: LoginSource,
    /// The content of auth.json that the server knows.
    pub stored: Value,
    /// `cli_auth_credentials_store` in config.toml.
    pub store: Value,
    /// A check has found no login that will do.
    pub was_lacking: bool,
    /// The app has signed this server in, and not with tokens that it can give again.
    has_signed_in: bool,
    /// The organisation's requirements come with the login.
    pub allowed_modes: Option<Vec<Mode>>,
    changes: u64,
    /// The value of `changes` for which the login was last found sufficient.
    checked_at: Option<u64>,
    /// The latest `account/login/completed` notifications.
    completions: VecDeque<Value>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum LoginSource {
    #[default]
    Stored,
    /// The app's own tokens.
    App,
    /// The tokens of a stored login that is newer than the server, which cannot renew them.
    Copied,
}

impl Login {
    /// A reply is only as fresh as this count was when its request was sent.
    pub fn changes(&self) -> u64 {
        self.changes
    }

    pub fn changed(&mut self) {
        self.changes += 1;
        (self.allowed_modes, self.was_lacking) = (None, false);
    }

    pub(super) fn would_be_lost(&self) -> bool {
        self.store == "ephemeral" && self.has_signed_in
    }

    /// A login in the system's keyring cannot be seen, so only a new server can tell whether the user has signed in since.
    pub(super) fn may_be_in_keyring(&self) -> bool {
        self.was_lacking && (self.store == "keyring" || self.store == "auto")
    }

    pub fn is_checked(&self) -> bool {
        self.checked_at == Some(self.changes)
    }

    pub fn checked(&mut self, changes: u64) {
        self.checked_at = Some(changes);
    }

    pub fn completion(&self, login_id: &Value) -> Option<&Value> {
        self.completions.iter().find(|completion| completion["loginId"] == *login_id)
    }

    /// True if `stored` has only newer tokens for the ChatGPT login that the server has read by itself.
    pub fn is_renewed_by(&self, stored: &Value) -> bool {
        self.source == LoginSource::Stored && user_of(stored).is_some_and(|user| Some(user) == user_of(&self.stored))
    }
}

/// The workspace, and the person in it.
fn user_of(stored: &Value) -> Option<[Value; 3]> {
    let tokens = (stored["auth_mode"] != "apikey").then_some(&stored["tokens"])?;
    let claims = URL_SAFE_NO_PAD.decode(tokens["id_token"].as_str()?.split('.').nth(1)?).ok()?;
    let claims: Value = serde_json::from_slice(&claims).ok()?;
    Some([&tokens["account_id"], &claims["sub"], &claims["email"]].map(Value::clone))
}

impl State {
    /// With an `app_account_id`, the new login is the app's own, and every later server gets it too.
    pub fn login_replaced(&mut self, app_account_id: Option<&str>, is_signed_in: bool) {
        self.app_account_id = app_account_id.map(String::from);
        if let Some(server) = &mut self.server {
            server.login.source = if app_account_id.is_some() { LoginSource::App } else { LoginSource::Stored };
            server.login.has_signed_in = is_signed_in && app_account_id.is_none();
            server.login.changed();
        }
    }

    pub(super) fn login_completed(&mut self, completion: &Value) {
        // A login that needs no browser has no id, and is followed where it is sent.
        if completion["success"] == true && !completion["loginId"].is_null() {
            self.login_replaced(None, true);
            self.follow_up(super::FollowUp::NoteStoredLogin);
        }
        if let Some(Login { completions, .. }) = self.server.as_mut().map(|server| &mut server.login) {
            completions.truncate(REMEMBERED_LOGINS);
            completions.push_front(completion.clone());
        }
    }
}
