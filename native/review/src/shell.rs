//! Reads a command line in two ways: strictly, to approve it, and generously, to deny it.

use brush_parser::ast::{AndOr, Command, CommandPrefixOrSuffixItem, CompoundListItem, SeparatorOperator};
use brush_parser::word::{self, WordPiece};
use brush_parser::{ParserOptions, SourceInfo, Token, parse_tokens, uncached_tokenize_str};

pub type Words = Vec<String>;

// The parser recurses and backtracks on nesting. These limits keep its time linear and its stack small.
const MAX_BYTES: usize = 16 << 10;
const MAX_EXPANSIONS: usize = 16;
const MAX_EXPANSIONS_IN_WORD: usize = 2;
const MAX_DEPTH: usize = 4;
const MAX_WRAPPER_WORDS: usize = 12;

const SEPARATORS: [&str; 4] = ["&&", "||", ";", "|"];
const KEYWORDS: [&str; 20] = [
    "!", "[[", "{", "}", "case", "coproc", "do", "done", "elif", "else", "esac", "fi", "for", "function", "if",
    "select", "then", "time", "until", "while",
];
const SHELLS: [&str; 4] = ["bash", "dash", "sh", "zsh"];
const FOREIGN_SHELLS: [&str; 9] = ["cmd", "csh", "elvish", "fish", "ksh", "nu", "powershell", "pwsh", "tcsh"];
/// The model can name its shell, and `./bash` is whatever it has just written.
const SYSTEM_FOLDERS: [&str; 6] =
    ["", "/bin/", "/usr/bin/", "/usr/local/bin/", "/opt/homebrew/bin/", "/run/current-system/sw/bin/"];
/// Programs that run their arguments.
const WRAPPERS: [&str; 12] =
    ["builtin", "command", "doas", "env", "exec", "nice", "nohup", "setsid", "sudo", "time", "timeout", "xargs"];

/// The simple commands of a line that consists of nothing else, inside Codex's `bash -lc` or bare.
pub fn plain_commands(line: &str) -> Option<Vec<Words>> {
    let mut commands = plain_list(line, false)?;
    if let [words] = &commands[..]
        && let [shell, flag, script] = &words[..]
        && ["-c", "-lc"].contains(&flag.as_str())
        && let Some(name) =
            SYSTEM_FOLDERS.iter().filter_map(|folder| shell.strip_prefix(folder)).find(|name| SHELLS.contains(name))
    {
        commands = plain_list(script, name == "zsh")?;
    }
    let is_shell = |words: &Words| {
        SHELLS.iter().chain(&FOREIGN_SHELLS).any(|shell| program_name(&words[0]).eq_ignore_ascii_case(shell))
    };
    // `bash build.sh` is a command like any other; `bash -c …` is a script that we have not read.
    let hides_script = |words: &Words| {
        is_shell(words) && words.get(1).is_none_or(|next| next.starts_with(['-', '+']) || next.len() <= 2)
    };
    (!commands.iter().any(hides_script)).then_some(commands)
}

/// `None` if anything in it is more than literal words joined by `&&`, `||`, `;` and `|`.
pub fn plain_list(script: &str, is_zsh: bool) -> Option<Vec<Words>> {
    let script = script.trim_matches([' ', '\t', '\n']);
    if script.chars().any(|letter| letter.is_control() && letter != '\t') {
        return None;
    }
    let tokens = tokenize(script)?;
    let mut starts_command = true;
    for token in &tokens {
        match token {
            Token::Operator(operator, _) if SEPARATORS.contains(&operator.as_str()) => starts_command = true,
            Token::Word(word, _) if !(starts_command && KEYWORDS.contains(&word.as_str())) => starts_command = false,
            _ => return None,
        }
    }

    let program = parse_tokens(&tokens, &ParserOptions::default(), &SourceInfo::default()).ok()?;
    let mut commands = Vec::new();
    for CompoundListItem(list, separator) in program.complete_commands.iter().flat_map(|complete| &complete.0) {
        let rest = list.additional.iter().map(|(AndOr::And(pipeline) | AndOr::Or(pipeline))| pipeline);
        for pipeline in [&list.first].into_iter().chain(rest) {
            if pipeline.bang || pipeline.timed.is_some() || matches!(separator, SeparatorOperator::Async) {
                return None;
            }
            for command in &pipeline.seq {
                commands.push(plain_words(command, is_zsh)?);
            }
        }
    }
    (!commands.is_empty()).then_some(commands)
}

fn plain_words(command: &Command, is_zsh: bool) -> Option<Words> {
    let Command::Simple(simple) = command else { return None };
    let name = simple.word_or_name.as_ref().filter(|name| simple.prefix.is_none() && !name.value.contains('='))?;
    let arguments = simple.suffix.iter().flat_map(|suffix| &suffix.0).map(|item| match item {
        CommandPrefixOrSuffixItem::Word(word) | CommandPrefixOrSuffixItem::AssignmentWord(_, word) => Some(word),
        _ => None,
    });
    [Some(name)].into_iter().chain(arguments).map(|word| literal(&word?.value, is_zsh)).collect()
}

/// What the program receives for this word, if that does not depend on files, variables or other commands.
fn literal(word: &str, is_zsh: bool) -> Option<String> {
    if word.starts_with(['=', '^']) {
        return None;
    }
    // A glob can match a file named like an option. zsh gives meaning to a few more characters.
    let special = if is_zsh { "*?[]{}()$`\\!^#~" } else { "*?[]{}()$`\\!" };
    let mut text = String::new();
    for piece in pieces(word)? {
        match piece {
            WordPiece::Text(part)
                if !part.contains(|letter| special.contains(letter))
                    && !part.starts_with('~')
                    && !part.contains("=~")
                    && !part.contains(":~") =>
            {
                text += &part;
            }
            WordPiece::SingleQuotedText(part) => text += &part,
            WordPiece::EscapeSequence(escape) => text += escape.get(1..)?,
            WordPiece::DoubleQuotedSequence(parts) => {
                for part in parts {
                    match part.piece {
                        WordPiece::Text(part) if !part.contains(['$', '`']) => text += &part,
                        WordPiece::EscapeSequence(escape) => text += escape.get(1..)?,
                        _ => return None,
                    }
                }
            }
            _ => return None,
        }
    }
    Some(text)
}

/// Whatever looks like a command in the line: also in substitutions, inner shells, and after `sudo` and its like.
#[derive(Default)]
pub struct Reading {
    pub commands: Vec<Words>,
    /// Some of it could only be split roughly, so a command may have been missed.
    pub is_partial: bool,
}

pub fn read_generously(line: &str) -> Reading {
    let mut reading = Reading::default();
    reading.add_script(line, MAX_DEPTH);
    reading
}

impl Reading {
    fn add_script(&mut self, script: &str, depth: usize) {
        let Some((tokens, deeper)) = tokenize(script).zip(depth.checked_sub(1)) else {
            self.is_partial = true;
            return self.add_roughly(script);
        };
        let is_redirection =
            |token: &Token| matches!(token, Token::Operator(operator, _) if operator.contains(['<', '>']));
        for command in tokens.split(|token| matches!(token, Token::Operator(..)) && !is_redirection(token)) {
            for word in command.iter().map(Token::to_str).filter(|word| word.contains(['$', '`'])) {
                let pieces = pieces(word);
                // What the library does not take apart for us may hold a substitution too.
                let mut has_more = pieces.is_none();
                pieces.into_iter().flatten().for_each(|piece| self.add_substitutions(piece, &mut has_more, deeper));
                if has_more && word.contains(['(', '`']) {
                    self.add_roughly(word);
                }
            }
            // A redirection, with its descriptor and its target, may stand anywhere.
            let redirects_at =
                |index: Option<usize>| index.and_then(|index| command.get(index)).is_some_and(is_redirection);
            let is_argument = |&(index, token): &(usize, &Token)| {
                let is_descriptor = token.to_str().parse::<u8>().is_ok() && redirects_at(Some(index + 1));
                !is_redirection(token) && !redirects_at(index.checked_sub(1)) && !is_descriptor
            };
            let unquoted = |(_, token): (usize, &Token)| {
                shlex::split(token.to_str()).map_or_else(|| token.to_str().into(), |parts| parts.join(" "))
            };
            let words: Words = command.iter().enumerate().filter(is_argument).map(unquoted).collect();
            if let Some(shell) = words.iter().position(|word| SHELLS.contains(&program_name(word)) || word == "eval") {
                words[shell + 1..].iter().for_each(|argument| self.add_script(argument, deeper));
            }
            self.add_command(&words);
        }
    }

    fn add_substitutions(&mut self, piece: WordPiece, has_more: &mut bool, depth: usize) {
        match piece {
            WordPiece::CommandSubstitution(script) | WordPiece::BackquotedCommandSubstitution(script) => {
                self.add_script(&script, depth)
            }
            WordPiece::DoubleQuotedSequence(parts) => {
                parts.into_iter().for_each(|part| self.add_substitutions(part.piece, has_more, depth))
            }
            WordPiece::ParameterExpansion(_) | WordPiece::ArithmeticExpression(_) => *has_more = true,
            _ => {}
        }
    }

    /// At every character that could end a command or begin a script, whatever the quoting.
    fn add_roughly(&mut self, text: &str) {
        for part in text.split([';', '&', '|', '\n', '(', ')', '`', '\'', '"']) {
            self.add_command(&part.split_whitespace().map(String::from).collect::<Words>());
        }
    }

    fn add_command(&mut self, words: &[String]) {
        let Some(start) = words.iter().position(|word| !KEYWORDS.contains(&word.as_str()) && !word.contains('='))
        else {
            return;
        };
        // A wrapper's options cannot be told from its command, so that may begin at any of the next few words.
        let is_wrapped = words[..=start].iter().any(|word| WRAPPERS.contains(&program_name(word)));
        let starts = start..words.len().min(start + if is_wrapped { MAX_WRAPPER_WORDS } else { 1 });
        self.commands.extend(starts.map(|start| words[start..].to_vec()));
    }
}

pub fn program_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path).trim_end_matches(".exe")
}

fn tokenize(script: &str) -> Option<Vec<Token>> {
    // On some here-documents the library never returns.
    if script.len() > MAX_BYTES || expansions(script) > MAX_EXPANSIONS || script.contains("<<") {
        return None;
    }
    // The library panics on a few malformed scripts, which are opaque like any other.
    std::panic::catch_unwind(|| uncached_tokenize_str(script, &ParserOptions::default().tokenizer_options()).ok())
        .ok()?
}

fn pieces(word: &str) -> Option<Vec<WordPiece>> {
    let nests = expansions(word) > 0 && word.matches(['(', '[', '{']).count() > 2 * MAX_EXPANSIONS_IN_WORD;
    if expansions(word) > MAX_EXPANSIONS_IN_WORD || nests {
        return None;
    }
    let parsed = std::panic::catch_unwind(|| word::parse(word, &ParserOptions::default()).ok()).ok()??;
    Some(parsed.into_iter().map(|piece| piece.piece).collect())
}

fn expansions(text: &str) -> usize {
    ["$(", "${", "$[", "@(", "!(", "?(", "+(", "*("].iter().map(|opener| text.matches(opener).count()).sum()
}
