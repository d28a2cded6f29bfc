use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

/// Codex's own union, spelled as it is on the wire.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Decision {
    Accept,
    AcceptForSession,
    AcceptWithExecpolicyAmendment { execpolicy_amendment: Vec<String> },
    ApplyNetworkPolicyAmendment { network_policy_amendment: NetworkAmendment },
    Decline,
    Cancel,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct NetworkAmendment {
    host: String,
    action: NetworkAction,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum NetworkAction {
    Allow,
    Deny,
}

impl Decision {
    /// Anything malformed declines.
    pub fn read(value: &Value) -> Self {
        match Self::deserialize(value) {
            // Serde would also take `{ "accept": null }`.
            Ok(decision) if value.is_object() != decision.is_amendment() => Self::Decline,
            // An empty prefix would match every command.
            Ok(Self::AcceptWithExecpolicyAmendment { execpolicy_amendment: prefix }) if prefix.is_empty() => {
                Self::Decline
            }
            decision => decision.unwrap_or(Self::Decline),
        }
    }

    /// For logs, which must not hold the command in an amendment.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Accept => "accept",
            Self::AcceptForSession => "acceptForSession",
            Self::AcceptWithExecpolicyAmendment { .. } => "acceptWithExecpolicyAmendment",
            Self::ApplyNetworkPolicyAmendment { .. } => "applyNetworkPolicyAmendment",
            Self::Decline => "decline",
            Self::Cancel => "cancel",
        }
    }

    pub fn is_amendment(&self) -> bool {
        matches!(self, Self::AcceptWithExecpolicyAmendment { .. } | Self::ApplyNetworkPolicyAmendment { .. })
    }

    /// What to offer for a command: the server's list as it is, or else the order of Codex's own clients.
    pub fn offers_for_command(params: &Value) -> Value {
        if params["availableDecisions"].is_array() {
            return params["availableDecisions"].clone();
        }
        let mut offers = vec![Self::Accept];
        if !params["networkApprovalContext"].is_null() {
            let proposed = Vec::<NetworkAmendment>::deserialize(&params["proposedNetworkPolicyAmendments"]);
            let allow = proposed.into_iter().flatten().find(|amendment| amendment.action == NetworkAction::Allow);
            offers.push(Self::AcceptForSession);
            offers.extend(
                allow.map(|network_policy_amendment| Self::ApplyNetworkPolicyAmendment { network_policy_amendment }),
            );
        } else if params["additionalPermissions"].is_null()
            && let Ok(execpolicy_amendment) = Vec::deserialize(&params["proposedExecpolicyAmendment"])
        {
            offers.push(Self::AcceptWithExecpolicyAmendment { execpolicy_amendment });
        }
        offers.push(Self::Cancel);
        json!(offers)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nonsense_declines() {
        for value in [
            json!(true),
            json!(null),
            json!("Accept"),
            json!(["accept"]),
            json!({ "accept": null }),
            json!({ "decision": "accept" }),
            json!({ "acceptWithExecpolicyAmendment": { "execpolicy_amendment": [] } }),
            json!({ "applyNetworkPolicyAmendment": { "network_policy_amendment": { "host": "h", "action": "maybe" } } }),
        ] {
            assert_eq!(Decision::read(&value), Decision::Decline, "{value}");
        }
    }

    #[test]
    fn offers_follow_the_server_or_the_fallback_order() {
        let offers = |params| Decision::offers_for_command(&params);
        let prefix = json!({ "acceptWithExecpolicyAmendment": { "execpolicy_amendment": ["ls"] } });
        let allow = json!({ "host": "a", "action": "allow" });

        assert_eq!(offers(json!({ "availableDecisions": [] })), json!([]));
        assert_eq!(
            offers(json!({ "availableDecisions": ["cancel", "new", "cancel"] })),
            json!(["cancel", "new", "cancel"])
        );
        assert_eq!(offers(json!({ "proposedExecpolicyAmendment": ["ls"] })), json!(["accept", prefix, "cancel"]));
        assert_eq!(
            offers(json!({ "proposedExecpolicyAmendment": ["ls"], "additionalPermissions": {} })),
            json!(["accept", "cancel"])
        );
        assert_eq!(
            offers(json!({
                "networkApprovalContext": {},
                "proposedNetworkPolicyAmendments": [{ "host": "a", "action": "deny" }, allow],
            })),
            json!(["accept", "acceptForSession", { "applyNetworkPolicyAmendment": { "network_policy_amendment": allow } }, "cancel"])
        );
    }
}
