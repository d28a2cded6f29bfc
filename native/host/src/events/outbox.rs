//! Events on their way to the app, in order, as JSON that V8 parses in batches.

use std::collections::{HashMap, HashSet, VecDeque};
use std::fmt::Write;
use std::sync::Arc;

use parking_lot::Mutex;
use tokio::time::Instant;

use super::pacer::{Pacer, Urgency};
use super::turn_log::Logged;
use super::{Event, Reply, TurnLog};
use crate::base::Key;
use crate::wire::{Delta, JoinedDeltas, Notification, Shape};

/// Small enough to parse and deliver within a frame.
const BATCH_BYTES: usize = 64 << 10;
/// Reading pauses here, until the app has taken some.
const PAUSE_BYTES: usize = 2 << 20;
/// A stop drains the pipe even if the app is stuck, and keeps this much. What is pending then fails as it would anyway.
const STOPPING_BYTES: usize = 64 << 20;

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Audience {
    pub thread: Key,
    /// The notification is one of the active turn's own.
    pub in_turn: bool,
}

#[derive(Debug)]
enum Entry {
    Ready(String),
    /// The event of a turn's beginning, with the key of its thread.
    TurnBegan(String, Key),
    TurnEnded(String, Key),
    Notification {
        audience: Audience,
        line: String,
        is_delta: bool,
    },
    Deltas {
        audience: Audience,
        joined: JoinedDeltas,
        /// The app has their shape from its turn's last delta, so only text and time go out.
        is_repeat: bool,
    },
}

/// A handle on the queue. Whatever is large is made before the lock is taken, so the app's thread never waits for it.
#[derive(Debug, Clone, Default)]
pub struct Outbox(Arc<Mutex<Queue>>);

#[derive(Debug, Default)]
struct Queue {
    entries: VecDeque<Entry>,
    /// How many entries have left, which turns a position in all time into an index.
    taken: usize,
    bytes: usize,
    /// For each thread id whose latest entry is deltas, the position of that entry.
    joinable: HashMap<String, usize>,
    /// For each active turn, the shape of its last delta.
    shapes: HashMap<Key, Arc<Shape>>,
    /// The asks that the app may still answer.
    open_asks: HashSet<String>,
    pacer: Pacer,
    /// How many notifications have left.
    seq: u64,
    /// Of each thread's active turn, as of the events that have left.
    logs: HashMap<Key, TurnLog>,
    /// Of the turns that began in the latest batch.
    unclaimed_logs: VecDeque<TurnLog>,
}

impl Outbox {
    pub fn push(&self, event: &Event<'_>) {
        // Serialising these types into memory cannot fail.
        let json = serde_json::to_string(event).unwrap_or_default();
        let mut queue = self.0.lock();
        match event {
            Event::TurnEnded { thread } | Event::TurnBegan { thread, .. } => drop(queue.shapes.remove(thread)),
            Event::Ask { id, .. } => drop(queue.open_asks.insert((*id).into())),
            Event::Dismissed { id } => drop(queue.open_asks.remove(*id)),
            _ => {}
        }
        match *event {
            Event::TurnBegan { thread, .. } => queue.push(Entry::TurnBegan(json, thread), Urgency::Now),
            Event::TurnEnded { thread } => queue.push(Entry::TurnEnded(json, thread), Urgency::Now),
            Event::TurnUsage { .. } | Event::SubAgentUsage { .. } => {
                queue.push(Entry::Ready(json), Urgency::Notification)
            }
            _ => queue.push(Entry::Ready(json), Urgency::Now),
        }
    }

    pub fn push_reply(&self, reply: Reply) {
        self.0.lock().push(Entry::Ready(reply.into_event()), Urgency::Now);
    }

    pub fn push_notification(&self, audience: Audience, notification: &Notification<'_>) {
        let Notification { line, delta, route, .. } = notification;
        let delta = delta.as_ref().zip(route.thread_id.as_deref());
        if let Some((delta, thread_id)) = delta.filter(|_| line.len() < BATCH_BYTES) {
            return self.0.lock().push_delta(audience, thread_id, delta, line.len());
        }
        let entry = Entry::Notification { audience, line: (*line).into(), is_delta: delta.is_some() };
        let mut queue = self.0.lock();
        if delta.is_some() {
            queue.shapes.remove(&audience.thread);
        }
        queue.push(entry, Urgency::Notification);
    }

    /// The log of the next turn that has begun in the latest batch.
    pub fn claim_turn_log(&self) -> Option<TurnLog> {
        self.0.lock().unclaimed_logs.pop_front()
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

    /// When what is being held back must go out.
    pub fn due(&self) -> Option<Instant> {
        self.0.lock().pacer.due()
    }

    /// True once for each time that the app has to be woken.
    pub fn should_wake(&self, now: Instant) -> bool {
        self.0.lock().pacer.should_wake(now)
    }

    /// A JSON array of events, and whether the queue was full. If the array ends with `more`, the app comes back
    /// without being woken.
    pub fn take_batch(&self) -> (String, bool) {
        let mut queue = self.0.lock();
        let was_full = queue.bytes >= PAUSE_BYTES;
        (queue.take_batch(), was_full)
    }
}

impl Queue {
    fn push_delta(&mut self, audience: Audience, thread_id: &str, delta: &Delta<'_>, bytes: usize) {
        self.note(Urgency::Delta, bytes);
        let latest = self.joinable.get(thread_id).and_then(|position| position.checked_sub(self.taken));
        if let Some(Entry::Deltas { audience: earlier, joined, .. }) =
            latest.and_then(|index| self.entries.get_mut(index))
            && *earlier == audience
            && joined.len() < BATCH_BYTES
            && joined.join(delta)
        {
            self.bytes += delta.text.len();
            return;
        }
        let known = self.shapes.get(&audience.thread).filter(|shape| audience.in_turn && shape.fits(delta)).cloned();
        let (is_repeat, shape) = (known.is_some(), known.unwrap_or_else(|| Arc::new(Shape::of(delta))));
        if audience.in_turn {
            self.shapes.insert(audience.thread, shape.clone());
        }
        let joined = JoinedDeltas::new(shape, delta);
        self.bytes += joined.len();
        self.joinable.insert(thread_id.to_owned(), self.taken + self.entries.len());
        self.entries.push_back(Entry::Deltas { audience, joined, is_repeat });
    }

    fn push(&mut self, entry: Entry, urgency: Urgency) {
        self.note(urgency, entry.len());
        self.joinable.clear();
        self.bytes += entry.len();
        self.entries.push_back(entry);
    }

    /// A whole batch is worth waking the app for.
    fn note(&mut self, urgency: Urgency, more_bytes: usize) {
        self.pacer.note(if self.bytes + more_bytes < BATCH_BYTES { urgency } else { Urgency::Now });
    }

    fn take_batch(&mut self) -> String {
        let mut batch = String::from("[");
        self.unclaimed_logs.clear();
        while batch.len() < BATCH_BYTES
            && let Some(entry) = self.entries.pop_front()
        {
            (self.taken, self.bytes) = (self.taken + 1, self.bytes - entry.len());
            match entry {
                // A huge event stays where it is, and the batch goes in front of it.
                Entry::Ready(event) if event.len() > BATCH_BYTES => {
                    let earlier = std::mem::replace(&mut batch, event);
                    batch.insert_str(0, &earlier);
                }
                Entry::Ready(event) => batch += &event,
                Entry::TurnBegan(event, thread) => {
                    batch += &event;
                    let log = TurnLog::default();
                    self.logs.insert(thread, log.clone());
                    self.unclaimed_logs.push_back(log);
                }
                Entry::TurnEnded(event, thread) => {
                    batch += &event;
                    self.logs.remove(&thread);
                }
                Entry::Notification { audience, line, is_delta } => {
                    write_notification(&mut batch, audience, self.seq + 1, is_delta, &[&line]);
                    self.log(audience, Logged::Line(line));
                }
                Entry::Deltas { audience, joined, is_repeat } => {
                    if is_repeat {
                        write_repeat(&mut batch, audience.thread, self.seq + 1, &joined);
                    } else {
                        write_notification(&mut batch, audience, self.seq + 1, true, &joined.pieces());
                    }
                    self.log(audience, Logged::Deltas(joined));
                }
            }
            batch.push(',');
        }
        if self.entries.is_empty() {
            self.joinable.clear();
            self.pacer.all_taken();
            batch.truncate(batch.trim_end_matches(',').len());
        } else {
            batch += r#"{"type":"more"}"#;
        }
        batch + "]"
    }

    fn log(&mut self, audience: Audience, notification: Logged) {
        self.seq += 1;
        if let Some(log) = self.logs.get(&audience.thread).filter(|_| audience.in_turn) {
            log.push(self.seq, notification);
        }
    }
}

impl Entry {
    fn len(&self) -> usize {
        match self {
            Self::Ready(text) | Self::TurnBegan(text, _) | Self::TurnEnded(text, _) => text.len(),
            Self::Notification { line, .. } => line.len(),
            Self::Deltas { joined, .. } => joined.len(),
        }
    }
}

fn write_notification(out: &mut String, audience: Audience, seq: u64, is_delta: bool, pieces: &[&str]) {
    let Audience { thread, in_turn } = audience;
    // With room for the end of the batch, so that a huge message is not moved again.
    out.reserve(pieces.iter().map(|piece| piece.len()).sum::<usize>() + 256);
    let _ = write!(out, r#"{{"type":"notification","thread":{thread},"inTurn":{in_turn},"seq":{seq},"#);
    *out += if is_delta { r#""isDelta":true,"message":"# } else { r#""message":"# };
    out.extend(pieces.iter().copied());
    out.push('}');
}

fn write_repeat(out: &mut String, thread: Key, seq: u64, joined: &JoinedDeltas) {
    let (text, time) = (&joined.text, if joined.time.is_empty() { "null" } else { &joined.time });
    let _ = write!(out, r#"{{"type":"repeat","thread":{thread},"seq":{seq},"text":"{text}","time":{time}}}"#);
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde::Deserialize;
    use serde_json::{Value, json};

    use super::*;
    use crate::events::WrittenEvent;
    use crate::wire::Message;

    fn push(outbox: &Outbox, message: &Value) {
        let line = message.to_string();
        let Ok(Message::Notification(notification)) = Message::parse(line.as_bytes()) else { panic!("{line}") };
        outbox.push_notification(Audience::default(), &notification);
    }

    fn take(outbox: &Outbox) -> Vec<Value> {
        let message = |event| match WrittenEvent::deserialize(event) {
            Ok(WrittenEvent::Notification { message, .. }) => Some(message),
            _ => None,
        };
        serde_json::from_str::<Vec<Value>>(&outbox.take_batch().0).unwrap().into_iter().filter_map(message).collect()
    }

    fn delta(thread: u8, item: u8, text: &str, time: u32) -> Value {
        let params = json!({ "threadId": thread.to_string(), "itemId": item, "delta": text, "later": [item] });
        json!({ "method": "item/agentMessage/delta", "params": params, "emittedAtMs": time })
    }

    /// One entry per character, with everything but the time: what joining has to preserve.
    fn spelled_out(messages: &[Value], thread: &str) -> Vec<Value> {
        let own = messages.iter().filter(|message| message["params"]["threadId"] == thread);
        own.flat_map(|message| {
            let text = message["params"]["delta"].as_str().unwrap_or("-");
            text.chars().map(|letter| json!([message["method"], message["params"]["later"], letter]))
        })
        .collect()
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn joining_keeps_every_threads_text_and_order(
            steps in prop::collection::vec((0..10u8, 0..3u8, 0..2u8, any::<String>(), any::<u32>()), 0..60),
        ) {
            let (outbox, mut sent, mut received) = (Outbox::default(), Vec::new(), Vec::new());
            for (action, thread, item, text, time) in steps {
                let message = match action {
                    0 => { received.extend(take(&outbox)); continue }
                    1 => json!({ "method": "other", "params": { "threadId": thread.to_string() } }),
                    _ => delta(thread, item, &text, time),
                };
                push(&outbox, &message);
                sent.push(message);
            }
            received.extend(take(&outbox));
            prop_assert_eq!(outbox.0.lock().bytes, 0);
            for thread in ["0", "1", "2"] {
                prop_assert_eq!(spelled_out(&received, thread), spelled_out(&sent, thread));
            }
        }
    }

    #[test]
    fn deltas_join_across_other_threads() {
        let outbox = Outbox::default();
        for message in [delta(1, 0, "a", 1), delta(2, 0, "x", 2), delta(1, 0, "\"b", 30)] {
            push(&outbox, &message);
        }
        assert_eq!(take(&outbox), [delta(1, 0, "a\"b", 1), delta(2, 0, "x", 2)]);
    }

    #[test]
    fn a_turns_delta_of_the_last_shape_goes_out_as_text_and_time() {
        let outbox = Outbox::default();
        let sent = |item, in_turn, ends_turn| {
            let line = delta(1, item, "a\"", 5).to_string();
            let Ok(Message::Notification(notification)) = Message::parse(line.as_bytes()) else { panic!("{line}") };
            outbox.push_notification(Audience { thread: 1, in_turn }, &notification);
            if ends_turn {
                outbox.push(&Event::TurnEnded { thread: 1 });
            }
            let event = serde_json::from_str::<Value>(&outbox.take_batch().0).unwrap()[0].take();
            match WrittenEvent::deserialize(event).unwrap() {
                WrittenEvent::Repeat { text, time, .. } => Some(json!([text, time])),
                _ => None,
            }
        };
        assert_eq!([sent(0, true, false), sent(0, false, false), sent(1, true, false)], [None, None, None]);
        assert_eq!(sent(1, true, true), Some(json!(["a\"", 5])));
        assert_eq!(sent(1, true, false), None);
    }

    #[test]
    fn events_and_whole_batches_are_not_held_back() {
        let (outbox, now) = (Outbox::default(), Instant::now());
        let wakes_after = |change: &dyn Fn(&Outbox)| {
            change(&outbox);
            let wakes = outbox.should_wake(now);
            take(&outbox);
            wakes
        };
        assert!(wakes_after(&|outbox| push(outbox, &delta(1, 0, "first", 0))));
        assert!(!wakes_after(&|outbox| push(outbox, &delta(1, 0, "second", 0))));
        assert!(wakes_after(&|outbox| push(outbox, &delta(1, 0, &"x".repeat(BATCH_BYTES), 0))));
        assert!(wakes_after(&|outbox| outbox.push(&Event::TurnEnded { thread: 1 })));
    }
}
