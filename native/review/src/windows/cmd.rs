//! The options and the language of cmd.

use super::{Builder, Clarity, Script, plain_join, take_letter};
use crate::shell::Words;

/// These need no space before a switch, as in `del/s`.
const BUILT_IN: [&str; 11] = ["call", "cmd", "cmd.exe", "copy", "del", "erase", "move", "rd", "ren", "rmdir", "start"];

/// The commands that cmd runs with these arguments, if there is nothing more to them.
pub fn plain_commands(arguments: &[String]) -> Option<Vec<Words>> {
    let is_harmless = |word: &String| ["/d", "/q", "/s"].contains(&word.to_ascii_lowercase().as_str());
    let (flag, script) = arguments[arguments.iter().position(|word| !is_harmless(word))?..].split_first()?;
    let script = plain_join(script).filter(|script| flag.eq_ignore_ascii_case("/c") && !script.contains('\n'))?;
    split(&script).into_plain()
}

/// The words after `/c`, `/k` or `/r`, and whether cmd exits after them. Switches may touch: `/d/cdir`.
pub fn script_in(arguments: &[String]) -> Option<(Words, bool)> {
    arguments.iter().take_while(|word| word.starts_with('/')).enumerate().find_map(|(index, word)| {
        let at = word.as_bytes().windows(2).position(|pair| pair[0] == b'/' && b"cCkKrR".contains(&pair[1]))?;
        let attached = Some(word[at + 2..].to_string()).filter(|rest| !rest.is_empty());
        let words = attached.into_iter().chain(arguments[index + 1..].iter().cloned()).collect();
        Some((words, !word[at + 1..].starts_with(['k', 'K'])))
    })
}

/// Depending on its switches and on the files that exist, cmd removes the first and the last quote of its script.
pub fn without_outer_quotes(script: &str) -> Option<String> {
    let (inside, after) = script.trim_start().strip_prefix('"')?.rsplit_once('"')?;
    Some(format!("{inside}{after}"))
}

pub fn split(text: &str) -> Script {
    let mut rest = text.trim();
    let mut builder = Builder::new(rest);
    // Variables are replaced before the line is split, so a value can hold further commands, even between quotes.
    // Codex passes a quote as `\"`, which changes what a caret before it escapes.
    if ['%', '!'].iter().any(|&sign| text.matches(sign).count() > 1) || text.contains("^\"") {
        builder.mark(Clarity::Unreadable);
    }
    if rest.starts_with('"') || text.contains(['^', '*', '?']) || text.contains("\\\"") || text.contains("\"\"") {
        builder.mark(Clarity::Readable);
    }
    while let Some(letter) = take_letter(&mut rest) {
        match letter {
            '"' => {
                let (quoted, after) = rest.split_at(rest.find(['"', '\n']).unwrap_or(rest.len()));
                if !after.starts_with('"') {
                    builder.mark(Clarity::Unreadable);
                } else if quoted.contains(['&', '|', '<', '>']) {
                    // A batch file that removes the quotes would run these.
                    builder.mark(Clarity::Readable);
                }
                builder.word.get_or_insert_default().push_str(quoted);
                rest = after.strip_prefix('"').unwrap_or(after);
            }
            '^' => match take_letter(&mut rest) {
                // Each side of a pipe is parsed a second time, where the escaped sign would count.
                Some(escaped @ ('&' | '|' | '<' | '>' | '^')) => {
                    builder.mark(Clarity::Unreadable);
                    builder.push(escaped);
                }
                Some('\r' | '\n') | None => builder.mark(Clarity::Unreadable),
                Some(' ' | '\t') => builder.end_word(),
                Some(escaped) => builder.push(escaped),
            },
            '&' | '|' | '\n' => {
                rest = rest.strip_prefix(letter).unwrap_or(rest);
                builder.end_command();
            }
            // A carriage return is dropped, and a semicolon is a space to some commands and a letter to others.
            '\r' if !rest.starts_with('\n') => builder.mark(Clarity::Unreadable),
            '(' | ')' | ';' => {
                builder.mark(Clarity::Unreadable);
                if letter == ';' { builder.end_word() } else { builder.end_command() }
            }
            '<' | '>' => rest = builder.redirect(rest),
            '@' if builder.is_at_start() => builder.mark(Clarity::Readable),
            ',' | '=' if builder.words.is_empty() => {
                builder.mark(Clarity::Readable);
                builder.end_word();
            }
            '/' if builder.words.is_empty()
                && builder
                    .word
                    .as_ref()
                    .is_some_and(|word| BUILT_IN.iter().any(|name| word.eq_ignore_ascii_case(name))) =>
            {
                builder.mark(Clarity::Readable);
                builder.end_word();
                builder.push(letter);
            }
            _ if letter.is_whitespace() => builder.end_word(),
            _ => builder.push(letter),
        }
    }
    builder.finish()
}
