//! Reads a command line strictly, for approve rules: literal words, bare or inside one of the system's shells.

use crate::program::{self, Shell};
use crate::shell::{self, Words};
use crate::windows::{cmd, powershell};

pub struct Plain {
    pub commands: Vec<Words>,
    /// They are for PowerShell or cmd.
    pub is_windows: bool,
}

pub fn read(line: &str) -> Option<Plain> {
    let plain = match in_windows_shell(line) {
        Some(commands) => Plain { commands, is_windows: true },
        None => Plain { commands: in_posix_shell(line)?, is_windows: false },
    };
    (!plain.commands.iter().any(|words| hides_script(words))).then_some(plain)
}

fn in_posix_shell(line: &str) -> Option<Vec<Words>> {
    let commands = shell::plain_list(line, false)?;
    if let [words] = &commands[..]
        && let [path, flag, script] = &words[..]
        && ["-c", "-lc"].contains(&flag.as_str())
        && program::system_shell(path) == Some(Shell::Posix)
    {
        return shell::plain_list(script, program::name(path) == "zsh");
    }
    Some(commands)
}

/// Codex joins the arguments with POSIX quoting on Windows too.
fn in_windows_shell(line: &str) -> Option<Vec<Words>> {
    // Codex's prefix for PowerShell ends in a line break. The two readings agree only if every break is quoted.
    let on_one_line = |text: &str| text.replace('\n', "_");
    let literal = shell::plain_list(&on_one_line(line.trim()), false)?;
    let words = shlex::split(line)?;
    if literal != [words.iter().map(|word| on_one_line(word)).collect::<Words>()] {
        return None;
    }
    let (path, arguments) = words.split_first()?;
    match program::system_shell(path)? {
        Shell::PowerShell => powershell::plain_commands(arguments),
        Shell::Cmd => cmd::plain_commands(arguments),
        Shell::Posix | Shell::Foreign => None,
    }
}

/// `bash build.sh` is a command like any other; `bash -c …` is a script that we have not read.
fn hides_script(words: &[String]) -> bool {
    let names_file = words.get(1).is_some_and(|next| !next.starts_with(['-', '+']) && next.len() > 2);
    match program::shell(&words[0]) {
        None => false,
        Some(Shell::Posix | Shell::Foreign) => !names_file,
        // PowerShell 5.1 runs its arguments as a script, even without an option.
        Some(Shell::PowerShell) => !names_file || program::name(&words[0]) != "pwsh" || words[1].starts_with('/'),
        Some(Shell::Cmd) => true,
    }
}
