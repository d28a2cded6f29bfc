//! The user's own grants, which hold in every mode. They are read for display only; Codex enforces them.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::same_path;

/// Something that the user has allowed outside this app. It holds in every mode.
#[derive(Debug, PartialEq, Serialize, TS)]
#[serde(tag = "kind", rename_all = "kebab-case")]
#[ts(rename = "StandingGrant")]
pub enum Grant {
    /// Matching commands run outside the sandbox, unasked.
    AllowRule { file: String, rule: String },
    /// The folder's `.codex/` is loaded, and its MCP commands run.
    TrustedFolder { path: String },
    /// Codex may read more from this file than we could.
    Unreadable { file: String, problem: String },
}

/// The rules in a Starlark file whose decision is `allow`, which is also the default.
pub fn allow_rules(source: &str) -> Vec<String> {
    let mut rules = Vec::new();
    // `code` is the statement without comments; `bare` also lacks white space and the insides of strings.
    let (mut code, mut bare, mut depth) = (String::new(), String::new(), 0usize);
    let mut rest = source.trim_start_matches('\u{feff}');
    while let Some(next) = rest.chars().next() {
        let length = match next {
            '#' => rest.find('\n').unwrap_or(rest.len()),
            '"' | '\'' => string_length(rest, next),
            _ => next.len_utf8(),
        };
        let (token, after) = rest.split_at(length);
        rest = after;
        match next {
            '#' => continue,
            '"' | '\'' if bare.ends_with("decision=") => bare += token.trim_matches(next),
            '"' | '\'' => {}
            _ if next.is_whitespace() => {}
            _ => bare.push(next),
        }
        code += token;
        depth = (depth + usize::from(next == '(')).saturating_sub(usize::from(next == ')'));
        if depth == 0 && matches!(next, ')' | '\n') {
            let restricts =
                ["prompt", "forbidden", "deny"].iter().any(|word| bare.contains(&format!("decision={word}")));
            if bare.contains("_rule(") && !restricts {
                rules.push(code.split_whitespace().collect::<Vec<_>>().join(" "));
            }
            code.clear();
            bare.clear();
        }
    }
    rules
}

fn string_length(source: &str, quote: char) -> usize {
    let mut escaped = false;
    let end = source.char_indices().skip(1).find(|&(_, letter)| {
        let closes = letter == quote && !escaped;
        escaped = letter == '\\' && !escaped;
        closes
    });
    end.map_or(source.len(), |(index, _)| index + 1)
}

/// The first of `candidates` that `config.toml` has a view on, if that view is trust.
pub fn trusted_folder(config: &str, candidates: &[String]) -> Result<Option<String>, String> {
    #[derive(Deserialize)]
    struct Config {
        #[serde(default)]
        projects: HashMap<String, Project>,
    }
    #[derive(Deserialize)]
    struct Project {
        trust_level: Option<String>,
    }
    let Config { projects } = toml::from_str(config).map_err(|error| error.message().to_owned())?;
    let verdict = candidates.iter().find_map(|folder| {
        let (_, project) = projects.iter().find(|(path, _)| same_path(path, folder))?;
        Some((folder, project.trust_level.as_deref()?))
    });
    Ok(verdict.filter(|(_, level)| *level == "trusted").map(|(folder, _)| folder.clone()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_rules_that_allow_are_listed() {
        let source = "\u{feff}# prefix_rule(pattern=[\"commented\"])\r\n\
            prefix_rule(pattern=[\"git\", \")\"], decision=\"allow\")\r\n\
            prefix_rule(\n  pattern = ['rm'], # careful\n  decision = 'forbidden',\n)\n\
            prefix_rule(\n  pattern = [\"ls\"],\n  justification = \"decision=prompt \\\" #\")";
        let expected = [
            r#"prefix_rule(pattern=["git", ")"], decision="allow")"#,
            r##"prefix_rule( pattern = ["ls"], justification = "decision=prompt \" #")"##,
        ];
        assert_eq!(allow_rules(source), expected);
    }

    #[test]
    fn the_nearest_entry_decides_trust() {
        let config =
            "[projects.'/repo']\ntrust_level = 'trusted'\n[projects.'/repo/vendor']\ntrust_level = 'untrusted'";
        let trusted = |cwd: &str| trusted_folder(config, &[cwd.into(), "/repo".into()]).unwrap();
        assert_eq!((trusted("/repo/src"), trusted("/repo/vendor")), (Some("/repo".into()), None));
    }
}
