use codex_host::{Error, parse_arguments};
use codex_review::{Action, Breaker, Entry, Rules, Verdict, review_prompt, system_prompt};
use napi_derive::napi;
use serde_json::json;

use crate::thrown;

#[napi]
pub struct NativeRules(Rules);

#[napi]
impl NativeRules {
    #[napi(constructor, catch_unwind)]
    pub fn new(options: String) -> napi::Result<Self> {
        parse_arguments(&options).map(Self).map_err(thrown)
    }

    #[napi(catch_unwind)]
    pub fn judge(&self, action: String) -> napi::Result<String> {
        Ok(json!(self.0.judge(&parse_arguments(&action).map_err(thrown)?)).to_string())
    }
}

#[napi]
pub struct NativeReviewer {
    system: String,
    breaker: Breaker,
}

#[napi]
impl NativeReviewer {
    #[napi(constructor, catch_unwind)]
    pub fn new(policy: Option<String>) -> Self {
        Self { system: system_prompt(policy.as_deref()), breaker: Breaker::default() }
    }

    /// Why this request goes to the user unreviewed, if it does.
    #[napi(catch_unwind)]
    pub fn abstains(&self, action: String, thread_id: String, turn_id: String) -> napi::Result<Option<&'static str>> {
        Ok(self.breaker.abstention(&parse_arguments::<Action>(&action).map_err(thrown)?, &thread_id, &turn_id))
    }

    #[napi(catch_unwind)]
    pub fn request(&self, transcript: String, action: String) -> napi::Result<String> {
        let transcript: Vec<Entry> = parse_arguments(&transcript).map_err(thrown)?;
        let prompt = review_prompt(&transcript, &parse_arguments(&action).map_err(thrown)?).map_err(refused)?;
        Ok(json!({ "system": self.system, "prompt": prompt }).to_string())
    }

    #[napi(catch_unwind)]
    pub fn judge(&self, reply: String) -> napi::Result<String> {
        let verdict = Verdict::read(&reply).map_err(refused)?;
        Ok(json!({ "decision": verdict.decision(), "verdict": verdict }).to_string())
    }

    #[napi(catch_unwind)]
    pub fn record(&mut self, thread_id: String, turn_id: String, is_denied: bool) {
        self.breaker.record(&thread_id, &turn_id, is_denied);
    }
}

fn refused(problem: String) -> napi::Error {
    thrown(Error::invalid(problem))
}
