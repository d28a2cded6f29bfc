//! When the server was starting children that are not commands: MCP servers, terminals and hooks.

use std::collections::VecDeque;

use super::{Key, MEMORY, SECOND, USUAL_ANNOUNCEMENT_DELAY};

/// Of each kind. The oldest is forgotten.
const MAX_SPANS: usize = 1024;
/// A thread that fails to open may never be heard of again.
const MAX_MCP_STARTUP: u64 = 60 * SECOND;
const QUICKEST_MCP_STARTUP: u64 = 16_000;

struct McpSpan {
    thread: Key,
    from: u64,
    until: u64,
    /// How many of its servers are starting. Absent while the thread has said nothing of any.
    starting: Option<u32>,
}

struct OtherSpan {
    id: String,
    from: u64,
    until: Option<u64>,
}

pub struct HookSpan {
    pub thread_id: String,
    id: String,
    pub from: u64,
    until: Option<u64>,
    /// It ran to its end, so it meant to leave whatever it has left.
    pub has_finished: bool,
}

impl HookSpan {
    /// Codex announces a hook just before it starts it, but the announcement may be dated later.
    fn was_running_at(&self, time: u64) -> bool {
        self.from <= time + USUAL_ANNOUNCEMENT_DELAY && self.until.is_none_or(|until| time <= until)
    }
}

#[derive(Default)]
pub struct Startups {
    mcp: VecDeque<McpSpan>,
    others: VecDeque<OtherSpan>,
    hooks: VecDeque<HookSpan>,
}

impl Startups {
    pub fn open(&mut self, at: u64, thread: Key) {
        push(&mut self.mcp, McpSpan { thread, from: at, until: at + MAX_MCP_STARTUP, starting: None });
    }

    /// A thread with no MCP servers never says so. If it does start one, `note_mcp` opens the span again.
    pub fn finish_opening(&mut self, at: u64, thread: Key) {
        if let Some(span) = self.latest(thread).filter(|span| span.starting.is_none()) {
            span.until = span.until.min(at);
        }
    }

    pub fn note_mcp(&mut self, at: u64, thread: Key, is_over: bool) {
        let is_past = |span: &mut McpSpan| span.starting == Some(0) || span.until + SECOND < at;
        if self.latest(thread).is_none_or(is_past) {
            self.open(at.saturating_sub(USUAL_ANNOUNCEMENT_DELAY), thread);
        }
        let Some(span) = self.latest(thread) else { return };
        let starting = span.starting.unwrap_or(0).saturating_add_signed(if is_over { -1 } else { 1 });
        span.starting = Some(starting);
        span.until = if starting == 0 { at } else { at + MAX_MCP_STARTUP };
    }

    pub fn close(&mut self, at: u64, thread: Key) {
        self.mcp.iter_mut().filter(|span| span.thread == thread).for_each(|span| span.until = span.until.min(at));
    }

    pub fn note_other(&mut self, at: u64, id: String, is_over: bool) {
        if !is_over {
            push(&mut self.others, OtherSpan { id, from: at, until: None });
        } else if let Some(span) = self.others.iter_mut().find(|span| span.id == id && span.until.is_none()) {
            span.until = Some(at);
        }
    }

    pub fn start_hook(&mut self, at: u64, thread_id: String, id: String) {
        push(&mut self.hooks, HookSpan { thread_id, id, from: at, until: None, has_finished: false });
    }

    /// Without an `id`, all that are running.
    pub fn end_hooks(&mut self, at: u64, thread_id: &str, id: Option<&str>, has_finished: bool) {
        let running = self.hooks.iter_mut().filter(|hook| hook.thread_id == thread_id && hook.until.is_none());
        for hook in running.filter(|hook| id.is_none_or(|id| id == hook.id)) {
            (hook.until, hook.has_finished) = (Some(at), has_finished);
        }
    }

    pub fn prune(&mut self, now: u64) {
        self.hooks.retain(|span| span.until.is_none_or(|until| now <= until + MEMORY));
        self.mcp.retain(|span| now <= span.until + MEMORY);
        self.others.retain(|span| span.until.is_none_or(|until| now <= until + MEMORY));
    }

    pub fn threads_starting_mcp_at(&self, time: u64) -> Vec<Key> {
        let spans = self.mcp.iter().filter(|span| (span.from..=span.until).contains(&time));
        let mut spans: Vec<&McpSpan> = spans.collect();
        // Start times are rounded down, so the next thread's server can seem to start as this one's becomes ready.
        let had_time = |span: &&McpSpan| time + QUICKEST_MCP_STARTUP <= span.until;
        if spans.iter().any(had_time) {
            spans.retain(had_time);
        }
        let mut threads: Vec<Key> = spans.iter().map(|span| span.thread).collect();
        threads.sort_unstable();
        threads.dedup();
        threads
    }

    /// Whether a child of the server that lived through these two times may be a terminal or a hook.
    pub fn could_be_other(&self, started: u64, seen: u64) -> bool {
        let others = self.others.iter().map(|span| (span.from, span.until));
        let mut spans = others.chain(self.hooks.iter().map(|span| (span.from, span.until)));
        spans.any(|(from, until)| from.abs_diff(started) <= SECOND && until.is_none_or(|until| seen <= until))
    }

    pub fn had_other_at(&self, time: u64) -> bool {
        self.others.iter().any(|span| span.from <= time && span.until.is_none_or(|until| time <= until))
    }

    pub fn hooks_running_at(&self, time: u64) -> impl Iterator<Item = &HookSpan> {
        self.hooks.iter().filter(move |hook| hook.was_running_at(time))
    }

    /// Those whose first process may be a child of the server that lived through these two times.
    pub fn hooks_starting_at(&self, started: u64, seen: u64) -> impl Iterator<Item = &HookSpan> {
        let fits = move |hook: &&HookSpan| !hook.has_finished || hook.was_running_at(seen);
        self.hooks_running_at(started).filter(move |hook| started <= hook.from + SECOND).filter(fits)
    }

    fn latest(&mut self, thread: Key) -> Option<&mut McpSpan> {
        self.mcp.iter_mut().rfind(|span| span.thread == thread)
    }
}

fn push<Span>(spans: &mut VecDeque<Span>, span: Span) {
    if spans.len() >= MAX_SPANS {
        spans.pop_front();
    }
    spans.push_back(span);
}
