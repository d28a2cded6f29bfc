//! Finds tokens and keys in free text, by their own shape or by the name that stands before them.

use std::ops::Range;

/// In lower case and without separators.
const NAME_ENDINGS: [&str; 19] = [
    "token",
    "secret",
    "password",
    "passwd",
    "passphrase",
    "credential",
    "credentials",
    "authorization",
    "cookie",
    "apikey",
    "accesskey",
    "accesskeyid",
    "secretkey",
    "privatekey",
    "signingkey",
    "subscriptionkey",
    "licensekey",
    "usercode",
    "pairingcode",
];
/// These name a secret only in the query of a URL.
const QUERY_NAMES: [&str; 5] = ["key", "code", "state", "sig", "signature"];
/// What the keys of OpenAI, Stripe, GitHub, GitLab, Slack, AWS and Google begin with.
const KEY_PREFIXES: [&str; 15] = [
    "sk-",
    "sk_live_",
    "sk_test_",
    "rk_live_",
    "ghp_",
    "gho_",
    "ghu_",
    "ghs_",
    "ghr_",
    "github_pat_",
    "glpat-",
    "xoxb-",
    "xoxp-",
    "AKIA",
    "AIza",
];
pub const SHORTEST_KEY: usize = 16;

/// Such as `apiKey`, `X-Api-Key`, `--password` or `STRIPE_KEY`.
pub fn is_secret_name(name: &str) -> bool {
    let letters = || name.bytes().rev().filter(|byte| !b"_-".contains(byte)).map(|byte| byte.to_ascii_lowercase());
    let ends_with = |ending: &&str| letters().take(ending.len()).eq(ending.bytes().rev());
    NAME_ENDINGS.iter().any(ends_with) || ["_KEY", "_PAT", "_PASS"].iter().any(|ending| name.ends_with(ending))
}

/// In order. One that reaches the end of the text may go on in what follows.
pub fn secrets_in(text: &str) -> Vec<Range<usize>> {
    let is_in_word = |byte: &u8| byte.is_ascii_alphanumeric() || b"_-.".contains(byte);
    let (bytes, mut found, mut next) = (text.as_bytes(), Vec::new(), 0);
    while let Some(start) = bytes[next..].iter().position(is_in_word).map(|gap| next + gap) {
        let end = start + bytes[start..].iter().take_while(|byte| is_in_word(byte)).count();
        let secret = secret_at(text, start..end).filter(|secret| !secret.is_empty());
        next = secret.as_ref().map_or(end, |secret| secret.end);
        found.extend(secret);
    }
    found
}

/// The secret that this word is, or that it introduces.
fn secret_at(text: &str, word: Range<usize>) -> Option<Range<usize>> {
    let (before, name, after) = (&text[..word.start], &text[word.clone()], &text[word.end..]);
    let is_web_token = name.starts_with("eyJ") && name.contains('.');
    if name.len() >= SHORTEST_KEY && (is_web_token || KEY_PREFIXES.iter().any(|prefix| name.starts_with(prefix))) {
        return Some(word);
    }
    if name == "KEY-----" && before.ends_with("PRIVATE ") && !before.lines().next_back()?.contains("-----END") {
        return Some(word.end..word.end + after.find("-----END").unwrap_or(after.len()));
    }
    if before.ends_with("://") && after.starts_with(':') {
        let password = unquoted(text, word.end + 1);
        let host_part = text[password.clone()].split('/').next()?;
        return host_part.rfind('@').map(|length| password.start..password.start + length);
    }
    if (name.eq_ignore_ascii_case("bearer") || name == "Basic") && after.starts_with(' ') {
        return Some(unquoted(text, word.end + 1)).filter(|value| could_be_random(&text[value.clone()]));
    }
    let is_in_query = before.ends_with(['?', '&']) && QUERY_NAMES.contains(&name);
    if !after.starts_with(['=', ':', ' ', '"', '\'', '\\']) || !(is_in_query || is_secret_name(name)) {
        return None;
    }
    let after_name = after.trim_start_matches(['\\', '"', '\'']).trim_start_matches(' ');
    let is_option = name.starts_with("--") && after.starts_with(' ') && !after_name.starts_with('-');
    let value = after_name.strip_prefix(['=', ':']).or(is_option.then_some(after_name))?;
    let is_attached = after.starts_with('=') && !value.starts_with([' ', '=', '>']);
    let value = value.trim_start_matches(' ');
    let start = text.len() - value.len();
    match ["\"", "'", "\\\""].into_iter().find(|quote| value.starts_with(quote)) {
        Some(quote) => Some(quoted(text, start + quote.len(), quote)),
        // In `token = next_token()` and in prose, what follows is no secret.
        None => Some(unquoted(text, start)).filter(|it| is_attached || is_option || could_be_random(&text[it.clone()])),
    }
}

fn unquoted(text: &str, start: usize) -> Range<usize> {
    let is_end = |letter: char| letter.is_whitespace() || letter.is_control() || "\"'`\\&,;()[]{}<>".contains(letter);
    start..text[start..].find(is_end).map_or(text.len(), |length| start + length)
}

fn quoted(text: &str, start: usize, quote: &str) -> Range<usize> {
    let rest = &text.as_bytes()[start..];
    let is_closing = |at: usize| rest[at..].starts_with(quote.as_bytes()) && (at == 0 || rest[at - 1] != b'\\');
    start..start + (0..rest.len()).find(|&at| rest[at] == b'\n' || is_closing(at)).unwrap_or(rest.len())
}

fn could_be_random(value: &str) -> bool {
    value.len() >= 24 || (value.len() >= 8 && value.bytes().any(|byte| byte.is_ascii_digit()))
}
