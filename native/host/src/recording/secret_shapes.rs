//! Finds tokens and keys in free text, by their own shape or by the name that stands before them.

use std::ops::Range;

/// In lower case and without separators.
const NAME_ENDINGS: [&str; 20] = [
    "keybase",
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
/// They end like the names above, and only mark a place.
const HARMLESS_ENDINGS: [&str; 3] = ["pagetoken", "cancellationtoken", "continuationtoken"];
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
/// How far a value is followed before it is known to be a secret. Without a limit the search could take quadratic time.
const LOOK_AHEAD: usize = 512;

/// Such as `apiKey`, `X-Api-Key`, `--password` or `STRIPE_KEY`.
pub fn is_secret_name(name: &str) -> bool {
    let letters = || name.bytes().rev().filter(|byte| !b"_-".contains(byte)).map(|byte| byte.to_ascii_lowercase());
    let ends_with = |ending: &&str| letters().take(ending.len()).eq(ending.bytes().rev());
    let is_variable = ["_KEY", "_PAT", "_PASS"].iter().any(|ending| name.ends_with(ending));
    is_variable || (NAME_ENDINGS.iter().any(ends_with) && !HARMLESS_ENDINGS.iter().any(ends_with))
}

pub fn is_in_word(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || b"_-.".contains(byte)
}

/// In order. One that reaches the end of the text may go on in what follows.
pub fn secrets_in(text: &str) -> Vec<Range<usize>> {
    let (bytes, mut found, mut start) = (text.as_bytes(), Vec::new(), 0);
    while let Some(gap) = bytes[start..].iter().position(|byte| is_in_word(byte) || matches!(byte, b'\\' | 0x1b)) {
        start += gap;
        let end = start + bytes[start..].iter().take_while(|byte| is_in_word(byte)).count();
        if end == start {
            start += escape_length(&bytes[start..]).max(1);
            continue;
        }
        let secret = secret_at(text, start..end).filter(|secret| !secret.is_empty());
        start = secret.as_ref().map_or(end, |secret| secret.end);
        found.extend(secret);
    }
    found
}

/// Of a terminal's colour code, or of a line break that is spelled out. Their letters would pass for part of a word.
fn escape_length(bytes: &[u8]) -> usize {
    let colour = [&b"\x1b["[..], br"\u001b[", br"\x1b["].into_iter().find(|opening| bytes.starts_with(opening));
    match (colour, bytes) {
        (Some(opening), _) => {
            let mut code = bytes[opening.len()..].iter().take(32);
            opening.len() + code.position(u8::is_ascii_alphabetic).map_or(0, |length| length + 1)
        }
        (None, [b'\\', b'n' | b'r' | b't', ..]) => 2,
        _ => 0,
    }
}

/// The secret that this word is, or that it introduces.
fn secret_at(text: &str, word: Range<usize>) -> Option<Range<usize>> {
    let (name, after) = (&text[word.clone()], &text[word.end..]);
    // A line of a diff may begin with a minus.
    let key = name.trim_start_matches(['-', '.']);
    let is_web_token = key.starts_with("eyJ") && key.contains('.');
    if key.len() >= SHORTEST_KEY && (is_web_token || KEY_PREFIXES.iter().any(|prefix| key.starts_with(prefix))) {
        return Some(word.end - key.len()..word.end);
    }
    if name.ends_with("-----BEGIN") {
        let kind = near(text, word.end).split_once("-----").filter(|(kind, _)| kind.contains("PRIVATE KEY"))?.0;
        let start = word.end + kind.len() + "-----".len();
        return Some(start..text[start..].find("-----END").map_or(text.len(), |length| start + length));
    }
    if after.starts_with("://") {
        return login_in_url(text, word.end + "://".len());
    }
    if (name.eq_ignore_ascii_case("bearer") || name == "Basic") && after.starts_with(' ') {
        return Some(unquoted(text, word.end + 1, false)).filter(|value| could_be_random(&text[value.clone()]));
    }
    // As curl takes a login.
    if ["-u", "--user"].contains(&name) && after.starts_with(' ') {
        let login = unquoted(text, word.end + 1, false);
        let (user, password) = text[login.clone()].split_once(':')?;
        return password.contains(char::is_alphabetic).then_some(login.start + user.len() + 1..login.end);
    }
    value_after(text, word)
}

fn login_in_url(text: &str, start: usize) -> Option<Range<usize>> {
    let authority = near(text, start).split(|letter| letter == '/' || ends_value(letter)).next()?;
    let Some((login, _)) = authority.rsplit_once('@') else {
        // The rest of the URL may be on its way. What follows a colon is a port or a password.
        let (user, rest) = authority.split_once(':').filter(|_| start + authority.len() == text.len())?;
        return rest.contains(char::is_alphabetic).then_some(start + user.len() + 1..text.len());
    };
    match login.split_once(':') {
        Some((user, _)) => Some(start + user.len() + 1..start + login.len()),
        None => could_be_random(login).then_some(start..start + login.len()),
    }
}

/// As in `name=value`, `"name": "value"` and `--name value`.
fn value_after(text: &str, word: Range<usize>) -> Option<Range<usize>> {
    let (before, name, after) = (&text[..word.start], &text[word.clone()], &text[word.end..]);
    let is_in_query = before.ends_with(['?', '&']);
    // Docker keeps a login under this name.
    let is_login = name == "auth" && before.ends_with('"');
    if !(is_secret_name(name) || is_login || (is_in_query && QUERY_NAMES.contains(&name))) {
        return None;
    }
    if before.ends_with('<') && after.starts_with('>') {
        return Some(unquoted(text, word.end + 1, false));
    }
    let after_name = skip(after, b" \t\\\"']");
    let is_option = name.starts_with("--") && after.starts_with(' ') && !after_name.starts_with('-');
    let value = after_name.strip_prefix(['=', ':']).or(is_option.then_some(after_name))?;
    let is_attached = skip(after, b"").starts_with('=') && !value.starts_with([' ', '=', '>']);
    let value = skip(value, b" \t");
    let after_type = value.trim_start_matches(char::is_alphabetic).strip_prefix(" = ");
    let value = after_type.or(value.strip_prefix("Some(")).unwrap_or(value);
    let start = text.len() - value.len();
    if let Some(quote) = ["\"", "'", "\\\""].into_iter().find(|quote| value.starts_with(quote)) {
        return Some(quoted(text, start + quote.len(), quote));
    }
    if ["authorization", "cookie", "set-cookie"].iter().any(|header| name.eq_ignore_ascii_case(header)) {
        let ends_header = |letter: char| letter.is_control() || "\"'`\\".contains(letter);
        let is_random = near(text, start).split(ends_header).next()?.split(' ').any(could_be_random);
        return is_random.then(|| start..value.find(ends_header).map_or(text.len(), |length| start + length));
    }
    let span = unquoted(text, start, is_in_query);
    // In YAML it stands alone on its line. In `token = next_token()` and in prose, what follows is no secret.
    let begins_line = || before.trim_end_matches(' ').bytes().next_back().is_none_or(|byte| byte == b'\n');
    let is_alone = after.starts_with(':') && text[span.end..].bytes().next().is_none_or(|byte| b"\r\n".contains(&byte));
    (is_attached || is_option || could_be_random(&text[span.clone()]) || (is_alone && begins_line())).then_some(span)
}

/// Passes over these bytes, and over colour codes.
fn skip<'a>(mut text: &'a str, filling: &[u8]) -> &'a str {
    loop {
        let colour = Some(escape_length(text.as_bytes())).filter(|&length| length > 2);
        match colour.or(text.bytes().next().filter(|byte| filling.contains(byte)).map(|_| 1)) {
            Some(length) => text = &text[length..],
            None => return text,
        }
    }
}

fn near(text: &str, start: usize) -> &str {
    &text[start..text.floor_char_boundary(start + LOOK_AHEAD)]
}

fn ends_value(letter: char) -> bool {
    letter.is_whitespace() || letter.is_control() || "\"'`\\,;()[]{}<>".contains(letter)
}

fn unquoted(text: &str, start: usize, is_in_query: bool) -> Range<usize> {
    let length = text[start..].find(|letter| ends_value(letter) || (is_in_query && letter == '&'));
    start..length.map_or(text.len(), |length| start + length)
}

fn quoted(text: &str, start: usize, quote: &str) -> Range<usize> {
    let rest = &text.as_bytes()[start..];
    let is_closing = |at: usize| rest[at..].starts_with(quote.as_bytes()) && (at == 0 || rest[at - 1] != b'\\');
    start..start + (0..rest.len()).find(|&at| rest[at] == b'\n' || is_closing(at)).unwrap_or(rest.len())
}

fn could_be_random(value: &str) -> bool {
    value.len() >= 24 || (value.len() >= 8 && value.bytes().any(|byte| byte.is_ascii_digit()))
}
