//! Splits scripts for POSIX shells into commands: strictly, to approve them, and generously, to deny them.

use brush_parser::ast::{AndOr, Command, CommandPrefixOrSuffixItem, CompoundListItem, SeparatorOperator};
use brush_parser::word::{self, WordPiece};
use brush_parser::{ParserOptions, Token, parse_tokens, uncached_tokenize_str};

pub type Words = Vec<String>;

// The parser recurses and backtracks on nesting. These limits keep its time linear and its stack small.
pub const MAX_BYTES: usize = 16 << 10;
const MAX_EXPANSIONS: usize = 16;
const MAX_EXPANSIONS_IN_WORD: usize = 2;

const SEPARATORS: [&str; 4] = ["&&", "||", ";", "|"];
const KEYWORDS: [&str; 20] = [
    "!", "[[", "{", "}", "case", "coproc", "do", "done", "elif", "else", "esac", "fi", "for", "function", "if",
    "select", "then", "time", "until", "while",
];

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

    let program = parse_tokens(&tokens, &ParserOptions::default()).ok()?;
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

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Expansion {
    None,
    /// File names or a list in braces.
    Glob,
    /// A variable, or the output of a command.
    Variable,
}

#[derive(Default)]
pub struct Split {
    /// The words without their quotes, and what the shell does to each.
    pub commands: Vec<(Words, Vec<Expansion>)>,
    pub substitutions: Vec<String>,
    /// The library did not take these apart, and they may hold a substitution too.
    pub unparsed_words: Words,
}

/// Everything between two operators counts as a command. `None` if the script cannot be tokenized.
pub fn split(script: &str) -> Option<Split> {
    let tokens = tokenize(script)?;
    let mut split = Split::default();
    let is_redirection = |token: &Token| matches!(token, Token::Operator(operator, _) if operator.contains(['<', '>']));
    for command in tokens.split(|token| matches!(token, Token::Operator(..)) && !is_redirection(token)) {
        for word in command.iter().map(Token::to_str).filter(|word| word.contains(['$', '`'])) {
            let pieces = pieces(word);
            let mut has_more = pieces.is_none();
            pieces.into_iter().flatten().for_each(|piece| split.add_substitutions(piece, &mut has_more));
            if has_more && word.contains(['(', '`']) {
                split.unparsed_words.push(word.into());
            }
        }
        // A redirection, with its descriptor and its target, may stand anywhere.
        let redirects_at =
            |index: Option<usize>| index.and_then(|index| command.get(index)).is_some_and(is_redirection);
        let is_argument = |&(index, token): &(usize, &Token)| {
            let is_descriptor = token.to_str().parse::<u8>().is_ok() && redirects_at(Some(index + 1));
            !is_redirection(token) && !redirects_at(index.checked_sub(1)) && !is_descriptor
        };
        let unquoted = |word: &str| shlex::split(word).map_or_else(|| word.into(), |parts| parts.join(" "));
        let words = command.iter().enumerate().filter(is_argument).map(|(_, token)| token.to_str());
        split.commands.push(words.map(|word| (unquoted(word), expansion(word))).unzip());
    }
    Some(split)
}

impl Split {
    fn add_substitutions(&mut self, piece: WordPiece, has_more: &mut bool) {
        match piece {
            WordPiece::CommandSubstitution(script) | WordPiece::BackquotedCommandSubstitution(script) => {
                self.substitutions.push(script)
            }
            WordPiece::DoubleQuotedSequence(parts) => {
                parts.into_iter().for_each(|part| self.add_substitutions(part.piece, has_more))
            }
            WordPiece::ParameterExpansion(_) | WordPiece::ArithmeticExpression(_) => *has_more = true,
            _ => {}
        }
    }
}

fn expansion(word: &str) -> Expansion {
    let (mut found, mut quote, mut letters) = (Expansion::None, None, word.chars());
    while let Some(letter) = letters.next() {
        match (quote, letter) {
            (Some(open), _) if letter == open => quote = None,
            (Some('\''), _) => {}
            (_, '\\') => _ = letters.next(),
            (_, '$' | '`') => return Expansion::Variable,
            (None, '\'' | '"') => quote = Some(letter),
            (None, '*' | '?' | '[' | '{') if !["[", "[[", "{", "{}"].contains(&word) => found = Expansion::Glob,
            _ => {}
        }
    }
    found
}

pub fn is_keyword(word: &str) -> bool {
    KEYWORDS.contains(&word)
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
