//! Splits scripts for PowerShell and cmd into commands, in one pass and without recursion.
//!
//! Only a small part of each language is understood. A script that goes beyond it is marked as unreadable, and is
//! still split as well as it can be, so that a deny rule can match what is visible.

pub mod cmd;
pub mod powershell;

use crate::shell::{MAX_BYTES, Words};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Clarity {
    /// One line of literal words and separators, which approve rules may accept.
    #[default]
    Plain,
    /// Every command is known, but there is more to it, such as a redirection or a second line.
    Readable,
    /// A command may have been missed.
    Unreadable,
}

#[derive(Debug, Default)]
pub struct Script {
    pub commands: Vec<Words>,
    pub clarity: Clarity,
}

impl Script {
    pub fn into_plain(self) -> Option<Vec<Words>> {
        (self.clarity == Clarity::Plain && !self.commands.is_empty()).then_some(self.commands)
    }
}

/// Collects letters into words, and words into commands.
#[derive(Default)]
struct Builder {
    script: Script,
    words: Words,
    word: Option<String>,
    /// The next word is the file of a redirection, not an argument.
    awaits_target: bool,
}

impl Builder {
    fn new(text: &str) -> Self {
        let mut builder = Self::default();
        if text.len() > MAX_BYTES || text.contains(|letter: char| letter.is_control() && !"\t\r\n".contains(letter)) {
            builder.mark(Clarity::Unreadable);
        }
        let is_unusual_space = |letter: char| letter.is_whitespace() && !" \t".contains(letter);
        if text.contains(is_unusual_space) || text.ends_with(['&', '|']) {
            builder.mark(Clarity::Readable);
        }
        builder
    }

    fn mark(&mut self, clarity: Clarity) {
        self.script.clarity = self.script.clarity.max(clarity);
    }

    fn push(&mut self, letter: char) {
        self.word.get_or_insert_default().push(letter);
    }

    fn is_at_start(&self) -> bool {
        self.words.is_empty() && self.word.is_none()
    }

    fn end_word(&mut self) {
        if let Some(word) = self.word.take()
            && !std::mem::take(&mut self.awaits_target)
        {
            self.words.push(word);
        }
    }

    fn end_command(&mut self) {
        self.end_word();
        self.awaits_target = false;
        if self.words.is_empty() {
            self.mark(Clarity::Readable);
        } else {
            self.script.commands.push(std::mem::take(&mut self.words));
        }
    }

    /// `rest` follows the `<` or `>`. Returns what follows the whole operator.
    fn redirect<'a>(&mut self, rest: &'a str) -> &'a str {
        self.mark(Clarity::Readable);
        self.word.take_if(|stream| matches!(stream.as_bytes(), [b'0'..=b'9' | b'*']));
        self.end_word();
        let after_stream =
            rest.strip_prefix('&').and_then(|rest| rest.strip_prefix(|next: char| next.is_ascii_digit()));
        self.awaits_target = after_stream.is_none();
        after_stream.unwrap_or(rest)
    }

    fn finish(mut self) -> Script {
        if !self.is_at_start() {
            self.end_command();
        }
        self.script
    }
}

fn take_letter(rest: &mut &str) -> Option<char> {
    let letter = rest.chars().next()?;
    *rest = &rest[letter.len_utf8()..];
    Some(letter)
}

/// Joins the words after `-Command` or `/c`, if the shell is sure to join them in the same way.
fn plain_join(words: &[String]) -> Option<String> {
    let is_bare = |word: &String| !word.is_empty() && !word.contains([' ', '\t', '"', '\'']);
    (words.len() == 1 || words.iter().all(is_bare)).then(|| words.join(" "))
}
