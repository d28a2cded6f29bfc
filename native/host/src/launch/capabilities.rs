//! The capabilities of `initialize` that an app may choose.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::base::{Error, Result};
use crate::codex::is_needed_by_host;

/// Left out are `requestAttestation`, whose requests nothing here answers, and `requiredHumanApproval`, which promises
/// Codex that no automatic answerer is asked.
#[derive(Debug, Default, Deserialize, Serialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields, expecting = "an object")]
pub struct Capabilities {
    opt_out_notification_methods: Option<Vec<String>>,
    extensions: Option<Map<String, Value>>,
    mcp_server_openai_form_elicitation: Option<bool>,
    explicit_gateway_oauth: Option<bool>,
}

impl Capabilities {
    pub(super) fn check(&self) -> Result<()> {
        match self.opt_out_notification_methods.iter().flatten().find(|method| is_needed_by_host(method)) {
            Some(method) => Err(Error::invalid(format!(
                "Invalid capabilities.optOutNotificationMethods: the host itself needs '{method}'. Leave it out."
            ))),
            None => Ok(()),
        }
    }

    pub fn as_sent(&self) -> Value {
        let mut fields = json!(self);
        fields["experimentalApi"] = json!(true);
        fields.as_object_mut().into_iter().for_each(|fields| fields.retain(|_, value| !value.is_null()));
        fields
    }
}
