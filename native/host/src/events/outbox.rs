//! Events on their way to the app, in order, as JSON that V8 parses in batches.
//!
//! A notification that nobody listens to wakes nobody. It waits here like the others, since a listener may yet come, and is
//! skipped when the app next takes a batch or catches up.

use std::collections::{HashMap, HashSet, VecDeque};
use std::sync::Arc;

use bytes::Bytes;
use parking_lot::Mutex;
use tokio::time::Instant;

use super::audience::Interests;
use super::delivered::{Delivered, Entry};
use super::deltas::{JoinedDeltas, Shapes};
use super::pacer::{Pacer, Urgency};
use super::turn_log::Logged;
use super::{Audience, Event, Interest, Reply, TurnLog, Wake};
use crate::base::Key;
use crate::wire::{Delta, Notification};

/// Small enough to parse and deliver within a frame.
pub(super) const BATCH_BYTES: usize = 64 << 10;
/// The app is woken to skip this much, even if it listens to none of it.
pub(super) const UNHEARD_BYTES: usize = 512 << 10;
/// Reading pauses here, until the app has taken some.
const PAUSE_BYTES: usize = 2 << 20;
/// A stop drains the pipe even if the app is stuck, and keeps this much. What is pending then fails as it would anyway.
const STOPPING_BYTES: usize = 64 << 20;
/// What a delta of a known shape takes beside its text.
const REPEAT_BYTES: usize = 32;

/// A handle on the queue. Whatever is large is made before the lock is taken, so the app's thread never waits for it.
#[derive(Debug, Clone, Default)]
pub struct Outbox(Arc<Mutex<Queue>>);

/// A JSON array of events.
pub struct Batch {
    pub json: String,
    /// Reading has paused, and may go on now.
    pub was_full: bool,
}

#[derive(Debug, Default)]
struct Queue {
    /// Each with the bytes that it counts for.
    entries: VecDeque<(Entry, usize)>,
    /// Events for windows. They overtake the entries, so that a frame does not have to skip the notifications behind it.
    for_windows: VecDeque<String>,
    /// How many entries have left, which turns a position in all time into an index.
    taken: usize,
    /// The position at which the latest whole change of the state ended.
    changed_until: usize,
    /// Catching up skips no further. So it leaves a `turn/completed` until the app has learnt that the turn has ended.
    quiet_until: usize,
    bytes: usize,
    /// What has come for the app to hear since it last had everything.
    heard_bytes: usize,
    /// What the app has taken since it last had its turn.
    bytes_in_a_row: usize,
    /// For each thread id whose latest entry is deltas, the position of that entry.
    joinable: HashMap<String, usize>,
    shapes: Shapes,
    interests: Interests,
    /// The asks that the app may still answer.
    open_asks: HashSet<String>,
    pacer: Pacer,
    delivered: Delivered,
}

impl Outbox {
    pub fn push(&self, event: &Event<'_>) {
        // Serialising these types into memory cannot fail.
        let json = serde_json::to_string(event).unwrap_or_default();
        let (bytes, mut queue) = (json.len(), self.0.lock());
        match event {
            Event::Ask { id, .. } => drop(queue.open_asks.insert((*id).into())),
            Event::Dismissed { id } => drop(queue.open_asks.remove(*id)),
            _ => {}
        }
        queue.note(Some(event.urgency()), bytes);
        let entry = match *event {
            Event::ToWindow { .. } => return queue.for_windows.push_back(json),
            Event::TurnBegan { thread, .. } => Entry::TurnBegan(json, thread),
            Event::TurnEnded { thread } => Entry::TurnEnded(json, thread),
            _ => Entry::Event(json),
        };
        queue.push(entry, bytes);
    }

    pub fn push_reply(&self, Reply { event, large }: Reply) {
        let (bytes, entry) = match large {
            Some(result) => (result.len(), Entry::LargeReply(event, result)),
            None => (event.len(), Entry::Event(event)),
        };
        let mut queue = self.0.lock();
        queue.note(Some(Urgency::Now), bytes);
        queue.push(entry, bytes);
    }

    /// For a call that was made on a window's behalf. The reply only lets JavaScript count the call as done, so it can wait
    /// for the next frame. It must not fall behind what the window itself is told, or the window would seem to flood us.
    pub fn push_reply_for_window(&self, reply: Reply) {
        let mut queue = self.0.lock();
        queue.note(Some(Urgency::Later), reply.event.len());
        queue.for_windows.push_back(reply.event);
    }

    pub fn push_notification(&self, audience: Audience, notification: &Notification<'_>) {
        let Notification { line, delta, route, .. } = notification;
        let delta = delta.as_ref().zip(route.thread_id.as_deref());
        if let Some((delta, thread_id)) = delta.filter(|_| line.len() < BATCH_BYTES) {
            return self.0.lock().push_delta(audience, thread_id, notification, delta);
        }
        let entry = Entry::Notification(audience, Logged::Line((*line).into()));
        let mut queue = self.0.lock();
        let urgency = queue.interests.include(audience).then_some(Urgency::Notification);
        queue.note(urgency, line.len());
        queue.push(entry, line.len());
    }

    /// True if that has made something worth waking the app for, so that `poll_wake` is due.
    pub fn set_interest(&self, thread: Key, interest: Interest) -> bool {
        let mut queue = self.0.lock();
        queue.interests.set(thread, interest);
        let has_news = interest != Interest::None && !queue.pacer.is_awake() && queue.has_heard();
        if has_news {
            queue.pacer.note(Urgency::Notification);
        }
        has_news
    }

    /// The log of the next turn that has begun in the latest batch.
    pub fn claim_turn_log(&self) -> Option<TurnLog> {
        self.0.lock().delivered.unclaimed_logs.pop_front()
    }

    /// The result of the next large reply in the latest batch.
    pub fn claim_result(&self) -> Option<Bytes> {
        self.0.lock().delivered.unclaimed_results.pop_front()
    }

    /// True once for an ask that is neither settled nor withdrawn.
    pub fn claim_ask(&self, id: &str) -> bool {
        self.0.lock().open_asks.remove(id)
    }

    pub fn is_full(&self) -> bool {
        self.0.lock().bytes >= PAUSE_BYTES
    }

    pub fn is_overflowing(&self) -> bool {
        self.0.lock().bytes >= STOPPING_BYTES
    }

    /// Called after each whole change of the state, and at the time of each `Wake::At`.
    pub fn poll_wake(&self, now: Instant) -> Option<Wake> {
        let mut queue = self.0.lock();
        queue.changed_until = queue.taken + queue.entries.len();
        if queue.pacer.is_idle() {
            queue.quiet_until = queue.changed_until;
        }
        queue.pacer.poll(now)
    }

    /// If it ends with `more`, the app comes back without being woken.
    pub fn take_batch(&self) -> Batch {
        self.take(Queue::take_batch)
    }

    /// Skips what the app was not woken for, so that a snapshot has it and a new listener does not.
    pub fn catch_up(&self) -> Batch {
        self.take(|queue| queue.skip_unheard(queue.quiet_until))
    }

    fn take(&self, write: impl FnOnce(&mut Queue) -> String) -> Batch {
        let mut queue = self.0.lock();
        let was_full = queue.bytes >= PAUSE_BYTES;
        let mut json = write(&mut queue);
        json.truncate(json.trim_end_matches(',').len());
        Batch { json: json + "]", was_full }
    }
}

impl Queue {
    fn push_delta(&mut self, audience: Audience, thread_id: &str, notification: &Notification<'_>, delta: &Delta<'_>) {
        let urgency = self.interests.include(audience).then_some(Urgency::Delta);
        let latest = self.joinable.get(thread_id).and_then(|position| position.checked_sub(self.taken));
        if let Some((Entry::Notification(_, Logged::Deltas(joined)), bytes)) =
            latest.and_then(|index| self.entries.get_mut(index))
            && *bytes < BATCH_BYTES
            && joined.join(audience, delta)
        {
            *bytes += delta.text.len();
            return self.note(urgency, delta.text.len());
        }
        let (shape, is_new) = self.shapes.of(audience, notification, delta);
        let bytes = if is_new { notification.line.len() } else { delta.text.len() + REPEAT_BYTES };
        self.note(urgency, bytes);
        self.joinable.insert(thread_id.to_owned(), self.taken + self.entries.len());
        let entry = Entry::Notification(audience, Logged::Deltas(JoinedDeltas::new(shape, delta)));
        self.entries.push_back((entry, bytes));
    }

    fn push(&mut self, entry: Entry, bytes: usize) {
        self.joinable.clear();
        self.entries.push_back((entry, bytes));
    }

    /// Counts what has come. `urgency` is `None` if nobody listens to it. A whole batch is worth waking the app for.
    fn note(&mut self, urgency: Option<Urgency>, bytes: usize) {
        self.bytes += bytes;
        self.heard_bytes += urgency.map_or(0, |_| bytes);
        if self.heard_bytes >= BATCH_BYTES || self.bytes >= UNHEARD_BYTES {
            self.pacer.note(Urgency::Now);
        } else if let Some(urgency) = urgency {
            self.pacer.note(urgency);
        }
    }

    fn is_heard(&self, entry: &Entry) -> bool {
        !matches!(entry, Entry::Notification(audience, _) if !self.interests.include(*audience))
    }

    fn has_heard(&self) -> bool {
        self.entries.iter().any(|(entry, _)| self.is_heard(entry))
    }

    fn pop_if(&mut self, is_meant: impl FnOnce(&Self, &Entry) -> bool) -> Option<Entry> {
        self.entries.front().filter(|(entry, _)| is_meant(self, entry))?;
        let (entry, bytes) = self.entries.pop_front()?;
        (self.taken, self.bytes) = (self.taken + 1, self.bytes - bytes);
        Some(entry)
    }

    fn pop_heard(&mut self) -> Option<Entry> {
        let Some(event) = self.for_windows.pop_front() else { return self.pop_if(Self::is_heard) };
        self.bytes -= event.len();
        Some(Entry::Event(event))
    }

    /// Returns the start of a batch.
    fn skip_unheard(&mut self, until: usize) -> String {
        while let Some(Entry::Notification(audience, notification)) =
            self.pop_if(|queue, entry| queue.taken < until && !queue.is_heard(entry))
        {
            self.delivered.skip(audience, notification);
        }
        let mut batch = String::from("[");
        self.delivered.write_skipped(&mut batch);
        batch
    }

    /// Notifications are skipped only at the start of a batch. Any event may make the app add a listener, so the batch ends
    /// at the next one that nobody listens to.
    fn take_batch(&mut self) -> String {
        self.delivered.unclaimed_logs.clear();
        self.delivered.unclaimed_results.clear();
        let first_heard = self.entries.iter().position(|(entry, _)| self.is_heard(entry));
        let unheard = first_heard.unwrap_or(if self.bytes < UNHEARD_BYTES { 0 } else { self.entries.len() });
        let mut batch = self.skip_unheard(self.taken + unheard);
        let bytes_before = self.bytes;
        while bytes_before - self.bytes < BATCH_BYTES
            && let Some(entry) = self.pop_heard()
        {
            self.delivered.write(&mut batch, entry);
        }
        self.bytes_in_a_row += bytes_before - self.bytes;
        if self.entries.is_empty() {
            self.joinable.clear();
        }
        if !self.for_windows.is_empty() || self.has_heard() || self.bytes >= UNHEARD_BYTES {
            let is_apps_turn = self.bytes_in_a_row >= BATCH_BYTES;
            batch += if is_apps_turn { r#"{"type":"more","now":false}"# } else { r#"{"type":"more","now":true}"# };
            self.bytes_in_a_row = if is_apps_turn { 0 } else { self.bytes_in_a_row };
        } else {
            (self.heard_bytes, self.bytes_in_a_row, self.quiet_until) = (0, 0, self.changed_until);
            self.pacer.all_taken();
        }
        batch
    }
}
