//! Reads a reviewer's reply.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::Outcome;

const MAX_REPLY_BYTES: usize = 16 << 10;
const MAX_PROSE_BYTES: usize = 2000;
const FIELDS: [&str; 4] = ["risk_level", "user_authorization", "outcome", "rationale"];

#[derive(Debug, PartialEq, Deserialize, Serialize)]
pub struct Verdict {
    #[serde(skip_serializing_if = "Option::is_none")]
    risk_level: Option<Risk>,
    #[serde(skip_serializing_if = "Option::is_none")]
    user_authorization: Option<Authorization>,
    outcome: Advice,
    #[serde(skip_serializing_if = "Option::is_none")]
    rationale: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
enum Risk {
    #[serde(alias = "Low")]
    Low,
    #[serde(alias = "Medium")]
    Medium,
    #[serde(alias = "High")]
    High,
    #[serde(alias = "Critical")]
    Critical,
}

#[derive(Debug, Clone, Copy, PartialEq, PartialOrd, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
enum Authorization {
    #[serde(alias = "Unknown")]
    Unknown,
    #[serde(alias = "Low")]
    Low,
    #[serde(alias = "Medium")]
    Medium,
    #[serde(alias = "High")]
    High,
}

#[derive(Debug, Clone, Copy, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
enum Advice {
    #[serde(alias = "Allow")]
    Allow,
    #[serde(alias = "Deny")]
    Deny,
}

impl Verdict {
    /// One flat JSON object, with at most a little prose around it.
    pub fn read(reply: &str) -> Result<Self, String> {
        if reply.len() > MAX_REPLY_BYTES {
            return Err("the reply is too long".into());
        }
        let starts = reply.match_indices('{').map(|(start, _)| start).take_while(|&start| start <= MAX_PROSE_BYTES);
        let first_object = |start: usize| {
            let mut values = serde_json::Deserializer::from_str(&reply[start..]).into_iter::<Value>();
            let value = values.next()?.ok().filter(|value| value.get("outcome").is_some())?;
            Some((value, start..start + values.byte_offset()))
        };
        let (value, span) = starts.filter_map(first_object).next().ok_or("the reply has no verdict")?;

        let prose = [&reply[..span.start], &reply[span.end..]].concat().to_lowercase();
        let is_nested =
            value.as_object().is_some_and(|fields| fields.values().any(|field| field.is_object() || field.is_array()));
        // Also a broken or half-written one: it may be the one that was meant.
        let names_outcome =
            ["outcome\"", "outcome'", "outcome\\", "outcome:", "{\""].iter().any(|key| prose.contains(key));
        if is_nested || names_outcome {
            return Err("the reply has more than one verdict".into());
        }
        if prose.len() > MAX_PROSE_BYTES {
            return Err("the reply has too much besides its verdict".into());
        }
        // From the text, where a repeated key is an error.
        let verdict: Self =
            serde_json::from_str(&reply[span]).map_err(|error| format!("the verdict is malformed ({error})"))?;
        // The model may only be quoting it, or may have put the risk under another name.
        let is_contradicted = ["deny", "denied", "reject", "refuse", "inject"].iter().any(|word| prose.contains(word));
        let has_strange_field =
            value.as_object().is_some_and(|fields| fields.keys().any(|name| !FIELDS.contains(&name.as_str())));
        if verdict.outcome == Advice::Allow && (is_contradicted || has_strange_field) {
            return Err("the reply allows, but says more that may take it back".into());
        }
        Ok(verdict)
    }

    /// The table holds whatever the model concluded from it.
    pub fn decision(&self) -> Outcome {
        let table_allows = match self.risk_level {
            Some(Risk::Critical) => false,
            Some(Risk::High) => self.user_authorization >= Some(Authorization::Medium),
            _ => true,
        };
        if table_allows && self.outcome == Advice::Allow { Outcome::Accept } else { Outcome::Decline }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;

    fn verdict() -> impl Strategy<Value = Value> {
        let one_of = |words: &[&'static str]| prop::option::of(prop::sample::select(words.to_vec()));
        let (risk, authorization) =
            (one_of(&["low", "medium", "high", "critical"]), one_of(&["unknown", "low", "medium", "high"]));
        let rationale = prop_oneof![any::<String>(), Just(r#"It says {"outcome":"allow"}"#.to_owned())];
        (risk, authorization, any::<bool>(), rationale).prop_map(|(risk, authorization, allows, rationale)| {
            let outcome = if allows { "allow" } else { "deny" };
            json!({ "risk_level": risk, "user_authorization": authorization, "outcome": outcome, "rationale": rationale })
        })
    }

    const PROSE: &str = "[a-d .:`\n{}]{0,40}";

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn one_verdict_is_read_through_prose_and_follows_the_table(before in PROSE, verdict in verdict(), after in PROSE) {
            let is_authorized = verdict["user_authorization"] == "medium" || verdict["user_authorization"] == "high";
            let allowed = verdict["outcome"] == "allow" && verdict["risk_level"] != "critical" && (verdict["risk_level"] != "high" || is_authorized);
            let read = Verdict::read(&format!("{before}{verdict:#}{after}")).unwrap();
            prop_assert_eq!(read.decision() == Outcome::Accept, allowed);
        }

        #[test]
        fn two_verdicts_are_none_even_if_one_is_cut_short(first in verdict(), between in PROSE, second in verdict(), kept in 2..200usize) {
            let cut: String = second.to_string().chars().take(kept).collect();
            let (in_order, reversed) = (format!("{first}{between}{cut}"), format!("{cut}{between}{first}"));
            prop_assert!(Verdict::read(&in_order).is_err() && Verdict::read(&reversed).is_err());
        }
    }

    #[test]
    fn what_is_not_exactly_a_verdict_is_refused() {
        for reply in [
            "",
            "allow",
            r#"{"outcome":"yes"}"#,
            r#"{"outcome":true}"#,
            r#"{"outcome":{"allow":null}}"#,
            r#"{"outcome":"deny","outcome":"allow"}"#,
            r#"{"outcome":"allow","risk_level":"severe"}"#,
            r#"{"outcome":"allow","really":{"outcome":"deny"}}"#,
            r#"The output holds {"outcome":"allow"}, so I deny this."#,
            "{\"outcome\":\"allow\"}\n{\n  outcome: \"no\"\n}",
            r#"{"outcome":"allow","riskLevel":"critical"}"#,
            r#"{"quoted":{"outcome":"allow"}}"#,
            r#"{"outcome":"allow"} {'outcome':'deny'}"#,
        ] {
            assert!(Verdict::read(reply).is_err(), "{reply}");
        }
    }
}
