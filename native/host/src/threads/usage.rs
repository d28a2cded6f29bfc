//! Codex reports a thread's running total after each model request. A turn's usage is the growth of that total.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// Beyond this, the oldest sub-agent's total is forgotten.
const MAX_AGENTS: usize = 1024;

#[derive(Debug, Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Counts {
    input_tokens: u64,
    cached_input_tokens: u64,
    cache_write_input_tokens: u64,
    output_tokens: u64,
    reasoning_output_tokens: u64,
}

#[derive(Debug, Deserialize)]
pub struct Update {
    total: Counts,
    #[serde(default)]
    last: Counts,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Usage {
    uncached_input_tokens: u64,
    cache_read_tokens: u64,
    cache_write_tokens: u64,
    output_tokens: u64,
    reasoning_tokens: u64,
    total_tokens: u64,
}

#[derive(Debug, Default)]
pub struct Meter {
    /// Unknown after a fork, or a resume on an older Codex, which replay it only with the whole history.
    total: Option<Counts>,
}

impl Meter {
    pub fn for_new_thread() -> Self {
        Self { total: Some(Counts::default()) }
    }

    /// What is new in this update. `last` alone would count a repeated update twice. With no total to compare, the
    /// turn's course has to tell whether this is one.
    pub fn advance(&mut self, Update { total, last }: Update, expects_repeat: bool) -> Counts {
        let Some(before) = self.total.replace(total) else {
            return if expects_repeat { Counts::default() } else { last };
        };
        Counts {
            input_tokens: total.input_tokens.saturating_sub(before.input_tokens),
            cached_input_tokens: total.cached_input_tokens.saturating_sub(before.cached_input_tokens),
            cache_write_input_tokens: total.cache_write_input_tokens.saturating_sub(before.cache_write_input_tokens),
            output_tokens: total.output_tokens.saturating_sub(before.output_tokens),
            reasoning_output_tokens: total.reasoning_output_tokens.saturating_sub(before.reasoning_output_tokens),
        }
    }
}

/// What a thread's sub-agents have used together. Each has a total of its own, which outlasts the server.
#[derive(Debug, Default)]
pub struct AgentMeters {
    meters: IndexMap<String, Meter>,
    usage: Usage,
}

impl AgentMeters {
    pub fn count(&mut self, thread_id: &str, update: Update) -> Usage {
        self.usage.add(self.meters.entry(thread_id.into()).or_default().advance(update, false));
        if self.meters.len() > MAX_AGENTS {
            self.meters.shift_remove_index(0);
        }
        self.usage
    }
}

impl Usage {
    pub fn add(&mut self, counts: Counts) {
        let Counts { input_tokens: input, cached_input_tokens: read, cache_write_input_tokens: written, .. } = counts;
        let parts = [
            (&mut self.uncached_input_tokens, input.saturating_sub(read).saturating_sub(written)),
            (&mut self.cache_read_tokens, read),
            (&mut self.cache_write_tokens, written),
            (&mut self.output_tokens, counts.output_tokens),
            (&mut self.reasoning_tokens, counts.reasoning_output_tokens),
            (&mut self.total_tokens, input.saturating_add(counts.output_tokens)),
        ];
        for (sum, part) in parts {
            *sum = sum.saturating_add(part);
        }
    }
}
