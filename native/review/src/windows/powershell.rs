//! The options and the language of PowerShell, both 5.1 and 7.

use super::{Builder, Clarity, Script, plain_join, take_letter};
use crate::program;
use crate::shell::Words;

/// PowerShell takes typographic quotes and dashes for the plain ones.
pub const SINGLE_QUOTES: [char; 5] = ['\'', '‘', '’', '‚', '‛'];
pub const DOUBLE_QUOTES: [char; 4] = ['"', '“', '”', '„'];
const DASHES: [char; 4] = ['-', '–', '—', '―'];
/// Codex starts a script with one of these, depending on its version.
const UTF8_PREFIXES: [&str; 2] = [
    "[Console]::OutputEncoding=[System.Text.Encoding]::UTF8;",
    "try { [Console]::OutputEncoding=[System.Text.Encoding]::UTF8 } catch {}\n",
];
const CONSTANTS: [&str; 3] = ["false", "null", "true"];
/// Any other name may be a batch file, whose arguments cmd parses once more.
const NEVER_BATCH_FILES: [&str; 7] = ["echo", "findstr", "git", "grep", "rg", "select-string", "write-output"];
const ALIASES: [(&str, &[&str]); 13] = [
    ("copy-item", &["copy", "cp", "cpi"]),
    ("get-childitem", &["dir", "gci", "ls"]),
    ("get-content", &["cat", "gc", "type"]),
    ("invoke-expression", &["iex"]),
    ("invoke-restmethod", &["irm"]),
    ("invoke-webrequest", &["curl", "iwr", "wget"]),
    ("move-item", &["mi", "move", "mv"]),
    ("new-item", &["ni"]),
    ("remove-item", &["del", "erase", "rd", "ri", "rm", "rmdir"]),
    ("rename-item", &["ren", "rni"]),
    ("set-location", &["cd", "chdir", "sl"]),
    ("start-process", &["saps", "start"]),
    ("stop-process", &["kill", "spps"]),
];

/// The cmdlet that a program's name is a built-in alias of, or else that name.
pub fn resolve_alias(name: &str) -> &str {
    ALIASES.iter().find(|(_, aliases)| aliases.contains(&name)).map_or(name, |(cmdlet, _)| cmdlet)
}

/// Whether the word is this option, or an abbreviation of at least `shortest` letters.
fn is_option(word: &str, name: &str, shortest: usize) -> bool {
    let given = word.strip_prefix("--").or(word.strip_prefix(DASHES)).or(word.strip_prefix('/')).unwrap_or("");
    given.len() >= shortest && name.get(..given.len()).is_some_and(|start| start.eq_ignore_ascii_case(given))
}

/// The arguments after the options that do not change what runs.
fn after_harmless_options(mut arguments: &[String]) -> &[String] {
    let is_any =
        |word: &str, options: &[(&str, usize)]| options.iter().any(|&(name, least)| is_option(word, name, least));
    let switches = [("noprofile", 3), ("nologo", 3), ("noninteractive", 4), ("sta", 3), ("mta", 3)];
    let settings = [("executionpolicy", 2), ("ep", 2), ("windowstyle", 1), ("outputformat", 1)];
    loop {
        arguments = match arguments {
            [word, rest @ ..] if is_any(word, &switches) => rest,
            [word, value, rest @ ..] if is_any(word, &settings) && value.chars().all(char::is_alphabetic) => rest,
            _ => return arguments,
        };
    }
}

/// The commands that PowerShell runs with these arguments, if there is nothing more to them.
pub fn plain_commands(arguments: &[String]) -> Option<Vec<Words>> {
    let (flag, script) = after_harmless_options(arguments).split_first()?;
    // Outside Windows, an option with a slash can be the path of a script.
    let has_dashes = arguments[..arguments.len() - script.len()].iter().all(|word| !word.starts_with('/'));
    let script = plain_join(script).filter(|_| has_dashes && is_option(flag, "command", 1))?;
    split(&script).into_plain().filter(|commands| commands.iter().all(|words| arrives_unchanged(words)))
}

/// PowerShell 5.1 hands a program one line, in which it quotes words with spaces and escapes nothing.
fn arrives_unchanged(words: &[String]) -> bool {
    let breaks_quoting = |word: &String| {
        word.is_empty()
            || word.starts_with(',')
            || word.contains('"')
            || word.contains([' ', '\t']) && word.ends_with('\\')
    };
    let is_syntax_to_cmd = words.iter().any(|word| !word.contains(' ') && word.contains(['&', '|', '<', '>', '^']))
        || words.iter().flat_map(|word| word.matches('%')).count() > 1;
    let name = words[0].to_ascii_lowercase();
    let may_be_batch_file = !name.ends_with(".exe") && !NEVER_BATCH_FILES.contains(&name.as_str());
    !(words.iter().any(breaks_quoting) || is_syntax_to_cmd && may_be_batch_file)
}

/// The script in PowerShell's arguments, and whether it is certain that nothing else runs.
pub fn script_in(shell: &str, arguments: &[String]) -> Option<(String, bool)> {
    let arguments = after_harmless_options(arguments);
    if !arguments.first()?.starts_with(DASHES) && !arguments[0].starts_with('/') {
        // Without an option, 5.1 takes a script and 7 takes a file.
        return Some((arguments.join(" "), program::name(shell) == "powershell"));
    }
    arguments.iter().enumerate().find_map(|(index, word)| {
        let rest = &arguments[index + 1..];
        if is_option(word, "commandwithargs", 1) || is_option(word, "cwa", 3) {
            Some((rest.join(" "), index == 0 && is_option(word, "command", 1) && !rest.is_empty()))
        } else if is_option(word, "encodedcommand", 1) || is_option(word, "ec", 2) {
            Some((rest.first().and_then(|encoded| decode(encoded)).unwrap_or_default(), false))
        } else {
            None
        }
    })
}

/// Base64 of UTF-16, low byte first.
fn decode(encoded: &str) -> Option<String> {
    let alphabet: Vec<char> = ('A'..='Z').chain('a'..='z').chain('0'..='9').chain(['+', '/']).collect();
    let (mut units, mut bits, mut count) = (Vec::new(), 0, 0);
    for letter in encoded.chars().filter(|&letter| letter != '=' && !letter.is_whitespace()) {
        bits = (bits << 6) | alphabet.iter().position(|&digit| digit == letter)?;
        count += 6;
        if count >= 16 {
            count -= 16;
            units.push(((bits >> count) as u16).swap_bytes());
        }
    }
    Some(String::from_utf16_lossy(&units))
}

/// The program and the arguments that `Start-Process`, or cmd's `start`, most likely runs.
pub fn started_command(arguments: &[String]) -> Words {
    let is_any = |word: &str, names: &[&str]| names.iter().any(|name| is_option(word, name, 1));
    let settings = ["workingdirectory", "windowstyle", "verb", "redirectstandardoutput", "redirectstandarderror"];
    let (mut program, mut rest) = (None, Vec::new());
    let mut words = arguments.iter();
    while let Some(word) = words.next() {
        if is_any(word, &["filepath"]) {
            program = words.next();
        } else if is_any(word, &settings) {
            words.next();
        } else if !is_any(word, &["argumentlist", "args", "wait", "nonewwindow", "passthru"]) {
            rest.push(word);
        }
    }
    let mut words = program.into_iter().chain(rest);
    let program = words.next().cloned();
    let arguments = words.flat_map(|word| word.split([',', ' ', '"'])).filter(|word| !word.is_empty());
    program.into_iter().chain(arguments.map(String::from)).collect()
}

pub fn split(text: &str) -> Script {
    let text = text.trim();
    let text = UTF8_PREFIXES.iter().find_map(|prefix| text.strip_prefix(prefix)).unwrap_or(text).trim();
    let mut builder = Builder::new(text);
    if text.contains('`') || text.contains(&SINGLE_QUOTES[1..]) || text.contains(&DOUBLE_QUOTES[1..]) {
        builder.mark(Clarity::Readable);
    }
    let is_one_line = !text.contains(['\r', '\n']);
    // The command began with `&`, so a string at its start names a program and is not a value.
    let mut is_call = false;
    let mut rest = text;
    while let Some(letter) = take_letter(&mut rest) {
        match letter {
            _ if is_quote(letter) => {
                if builder.is_at_start() && !is_call {
                    builder.mark(Clarity::Readable);
                }
                read_string(&mut builder, letter, &mut rest);
            }
            '`' => read_escape(&mut builder, &mut rest),
            '$' => read_variable(&mut builder, &mut rest),
            '&' if builder.is_at_start() && !is_call && !rest.starts_with('&') => is_call = true,
            '.' if builder.is_at_start() && rest.starts_with(|next: char| next.is_whitespace() || is_quote(next)) => {
                builder.mark(Clarity::Readable);
            }
            ';' | '|' | '&' | '\r' | '\n' => {
                match rest.strip_prefix(letter).filter(|_| letter != ';') {
                    Some(after) => rest = after,
                    None if letter == '&' => builder.mark(Clarity::Readable),
                    None => {}
                }
                builder.end_command();
                is_call = false;
            }
            '(' | ')' | '{' | '}' | '<' => {
                builder.mark(Clarity::Unreadable);
                builder.end_command();
            }
            '>' => rest = builder.redirect(rest),
            '#' if builder.word.is_none() && !builder.awaits_target => {
                builder.mark(Clarity::Readable);
                rest = &rest[rest.find(['\r', '\n']).unwrap_or(rest.len())..];
            }
            // After a number this starts a comment too, and a quote in that comment would hide the next line.
            '#' if !is_one_line => {
                builder.mark(Clarity::Unreadable);
                builder.push(letter);
            }
            // `@scope/package` is a word. The rest are arrays, here-strings and variables that hold arguments.
            '@' if builder.word.is_none()
                && !rest.trim_start_matches(|next: char| next.is_alphanumeric() || next == '-').starts_with('/') =>
            {
                builder.mark(Clarity::Unreadable);
                rest = rest.strip_prefix('(').unwrap_or(rest);
            }
            // At the start of a word this is a token of its own.
            ']' if builder.word.is_none() => builder.mark(Clarity::Unreadable),
            _ if letter.is_whitespace() => builder.end_word(),
            _ if builder.word.is_none() && DASHES[1..].contains(&letter) => {
                builder.mark(Clarity::Readable);
                builder.push('-');
            }
            _ => {
                if "*?[]".contains(letter) || letter == '~' && builder.word.is_none() {
                    builder.mark(Clarity::Readable);
                }
                builder.push(letter);
            }
        }
    }
    let mut script = builder.finish();
    if script.commands.iter().any(|words| changes_the_rules(words)) {
        script.clarity = Clarity::Unreadable;
    }
    script
}

/// An expression, the end of PowerShell's parsing (`--%`), or a path that defines a command.
fn changes_the_rules(words: &[String]) -> bool {
    let is_definition = |word: &str| ["alias:", "function:"].iter().any(|drive| word.to_lowercase().contains(drive));
    let writes_items = words[0].to_ascii_lowercase().contains("-item")
        || ["cd", "ni", "sc", "set-content", "set-location", "si"].contains(&program::name(&words[0]).as_str());
    words[0].starts_with(['[', '-', '+', '!', ','])
        || words.iter().any(|word| word == "--%" || writes_items && is_definition(word))
}

fn is_quote(letter: char) -> bool {
    SINGLE_QUOTES.contains(&letter) || DOUBLE_QUOTES.contains(&letter)
}

fn read_string(builder: &mut Builder, opener: char, rest: &mut &str) {
    let expands = DOUBLE_QUOTES.contains(&opener);
    let quotes: &[char] = if expands { &DOUBLE_QUOTES } else { &SINGLE_QUOTES };
    let starts_word = builder.word.is_none();
    builder.word.get_or_insert_default();
    loop {
        match take_letter(rest) {
            None => return builder.mark(Clarity::Unreadable),
            Some(letter) if quotes.contains(&letter) => {
                let Some(after) = rest.strip_prefix(quotes) else { break };
                *rest = after;
                builder.push(letter);
            }
            Some('$') if expands => read_variable(builder, rest),
            Some('`') if expands => match take_letter(rest) {
                Some('n' | 'r') => builder.push('\n'),
                Some('t') => builder.push('\t'),
                Some(escaped) => push_escaped(builder, escaped),
                None => {}
            },
            Some(letter) => builder.push(letter),
        }
    }
    // A word that starts with a string ends with it, unless what follows is a member or an index.
    if starts_word && rest.starts_with(|next: char| !next.is_whitespace() && !",;|&>".contains(next)) {
        builder.mark(Clarity::Unreadable);
        builder.end_word();
    }
}

fn read_escape(builder: &mut Builder, rest: &mut &str) {
    // In the name of a parameter a backtick escapes nothing, so a `;` after it still ends the command.
    if builder.word.as_ref().is_some_and(|word| word.starts_with('-')) {
        return builder.mark(Clarity::Unreadable);
    }
    match take_letter(rest) {
        // Between words this continues the line. Within a word, the space or line break may become part of it.
        Some(space) if space.is_whitespace() => {
            *rest = rest.strip_prefix('\n').filter(|_| space == '\r').unwrap_or(rest);
            if builder.word.is_some() {
                builder.mark(Clarity::Unreadable);
            }
            builder.end_word();
        }
        Some(escaped) => push_escaped(builder, escaped),
        None => builder.mark(Clarity::Unreadable),
    }
}

/// Some letters stand for a control character, and which ones depends on the version.
fn push_escaped(builder: &mut Builder, escaped: char) {
    if "0abefnrtuv".contains(escaped) {
        builder.mark(Clarity::Unreadable);
    }
    builder.push(escaped);
}

/// `2>$null` and `-Confirm:$false` are common, and those values cannot change.
fn read_variable(builder: &mut Builder, rest: &mut &str) {
    let name = &rest[..rest.find(|next: char| !next.is_alphanumeric()).unwrap_or(rest.len())];
    let ends_word = rest[name.len()..].chars().next().is_none_or(|next| next.is_whitespace() || ";|&".contains(next));
    let is_value =
        builder.awaits_target || builder.word.as_ref().is_some_and(|word| word.starts_with('-') && word.ends_with(':'));
    let is_constant = is_value && ends_word && CONSTANTS.contains(&name.to_ascii_lowercase().as_str());
    builder.mark(if is_constant { Clarity::Readable } else { Clarity::Unreadable });
    builder.push('$');
}
