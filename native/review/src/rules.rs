use regex_lite::{Regex, RegexBuilder};
use serde::{Deserialize, Serialize};

use crate::prefix::Prefix;
use crate::reading::{Command, Reading};
use crate::{plain, program};

#[derive(Debug, Deserialize)]
#[serde(try_from = "Options")]
pub struct Rules {
    mode: Mode,
    approve: Vec<(String, Prefix)>,
    deny: Vec<(String, Matcher)>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "{ mode, approve, deny }")]
struct Options {
    #[serde(default)]
    mode: Mode,
    #[serde(default)]
    approve: Vec<String>,
    #[serde(default)]
    deny: Vec<DenyRule>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Mode {
    Off,
    #[default]
    Auto,
    FullAuto,
    Never,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "a deny rule is a prefix or a regular expression")]
enum DenyRule {
    Prefix(String),
    Pattern { source: String, flags: String },
}

#[derive(Debug)]
enum Matcher {
    Prefix(Prefix),
    Pattern(Regex),
}

/// All that rules see of a request. What the model wrote to justify itself is not part of it.
#[derive(Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Action {
    pub kind: String,
    pub command: Option<String>,
    pub mode: Option<String>,
    /// It asks for a host, although it may name a command too.
    pub is_network: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    Accept,
    Decline,
}

#[derive(Debug, PartialEq, Serialize)]
pub struct Ruling {
    pub decision: Outcome,
    /// The rule or rules as written, or the mode.
    pub rule: String,
}

impl Action {
    /// There, any yes is a step beyond what the user chose, so only the user gives it.
    pub fn is_read_only(&self) -> bool {
        self.mode.as_deref() == Some("read-only")
    }
}

impl Rules {
    /// `None` leaves it to the next answerer.
    pub fn judge(&self, action: &Action) -> Option<Ruling> {
        let ruling = |decision, rule: &str| Some(Ruling { decision, rule: rule.into() });
        match self.mode {
            Mode::Off => return None,
            Mode::Never => return ruling(Outcome::Decline, "mode: never"),
            Mode::Auto | Mode::FullAuto => {}
        }
        // A request to run something counts as unreadable if it does not say what.
        let runs_something = ["command", "stdin"].contains(&action.kind.as_str());
        if let Some(line) = action.command.as_deref().or(runs_something.then_some("")).filter(|_| !self.deny.is_empty())
        {
            let mut reading = match action.kind.as_str() {
                "command" => Reading::of(line),
                "stdin" => Reading::of_input(line),
                _ => Reading::of_tool(line),
            };
            // The strict reading is included, so that nothing can be approved that a deny rule has not seen.
            if let Some(plain::Plain { commands, is_windows }) = plain::read(line) {
                reading.commands.extend(commands.into_iter().map(|words| Command {
                    words,
                    is_windows,
                    unknown_from: None,
                }));
            }
            if let Some(rule) = self.denying_rule(&reading) {
                return ruling(Outcome::Decline, rule);
            }
            if self.may_deny(&reading) {
                return None;
            }
        }
        if action.is_read_only() {
            return None;
        }
        if self.mode == Mode::FullAuto {
            return ruling(Outcome::Accept, "mode: full-auto");
        }
        let line = action.command.as_deref().filter(|_| action.kind == "command" && !action.is_network)?;
        let mut used = Vec::new();
        let plain = plain::read(line)?;
        for words in &plain.commands {
            let (rule, _) = self.approve.iter().find(|(_, prefix)| prefix.approves(words, plain.is_windows))?;
            if !used.contains(&rule.as_str()) {
                used.push(rule);
            }
        }
        ruling(Outcome::Accept, &used.join(", "))
    }

    fn denying_rule(&self, reading: &Reading) -> Option<&str> {
        let mut texts = reading.scripts.clone();
        for Command { words, .. } in &reading.commands {
            texts.push(words.join(" "));
            let name = program::name(&words[0]);
            if name != words[0] {
                texts.push([&[name], &words[1..]].concat().join(" "));
            }
            if let [_, flag, script] = &words[..]
                && flag.ends_with('c')
            {
                texts.push(script.clone());
            }
        }
        let matches = |matcher: &Matcher| match matcher {
            Matcher::Pattern(pattern) => texts.iter().any(|text| pattern.is_match(text)),
            Matcher::Prefix(prefix) => reading.commands.iter().any(|command| prefix.denies(command)),
        };
        self.deny.iter().find(|(_, matcher)| matches(matcher)).map(|(rule, _)| rule.as_str())
    }

    /// Whether a deny rule could match what the reading leaves open.
    fn may_deny(&self, reading: &Reading) -> bool {
        reading.may_miss_commands()
            || self.deny.iter().any(|(_, matcher)| match matcher {
                Matcher::Pattern(_) => reading.has_variables,
                Matcher::Prefix(prefix) => reading.commands.iter().any(|command| prefix.may_deny(command)),
            })
    }
}

impl TryFrom<Options> for Rules {
    type Error = String;

    fn try_from(Options { mode, approve, deny }: Options) -> Result<Self, String> {
        let approve = approve.into_iter().map(|rule| Ok((rule.clone(), prefix("approve", &rule)?)));
        let deny = deny.into_iter().map(|rule| match rule {
            DenyRule::Prefix(rule) => Ok((rule.clone(), Matcher::Prefix(prefix("deny", &rule)?))),
            DenyRule::Pattern { source, flags } => {
                let name = format!("/{source}/{flags}");
                let mut builder = RegexBuilder::new(&without_word_boundaries(&source));
                builder.case_insensitive(flags.contains('i')).multi_line(flags.contains('m')).dot_matches_new_line(flags.contains('s'));
                let pattern = builder.build().map_err(|error| {
                    format!("the deny rule {name} does not compile ({error}). There is no look-around, back-reference or \\p class, and a literal {{ or - has to be escaped")
                })?;
                Ok((name, Matcher::Pattern(pattern)))
            }
        });
        Ok(Self { mode, approve: approve.collect::<Result<_, String>>()?, deny: deny.collect::<Result<_, String>>()? })
    }
}

/// In JavaScript `\<` and `\>` are those two characters.
fn without_word_boundaries(source: &str) -> String {
    let parts: Vec<String> = source.split(r"\\").map(|part| part.replace(r"\<", "<").replace(r"\>", ">")).collect();
    parts.join(r"\\")
}

fn prefix(list: &str, rule: &str) -> Result<Prefix, String> {
    let pattern = rule.trim().strip_prefix('/').and_then(|rest| rest.rsplit_once('/'));
    let looks_like_pattern = pattern
        .is_some_and(|(_, flags)| flags.is_empty() && !rule.contains(' ') || ["i", "g", "gi", "m"].contains(&flags));
    match Prefix::parse(rule) {
        Some(prefix) if !looks_like_pattern => Ok(prefix),
        _ => Err(format!(
            "the {list} rule '{rule}' is not the first words of one command, such as 'git status'. Further words match without a \
             *. For anything more, a deny rule can be a regular expression (not a string)"
        )),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;

    fn judge(options: serde_json::Value, line: &str) -> Option<Outcome> {
        let action = Action { kind: "command".into(), command: Some(line.into()), ..Action::default() };
        Rules::deserialize(options).unwrap().judge(&action).map(|ruling| ruling.decision)
    }

    fn wrapped(script: &str) -> String {
        format!("/bin/bash -lc '{}'", script.replace('\'', r"'\''"))
    }

    fn shell_noise() -> impl Strategy<Value = String> {
        let words = prop::sample::select(vec![
            " ", " ", " probe ", "probe", "other", "a", "-x", "é", "\u{a0}", "=", ",", "%", "+", "@", ":",
        ]);
        let syntax = prop::sample::select(vec![
            "'", "'", "\"", "\"", "\\", "\\", ";", "&", "&&", "|", "||", "\n", "#", "$", "$(", "${", "(", ")", "{",
            "}", "`", "<", ">", "<<", "<<-", "*", "~", "!", "[", "]", "\t", "if", "time",
        ]);
        prop::collection::vec(prop_oneof![3 => words, 2 => syntax], 0..10)
            .prop_map(|parts| format!("probe {}", parts.concat()))
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_deny_rule_wins_wherever_its_command_stands(before in shell_noise(), separator in prop::sample::select(vec![";", "&&", "|"])) {
            let options = json!({ "approve": ["probe", "other"], "deny": ["other x"] });
            let script = format!("{before} {separator} other x y");
            let still_a_command = plain::read(&script).is_some_and(|plain| plain.commands.last().is_some_and(|words| words[0] == "other"));
            let outcome = judge(options, &wrapped(&script));
            prop_assert!(!still_a_command || outcome == Some(Outcome::Decline));
        }

        #[test]
        fn any_text_gets_a_ruling_or_none(line in any::<String>(), noise in shell_noise()) {
            let options = json!({ "approve": ["git status"], "deny": ["rm"] });
            prop_assert_ne!(judge(options, &format!("{line}{noise}")), Some(Outcome::Accept));
        }
    }

    /// The real bash is the judge of what an approved line runs.
    #[cfg(unix)]
    #[test]
    fn an_approved_line_runs_exactly_the_words_that_were_matched() {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("a"), "").unwrap();
        let approved = std::cell::Cell::new(0);
        let config = ProptestConfig { cases: crate::seeded().cases * 16, ..crate::seeded() };
        proptest!(config, |(script in shell_noise())| {
            if judge(json!({ "approve": ["probe"] }), &wrapped(&script)).is_none() {
                return Ok(());
            }
            approved.set(approved.get() + 1);
            let setup = r#"exec 3>&1; probe() { local line=probe word; for word; do line+=$'\1'$word; done; printf '%s\n' "$line" >&3; }; eval "$1""#;
            let mut bash = std::process::Command::new("/bin/bash");
            let output = bash.args(["-c", setup, "bash", &script]).env_clear().env("PATH", "/nonexistent").current_dir(&folder).output()?;
            let matched: Vec<String> = plain::read(&script).unwrap().commands.iter().map(|words| words.join("\u{1}")).collect();
            let ran = String::from_utf8(output.stdout)?;
            prop_assert_eq!(String::from_utf8(output.stderr)?, "");
            prop_assert!(!ran.is_empty() && ran.lines().all(|line| matched.iter().any(|words| words == line)), "ran {ran:?}, matched {matched:?}");
        });
        assert!(approved.get() > 100);
    }

    #[test]
    fn deep_nesting_and_long_lines_pass_to_the_user() {
        for opener in [
            "$(",
            "${",
            "(",
            "$((",
            "{ ",
            "\"$(",
            "`",
            "[[ ",
            "if ",
            "@(",
            "$[",
            "time ",
            "time -p { ",
            "<<'' ",
            "$(a <<\"\" ",
            "sudo ",
            "! ",
            "bash -c ",
            "a[",
        ] {
            for count in [15, 200, 4000, 100_000] {
                let script = format!("{}x ${{a{}}}", opener.repeat(count), "[(".repeat(count.min(50)));
                assert_eq!(judge(json!({ "approve": ["x"], "deny": ["y"] }), &wrapped(&script)), None, "{opener}");
            }
        }
    }
}
