//! A trace has every request at the level `debug`, and at `info` those that keep the app waiting.

use std::convert::Infallible;
use std::time::Duration;

use serde::Deserialize;
use tokio::time::Instant;

const SLOW: Duration = Duration::from_secs(1);

pub struct TracedRequest<'a> {
    server: u64,
    id: u64,
    method: &'a str,
    params: &'a str,
    began: Instant,
    is_slow: bool,
    outcome: &'static str,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct About {
    thread_id: Option<String>,
}

impl<'a> TracedRequest<'a> {
    pub fn new(server: u64, id: u64, method: &'a str, params: &'a str) -> Self {
        tracing::debug!(server, method, id, "request");
        Self { server, id, method, params, began: Instant::now(), is_slow: false, outcome: "abandoned" }
    }

    pub async fn tell_if_slow(&mut self) -> Infallible {
        tokio::time::sleep_until(self.began + SLOW).await;
        self.is_slow = true;
        let thread_id = || serde_json::from_str::<About>(self.params).unwrap_or_default().thread_id;
        let (server, id, method, waited) = (self.server, self.id, self.method, self.began.elapsed().as_millis() as u64);
        tracing::info!(server, method, id, threadId = thread_id(), waitedMs = waited, "request waiting");
        std::future::pending().await
    }

    pub fn end(mut self, outcome: &'static str) {
        self.outcome = outcome;
    }
}

impl Drop for TracedRequest<'_> {
    fn drop(&mut self) {
        let Self { server, id, method, outcome, .. } = *self;
        if self.is_slow || outcome == "timed out" {
            tracing::info!(server, method, id, outcome, "request ended");
        } else {
            tracing::debug!(server, method, id, outcome, "request ended");
        }
    }
}
