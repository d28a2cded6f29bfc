//! A rule that gives the first words of a command, and how it is compared with one.

use crate::program;
use crate::reading::Command;
use crate::shell::{self, Words};
use crate::windows::powershell;

#[derive(Debug)]
pub struct Prefix {
    posix: Words,
    /// The same rule with its backslashes kept, as in `.\build.ps1`.
    windows: Words,
}

impl Prefix {
    pub fn parse(rule: &str) -> Option<Self> {
        let only = |commands: Vec<Words>| <[Words; 1]>::try_from(commands).ok().map(|[words]| words);
        let posix = only(shell::plain_list(rule, false)?)?;
        let windows = powershell::split(rule).into_plain().and_then(only).unwrap_or_else(|| posix.clone());
        Some(Self { posix, windows })
    }

    /// Only what is certainly the same program counts: `GIT.exe` on Windows, but no other path or extension.
    pub fn approves(&self, words: &[String], is_windows: bool) -> bool {
        if !is_windows {
            return words.starts_with(&self.posix);
        }
        let (given, wanted) = (words[0].to_ascii_lowercase(), self.windows[0].to_ascii_lowercase());
        (given == wanted || given.strip_suffix(".exe") == Some(&wanted)) && words[1..].starts_with(&self.windows[1..])
    }

    pub fn denies(&self, command: &Command) -> bool {
        self.spellings(command).any(|prefix| starts_like(command, prefix))
    }

    /// The words before a variable or a glob match, as in `git $verb`.
    pub fn may_deny(&self, command: &Command) -> bool {
        let Some(known) = command.unknown_from.filter(|&known| known > 0) else { return false };
        self.spellings(command).any(|prefix| known < prefix.len() && starts_like(command, &prefix[..known]))
    }

    fn spellings(&self, command: &Command) -> impl Iterator<Item = &Words> {
        [&self.posix].into_iter().chain(command.is_windows.then_some(&self.windows))
    }
}

fn starts_like(Command { words, is_windows, .. }: &Command, prefix: &[String]) -> bool {
    // Cmdlets and paths ignore case, but a program's `-d` and `-D` differ on Windows too.
    let is_same_word = |(word, wanted): (&String, &String)| {
        let is_short_option = wanted.len() == 2 && wanted.starts_with('-');
        word == wanted || *is_windows && !is_short_option && fold(word) == fold(wanted)
    };
    words.len() >= prefix.len()
        && words[1..].iter().zip(&prefix[1..]).all(is_same_word)
        && is_same_program(&words[0], &prefix[0], *is_windows)
}

fn is_same_program(given: &str, wanted: &str, is_windows: bool) -> bool {
    let (name, wanted_name) = (program::name(given), program::name(wanted));
    if wanted.contains(['/', '\\']) {
        let folder = |path: &str| path.rsplit_once(['/', '\\']).map(|(folder, _)| fold(folder));
        return name == wanted_name && folder(given) == folder(wanted);
    }
    name == wanted_name || is_windows && powershell::resolve_alias(&name) == powershell::resolve_alias(&wanted_name)
}

fn fold(word: &str) -> String {
    word.to_lowercase().replace('\\', "/")
}
