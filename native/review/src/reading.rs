//! Reads a command line generously, for deny rules, and notes when that may have missed something.

use std::mem::take;

use crate::program::{self, Shell};
use crate::shell::{self, Expansion, Words};
use crate::windows::{Clarity, cmd, powershell};

// A script is read a fixed number of times at each depth, so these limits keep the time linear.
const MAX_DEPTH: usize = 4;
const MAX_WRAPPER_WORDS: usize = 12;

/// Programs that run their arguments.
const WRAPPERS: [&str; 15] = [
    "builtin", "busybox", "command", "doas", "env", "exec", "gsudo", "nice", "nohup", "setsid", "sudo", "time",
    "timeout", "winpty", "xargs",
];
/// In Windows' shells these run or rename a command in ways that are not followed to the end.
const LAUNCHERS: [&str; 34] = [
    "%",
    "add-type",
    "call",
    "conhost",
    "doskey",
    "for",
    "foreach",
    "foreach-object",
    "forfiles",
    "icm",
    "if",
    "ii",
    "import-alias",
    "invoke-cimmethod",
    "invoke-command",
    "invoke-expression",
    "invoke-item",
    "invoke-wmimethod",
    "ipal",
    "nal",
    "new-alias",
    "return",
    "runas",
    "sajb",
    "sal",
    "schtasks",
    "set-alias",
    "start-job",
    "start-process",
    "start-threadjob",
    "throw",
    "wmic",
    "wsl",
    "wt",
];
/// A command follows these in shells that are not parsed.
const FOREIGN_KEYWORDS: [&str; 6] = [".", "and", "begin", "eval", "not", "or"];

pub struct Command {
    pub words: Words,
    /// PowerShell or cmd runs it.
    pub is_windows: bool,
    /// From this word on, a variable or a glob decides what the program receives.
    pub unknown_from: Option<usize>,
}

/// Whatever looks like a command in the line: also in substitutions, inner shells, and after `sudo` and its like.
#[derive(Default)]
pub struct Reading {
    pub commands: Vec<Command>,
    /// The line, and every script within it.
    pub scripts: Vec<String>,
    /// Some word takes its text from a variable or from another command.
    pub has_variables: bool,
    /// Some of it could only be split roughly.
    is_partial: bool,
    /// It runs something that its text does not spell out, such as `$program` or a shell's input.
    is_indirect: bool,
}

impl Reading {
    pub fn of(line: &str) -> Self {
        // Codex sends this text in place of a command that it cannot quote.
        let is_missing = line.trim().is_empty() || line == "<command included NUL byte>";
        let mut reading = Self { is_partial: is_missing || line.contains('\0'), ..Self::default() };
        reading.add_script(line, Shell::Posix, MAX_DEPTH);
        // Codex quotes a Windows path. An app's own tool may not, and POSIX quoting would drop the backslashes.
        let first = line.split_whitespace().next().unwrap_or_default();
        if first.contains('\\') && (first.starts_with(['.', '\\']) || first.get(1..2) == Some(":")) {
            reading.add_script(line, Shell::PowerShell, MAX_DEPTH);
        }
        reading
    }

    /// For the `command` argument of another tool, which may be a bare script for PowerShell.
    pub fn of_tool(text: &str) -> Self {
        let mut reading = Self::of(text);
        reading.add_script(text, Shell::PowerShell, MAX_DEPTH);
        reading
    }

    /// For input to a running program, whose language is unknown.
    pub fn of_input(text: &str) -> Self {
        let mut reading = Self::default();
        reading.add_script(text, Shell::Foreign, MAX_DEPTH);
        reading
    }

    pub fn may_miss_commands(&self) -> bool {
        self.is_partial || self.is_indirect
    }

    fn add_script(&mut self, script: &str, shell: Shell, depth: usize) {
        self.scripts.push(script.into());
        let (was_partial, was_indirect) = (take(&mut self.is_partial), take(&mut self.is_indirect));
        match (depth.checked_sub(1), shell) {
            (None, _) => self.is_partial = true,
            (Some(deeper), Shell::Posix | Shell::Foreign) => self.add_posix(script, deeper),
            (Some(deeper), Shell::PowerShell | Shell::Cmd) => self.add_windows(script, shell, deeper),
        }
        self.is_indirect |= shell == Shell::Foreign;
        if self.may_miss_commands() {
            self.add_roughly(script, matches!(shell, Shell::PowerShell | Shell::Cmd));
        }
        self.is_partial |= was_partial;
        self.is_indirect |= was_indirect;
    }

    fn add_posix(&mut self, script: &str, depth: usize) {
        let Some(split) = shell::split(script) else {
            self.is_partial = true;
            return;
        };
        split.substitutions.iter().for_each(|script| self.add_script(script, Shell::Posix, depth));
        split.unparsed_words.iter().for_each(|word| self.add_roughly(word, false));
        for (words, expansions) in split.commands {
            self.has_variables |= expansions.contains(&Expansion::Variable);
            let is_unknown: Vec<bool> = expansions.iter().map(|&expansion| expansion != Expansion::None).collect();
            self.add_command(&words, &is_unknown, false, depth);
        }
    }

    fn add_windows(&mut self, text: &str, shell: Shell, depth: usize) {
        let scripts = match shell {
            Shell::Cmd => [Some(cmd::split(text)), cmd::without_outer_quotes(text).map(|text| cmd::split(&text))],
            _ => [Some(powershell::split(text)), None],
        };
        for script in scripts.into_iter().flatten() {
            self.is_partial |= script.clarity == Clarity::Unreadable;
            for words in script.commands {
                let is_glob: Vec<bool> = words.iter().map(|word| word.contains(['*', '?', '['])).collect();
                self.add_command(&words, &is_glob, true, depth);
                // A program may get a list as several words, and PowerShell 5.1 loses quotes and empty words.
                let parts = words.iter().flat_map(|word| word.split([',', '"'])).filter(|part| !part.trim().is_empty());
                self.add_starts(&parts.map(String::from).collect::<Words>(), &[], true, false);
                let is_batch_file = [".bat", ".cmd"].iter().any(|end| words[0].to_ascii_lowercase().ends_with(end));
                self.is_indirect |= is_batch_file && words.iter().any(|word| word.contains(['&', '|']));
            }
        }
    }

    /// `is_unknown` says of each word whether the shell replaces it.
    fn add_command(&mut self, words: &[String], is_unknown: &[bool], is_windows: bool, depth: usize) {
        let programs = program_positions(words);
        self.is_indirect |= programs.len() > MAX_WRAPPER_WORDS || programs.iter().any(|&at| is_unknown[at]);
        let launcher = programs.iter().copied().find(|&at| is_launcher(&words[at], is_windows));
        self.add_starts(words, is_unknown, is_windows, launcher.is_some());
        if let Some(at) = launcher {
            self.add_launched(&words[at], &words[at + 1..], depth);
            self.is_indirect |= is_unknown[at..].contains(&true);
        }

        let is_posix = |word: &String| program::shell(word) == Some(Shell::Posix) || word == "eval";
        let posix = words.iter().position(is_posix);
        // Elsewhere, as in `find -exec`, a shell's name is a shell only before a script: `ls cmd` lists a folder.
        let other = (0..words.len()).find_map(|at| {
            let (is_program, arguments) = (programs.binary_search(&at).is_ok(), &words[at + 1..]);
            let arguments = &arguments[..arguments.len().min(MAX_WRAPPER_WORDS)];
            let has_flag = arguments.first().is_some_and(|word| is_script_flag(word));
            let looks_like_shell = is_program && has_flag && program::may_be_shell(&words[at]);
            let shell = program::shell(&words[at]).or(looks_like_shell.then_some(Shell::Foreign))?;
            let has_script = match shell {
                Shell::Posix => return None,
                Shell::Cmd => arguments.first().is_some_and(|word| word.starts_with('/') && word.len() <= 6),
                Shell::PowerShell => arguments.first().is_some_and(|word| word.starts_with('-')),
                Shell::Foreign => has_flag,
            };
            (is_program || has_script).then_some((at, shell))
        });
        for (at, shell) in posix.map(|at| (at, Shell::Posix)).into_iter().chain(other) {
            let (path, arguments, is_program) = (&words[at], &words[at + 1..], programs.contains(&at));
            let takes_script = shell != Shell::Posix
                || path == "eval" && is_program
                || arguments.iter().any(|word| is_script_flag(word));
            let was_indirect = self.is_indirect;
            self.add_shell(path, shell, arguments, depth);
            self.is_indirect = if takes_script {
                // A value that the outer shell puts into a script can hold any command.
                let is_filled_in = !is_windows && is_unknown[at..].contains(&true);
                self.is_indirect || is_filled_in || path.starts_with('.')
            } else {
                was_indirect || is_program && reads_its_input(arguments)
            };
        }
    }

    fn add_shell(&mut self, path: &str, shell: Shell, arguments: &[String], depth: usize) {
        match shell {
            Shell::Posix | Shell::Foreign => {
                self.is_indirect |= shell == Shell::Foreign;
                arguments.iter().for_each(|argument| self.add_script(argument, shell, depth));
                if path == "eval" && arguments.len() > 1 {
                    self.add_script(&arguments.join(" "), shell, depth);
                }
            }
            Shell::PowerShell => {
                let (script, is_all) = powershell::script_in(path, arguments).unwrap_or_default();
                self.is_indirect |= !is_all;
                self.add_script(&script, shell, depth);
            }
            Shell::Cmd => {
                let (words, exits) = cmd::script_in(arguments).unwrap_or_default();
                self.is_indirect |= !exits || words.is_empty();
                // A first word with a space in it is either a path, which arrives in quotes, or a script.
                if words.len() > 1 && words[0].contains(' ') {
                    self.is_indirect |= program::shell(&words[0]).is_some();
                    self.add_starts(&words, &[], true, false);
                }
                self.add_script(&words.join(" "), shell, depth);
            }
        }
    }

    fn add_launched(&mut self, launcher: &str, arguments: &[String], depth: usize) {
        match powershell::resolve_alias(&program::name(launcher)) {
            "wsl" => {
                let command = after_wsl_options(arguments);
                self.is_indirect |= command.first().is_none_or(|word| word.starts_with('-'));
                return self.add_script(&command.join(" "), Shell::Posix, depth);
            }
            "call" => return self.add_script(&arguments.join(" "), Shell::Cmd, depth),
            "invoke-expression" => arguments.iter().for_each(|word| self.add_script(word, Shell::PowerShell, depth)),
            "start-process" => {
                let words = powershell::started_command(arguments);
                self.add_starts(&words, &[], true, false);
                self.add_script(&words.join(" "), Shell::Cmd, depth);
            }
            _ => {}
        }
        self.is_indirect = true;
    }

    /// At every character that could end a command or begin a script, whatever the quoting.
    fn add_roughly(&mut self, text: &str, is_windows: bool) {
        let is_quote =
            |letter| powershell::SINGLE_QUOTES.contains(&letter) || powershell::DOUBLE_QUOTES.contains(&letter);
        let at_quotes = text.split(|letter| ";&|\n()`".contains(letter) || is_quote(letter));
        // Quotes and escapes can also stand within a command, so it is split once more without them.
        let bare = text.replace(|letter| "`^@".contains(letter) || is_quote(letter), "");
        for part in at_quotes.chain(bare.split([';', '&', '|', '\r', '\n', '(', ')', '{', '}', '='])) {
            let words: Words = part.split_whitespace().map(String::from).collect();
            let runs_the_rest = words.first().is_some_and(|word| {
                FOREIGN_KEYWORDS.contains(&word.as_str()) || program::shell(word).is_some() || is_launcher(word, true)
            });
            self.add_starts(&words, &[], is_windows, runs_the_rest);
        }
    }

    /// A wrapper's options cannot be told from its command, so that may begin at any of the next few words.
    fn add_starts(&mut self, words: &[String], is_unknown: &[bool], is_windows: bool, is_launched: bool) {
        // Windows' shells have no assignments before a command, and a path may hold `=`.
        let is_skipped = |word: &String| shell::is_keyword(word) || !is_windows && word.contains('=');
        let Some(start) = words.iter().position(|word| !is_skipped(word)) else { return };
        let is_wrapped = is_launched || words[..=start].iter().any(|word| is_wrapper(word));
        let takes_input = program::name(&words[start]) == "xargs";
        for start in start..words.len().min(start + if is_wrapped { MAX_WRAPPER_WORDS } else { 1 }) {
            let unknown_from = is_unknown.iter().skip(start).position(|&is_unknown| is_unknown);
            let unknown_from = unknown_from.or(takes_input.then_some(words.len() - start));
            self.commands.push(Command { words: words[start..].to_vec(), is_windows, unknown_from });
        }
    }
}

/// The words that are probably run: the first, and after a wrapper those up to the first that is no option or value.
fn program_positions(words: &[String]) -> Vec<usize> {
    let mut positions = Vec::new();
    for (at, word) in words.iter().enumerate() {
        // These only look at the words after them.
        if ["[[", "case"].contains(&word.as_str())
            || word == "command" && words.get(at + 1).is_some_and(|next| next == "-v")
        {
            break;
        }
        if word.split_once('=').is_some_and(|(name, _)| !name.contains(['$', '`', '\\', '/'])) {
            continue;
        }
        positions.push(at);
        let is_option_or_value = positions.len() > 1
            && (word.starts_with(|first: char| first == '-' || first.is_ascii_digit())
                || words[at - 1].starts_with('-') && words[at - 1] != "--");
        if !(shell::is_keyword(word) || is_wrapper(word) || is_option_or_value) {
            break;
        }
    }
    positions
}

fn is_wrapper(word: &str) -> bool {
    WRAPPERS.contains(&program::name(word).as_str())
}

fn is_launcher(word: &str, is_windows: bool) -> bool {
    let name = program::name(word);
    name == "wsl" || is_windows && LAUNCHERS.contains(&powershell::resolve_alias(&name))
}

/// `-c`, alone or among other letters, or `--command`.
fn is_script_flag(word: &str) -> bool {
    word.starts_with("--command") || word.starts_with('-') && !word.starts_with("--") && word.contains('c')
}

/// Whether a POSIX shell without `-c` takes its script from its input and not from a file.
fn reads_its_input(arguments: &[String]) -> bool {
    let options = arguments.iter().take_while(|word| word.starts_with(['-', '+']) || *word == "pipefail").count();
    let has_option = |names: &[&str]| arguments[..options].iter().any(|word| names.contains(&word.as_str()));
    let has_file = arguments.get(options).is_some_and(|file| !file.starts_with("/dev/"));
    has_option(&["-s"]) || !has_file && !has_option(&["--version", "--help"])
}

fn after_wsl_options(mut arguments: &[String]) -> &[String] {
    loop {
        arguments = match arguments {
            [option, _, rest @ ..] if ["-d", "--distribution", "-u", "--user", "--cd"].contains(&option.as_str()) => {
                rest
            }
            [option, rest @ ..] if ["-e", "--exec", "--", "~"].contains(&option.as_str()) => rest,
            _ => return arguments,
        };
    }
}
