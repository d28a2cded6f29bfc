//! Takes tokens and keys out of what is recorded.
//!
//! A secret is known by the name of its field, or by its shape. Once it is known by its name, it is also hidden where it
//! comes back without one, as in an error message or a command's output.

use std::borrow::Cow;
use std::ops::Range;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use indexmap::{IndexMap, IndexSet};
use serde_json::Value;

use super::secret_shapes::{SHORTEST_KEY, is_in_word, is_secret_name, secrets_in};

pub const HIDDEN: &str = "[hidden]";
/// Any value in these may be a secret, whatever it is called. `set` is that of `shell_environment_policy`.
const SECRET_TABLES: [&str; 8] =
    ["env", "set", "headers", "http_headers", "httpHeaders", "requestHeaders", "query_params", "queryParams"];
/// A permission profile gives these to paths, and a path may be named like a secret.
const ACCESS_WORDS: [&str; 4] = ["read", "write", "deny", "none"];
/// A shorter value would be found in ordinary text.
const SHORTEST_KNOWN: usize = 8;
const MAX_KNOWN: usize = 1024;
const MAX_STREAMS: usize = 256;
/// How much of a stream is kept, so that a secret which is cut in two is still found.
const USUAL_TAIL: usize = 96;
const LONGEST_TAIL: usize = 8192;

#[derive(Default)]
pub struct Secrets {
    known: IndexSet<String>,
    /// The end of each text that arrives in pieces.
    tails: IndexMap<String, String>,
    /// The ids of the requests that ask the user for something secret.
    secret_questions: IndexSet<String>,
}

/// What a value's place in a message says about it.
#[derive(Clone, Copy, PartialEq)]
enum Place {
    Plain,
    Base64,
    Secret,
    /// Its fields are `InTable`.
    Table,
    InTable,
}

impl Secrets {
    pub fn learn_from(&mut self, holder: &Value) {
        self.hide_in(&mut holder.clone());
    }

    /// True if the message has changed.
    pub fn hide_in_message(&mut self, message: &mut Value) -> bool {
        let mut has_changed = false;
        let mut questions = message["params"]["questions"].as_array().into_iter().flatten();
        if questions.any(|question| question["isSecret"] == true) {
            add_within(&mut self.secret_questions, message["id"].to_string(), MAX_STREAMS);
        }
        if let Some(id) = message.get("id").map(Value::to_string)
            && let Some(answers) = message.pointer_mut("/result/answers").and_then(Value::as_object_mut)
            && self.secret_questions.shift_remove(&id)
        {
            for answer in answers.values_mut().filter_map(|answer| answer.get_mut("answers")) {
                has_changed |= self.hide(answer, Place::Secret);
            }
        }
        if let Some(params) = message.get_mut("params") {
            has_changed |= self.hide_in_delta(params);
        }
        self.hide_in(message) || has_changed
    }

    pub fn hide_in(&mut self, value: &mut Value) -> bool {
        let known = self.known.len();
        let has_changed = self.hide(value, Place::Plain);
        // A secret may stand without its name earlier in the same message.
        if self.known.len() > known {
            self.hide(value, Place::Plain);
        }
        has_changed
    }

    pub fn hide_in_text<'a>(&self, text: &'a str) -> Cow<'a, str> {
        without(text, &self.spans_in(text, false), 0)
    }

    /// For the next line of a text.
    pub fn hide_in_stream(&mut self, stream: &str, line: &str) -> String {
        let hidden = self.hide_in_piece(stream.into(), &format!("{line}\n"));
        hidden.strip_suffix('\n').unwrap_or(&hidden).into()
    }

    fn hide_in_delta(&mut self, params: &mut Value) -> bool {
        let Some(delta) = params["delta"].as_str() else { return false };
        let hidden = self.hide_in_piece(format!("{}{}", params["threadId"], params["itemId"]), delta);
        let has_changed = hidden != delta;
        params["delta"] = hidden.into();
        has_changed
    }

    /// What came before is written already, so a secret keeps the few characters that it took to recognise it.
    fn hide_in_piece(&mut self, stream: String, piece: &str) -> String {
        let mut text = self.tails.shift_remove(&stream).unwrap_or_default();
        let start = text.len();
        text += piece;
        let spans = self.spans_in(&text, true);
        let hidden = without(&text, &spans, start).into_owned();

        let unfinished = spans.iter().find(|span| span.end == text.len()).map_or(text.len(), |span| span.start);
        let kept_from = unfinished.saturating_sub(USUAL_TAIL).max(text.len().saturating_sub(LONGEST_TAIL));
        self.tails.insert(stream, text[text.ceil_char_boundary(kept_from)..].into());
        if self.tails.len() > MAX_STREAMS {
            self.tails.shift_remove_index(0);
        }
        hidden
    }

    fn hide(&mut self, value: &mut Value, place: Place) -> bool {
        let mut has_changed = false;
        match value {
            Value::String(text) => {
                let Some(hidden) = self.hide_string(text, place) else { return false };
                (*text, has_changed) = (hidden, true);
            }
            Value::Array(items) => {
                let mut follows_option = false;
                for item in items {
                    let is_option = item.as_str().is_some_and(|word| word.starts_with("--") && is_secret_name(word));
                    has_changed |= self.hide(item, if follows_option { Place::Secret } else { place });
                    follows_option = is_option;
                }
            }
            Value::Object(fields) => {
                // A write to the configuration names its value's place in another field.
                let written = fields.get("keyPath").and_then(Value::as_str).map(place_of);
                for (name, field) in fields.iter_mut().filter(|(name, field)| !is_own_word(name, field)) {
                    let own = written.filter(|_| name == "value").unwrap_or_else(|| place_of(name));
                    let is_in_table = place == Place::Table && own != Place::Secret;
                    has_changed |= self.hide(field, if is_in_table { Place::InTable } else { own });
                }
            }
            _ => {}
        }
        has_changed
    }

    fn hide_string(&mut self, text: &str, place: Place) -> Option<String> {
        if matches!(place, Place::Secret | Place::InTable) && !text.is_empty() && !ACCESS_WORDS.contains(&text) {
            let value = text.strip_prefix("Bearer ").unwrap_or(text);
            let is_path = value.starts_with(['/', '~']) || value.contains(":\\");
            let is_likely = place == Place::Secret || (value.len() >= SHORTEST_KEY && !value.contains([' ', '/']));
            if is_likely && !is_path && value.len() >= SHORTEST_KNOWN && value != HIDDEN {
                add_within(&mut self.known, value.into(), MAX_KNOWN);
            }
            return Some(HIDDEN.into());
        }
        let decoded = (place == Place::Base64).then(|| BASE64_STANDARD.decode(text).ok()).flatten();
        match (self.hide_in_text(&decoded.as_deref().map_or(text.into(), String::from_utf8_lossy)), &decoded) {
            (Cow::Borrowed(_), _) => None,
            (Cow::Owned(hidden), Some(_)) => Some(BASE64_STANDARD.encode(hidden)),
            (Cow::Owned(hidden), None) => Some(hidden),
        }
    }

    /// Sorted by their starts. They may overlap.
    fn spans_in(&self, text: &str, may_go_on: bool) -> Vec<Range<usize>> {
        let mut spans = secrets_in(text);
        for secret in self.known.iter().filter(|_| text.len() >= SHORTEST_KNOWN) {
            for start in memchr::memmem::find_iter(text.as_bytes(), &secret.as_bytes()[..SHORTEST_KNOWN]) {
                let rest = &text[start..];
                // A password may be an ordinary word, and so a part of one of Codex's own.
                let is_joined =
                    |at: usize| text.as_bytes().get(at).is_some_and(|byte| is_in_word(byte) && *byte != b'.');
                let is_word = secret.len() < SHORTEST_KEY && secret.bytes().all(|byte| byte.is_ascii_alphabetic());
                let is_part = is_word && (is_joined(start.wrapping_sub(1)) || is_joined(start + secret.len()));
                if !is_part && (rest.starts_with(secret) || (may_go_on && secret.starts_with(rest))) {
                    spans.push(start..text.len().min(start + secret.len()));
                }
            }
        }
        spans.sort_by_key(|span| span.start);
        spans
    }
}

/// The protocol's own words, which a replay cannot do without.
fn is_own_word(name: &str, value: &Value) -> bool {
    let is_word = |text: &str| text.bytes().all(|byte| byte.is_ascii_alphabetic() || byte == b'/');
    ["method", "type", "status"].contains(&name) && value.as_str().is_some_and(is_word)
}

/// `name` may be a dotted path, as in a thread's `config`.
fn place_of(name: &str) -> Place {
    let mut parts = name.rsplit('.');
    let (last, parent) = (parts.next().unwrap_or_default(), parts.next().unwrap_or_default());
    match last {
        _ if is_secret_name(last) => Place::Secret,
        _ if SECRET_TABLES.contains(&parent) => Place::InTable,
        _ if SECRET_TABLES.contains(&last) => Place::Table,
        _ if last.ends_with("Base64") => Place::Base64,
        _ => Place::Plain,
    }
}

/// The text from `start` on, with each span hidden.
fn without<'a>(text: &'a str, spans: &[Range<usize>], start: usize) -> Cow<'a, str> {
    let (mut hidden, mut next) = (String::new(), start);
    for span in spans.iter().filter(|span| text[(*span).clone()] != *HIDDEN) {
        if span.end > next {
            hidden.extend([&text[next..span.start.max(next)], HIDDEN]);
            next = span.end;
        }
    }
    if hidden.is_empty() { text[start..].into() } else { (hidden + &text[next..]).into() }
}

fn add_within(set: &mut IndexSet<String>, value: String, limit: usize) {
    if set.insert(value) && set.len() > limit {
        set.shift_remove_index(0);
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;

    fn hidden(secrets: &mut Secrets, mut message: Value) -> Value {
        let before = message.clone();
        assert_eq!(secrets.hide_in_message(&mut message), message != before);
        message
    }

    #[test]
    fn text_loses_its_secrets_and_nothing_else() {
        let key = format!("sk-{}", "a".repeat(20));
        let pem = |body: &str| format!("-----BEGIN RSA PRIVATE KEY-----{body}-----END RSA PRIVATE KEY-----\nrest");
        for (text, expected) in [
            (format!("bad key {key}, try again"), "bad key [hidden], try again".into()),
            (pem("\nMIIE\nabc\n"), pem(HIDDEN)),
            (
                format!("-----END CERTIFICATE-----\\n{}", pem("\\nMIIE")),
                format!("-----END CERTIFICATE-----\\n{}", pem(HIDDEN)),
            ),
        ] {
            assert_eq!(Secrets::default().hide_in_text(&text), expected);
        }
        for marked in [
            "eyJ-is-a-cursor-and-has-no-dot",
            "«eyJhbGciOiJub25lIn0.eyJhIjoxfQ.c2ln» é",
            "sent Bearer «abc123def» then Authorization: «Token abc123def»\nCookie: «a=b; session=abc123def»",
            "authorization: was refused",
            r#"<password>«abc»</password> curl -u me:«abc» {"auth": "«abc»"} docker run -u 1000:1000"#,
            "-----BEGIN PGP PRIVATE KEY BLOCK-----«\nabc\n»-----END -----BEGIN CERTIFICATE-----abc",
            "redis://:«pass»@host https://«abcdef0123456789»@host ssh://git@host mysql://me:«unfinished»",
            "a\\n«sk-aaaaaaaaaaaaaaaa» \x1b[32m«sk-aaaaaaaaaaaaaaaa»\x1b[0m\n-«sk-aaaaaaaaaaaaaaaa»",
            "\x1b[01;31m\x1b[KAPI_KEY\x1b[m\x1b[K=«abc» SECRET_KEY_BASE=«a&b» pageToken=2",
            r#"env["API_KEY"] = "«a»"; apiKey: string = "«a»"; token: Some("«a»"); token: string;"#,
            "db:\n  password: «letters»\nAPI_KEY\t= «abcdef012345»",
            "a bearer of bad news, Basic questions",
            "export DB_PASSWORD=«hunter»; STRIPE_KEY='«a b»' make",
            r#"{"refresh_token": "«a\"b»", "max_tokens": 5, "tokenUsage": "none"}"#,
            r#"body="{\"apiKey\":\"«abc»\"}""#,
            "curl --api-key «abc» --password-stdin --token --verbose",
            "postgres://me:«p@ss»@db:5432/x http://localhost:8080/a@b",
            "https://x.test/cb?code=«abc»&state=«def»&scope=all",
            "const token = nextToken(); if (token == other) token => token",
            "The password: none. Its secret is out.",
        ] {
            let text = marked.replace(['«', '»'], "");
            let expected: String = marked.split(['«', '»']).step_by(2).collect::<Vec<_>>().join(HIDDEN);
            assert_eq!(Secrets::default().hide_in_text(&text), expected);
        }
    }

    #[test]
    fn a_field_is_known_by_its_name_its_table_or_its_key_path() {
        let message = |secret: &str| {
            json!({ "params": {
                "accessToken": secret,
                "config": { "mcp_servers.a.env.ANY": secret, "b": { "http_headers": { "X": secret }, "args": ["--token", secret, "x"] } },
                "edits": [{ "keyPath": "a.experimental_bearer_token", "value": secret }, { "keyPath": "model", "value": "m" }],
                "filesystem": { "/home/.secret": "deny" },
                "properties": { "password": { "type": "string", "title": "Password" } },
                "env_key": "OPENAI_API_KEY",
            } })
        };
        assert_eq!(hidden(&mut Secrets::default(), message("x")), message(HIDDEN));
    }

    #[test]
    fn a_known_secret_is_hidden_wherever_it_comes_back() {
        let mut secrets = Secrets::default();
        secrets.learn_from(&json!({ "MY_TOKEN": "plainwords", "HOME": "somewhere" }));
        hidden(&mut secrets, json!({ "id": 7, "params": { "questions": [{ "isSecret": true }] } }));
        let answer = |text| json!({ "id": 7, "result": { "answers": { "q": { "answers": [text] } } } });
        assert_eq!(hidden(&mut secrets, answer("open sesame")), answer(HIDDEN));

        let output = |text: &str| json!({ "result": { "text": text, "dataBase64": BASE64_STANDARD.encode(text) } });
        let own_words = json!({ "status": "plainwords", "sandbox": "plainwords-write" });
        assert_eq!(hidden(&mut secrets, own_words.clone()), own_words);
        let said = output("plainwords, open sesame, somewhere");
        assert_eq!(hidden(&mut secrets, said), output("[hidden], [hidden], somewhere"));
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_streamed_secret_loses_its_end_however_it_is_cut(size in 1..30usize, is_known: bool, before in "[a-zé ]{0,200}") {
            let secret = format!("{}{}", if is_known { "xy" } else { "sk-" }, "q".repeat(15) + &"Z".repeat(200));
            let mut secrets = Secrets::default();
            if is_known {
                secrets.learn_from(&json!({ "apiKey": secret }));
            }
            let letters: Vec<char> = format!("{before} {secret} after").chars().collect();
            let delta = |piece: &[char]| json!({ "params": { "itemId": "i", "delta": String::from_iter(piece) } });
            let pieces = letters.chunks(size).map(|piece| hidden(&mut secrets, delta(piece))["params"]["delta"].clone());
            let joined: String = pieces.map(|piece| piece.as_str().unwrap().to_owned()).collect();
            prop_assert!(joined.starts_with(&before) && joined.ends_with(" after") && !joined.contains('Z'), "{joined}");
        }

        #[test]
        fn any_text_can_be_searched(text in r#"(token|--password|Bearer|Cookie|://|-----BEGIN| PRIVATE KEY-----|\x1b\[|[an=:"'\\ @é\n?])*"#) {
            prop_assert!(secrets_in(&text).iter().all(|span| text.get(span.clone()).is_some()));
        }
    }
}
