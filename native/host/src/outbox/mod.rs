//! Events on their way to the app, in order, as JSON that V8 parses in batches.

mod bell;
mod reply;

use std::collections::{HashMap, VecDeque};
use std::fmt::Write;
use std::sync::Arc;

use self::bell::{Bell, Urgency};
pub use self::reply::Reply;
use crate::event::{Event, Key};
use crate::wire::{JoinedDeltas, Notification, Shape};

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
    Deltas {
        audience: Audience,
        joined: JoinedDeltas,
        /// The app has their shape from its turn's last delta, so only text and time go out.
        is_repeat: bool,
    },
}

#[derive(Debug, Default)]
pub struct Outbox {
    entries: VecDeque<Entry>,
    /// How many entries have left, which turns a position in all time into an index.
    taken: usize,
    bytes: usize,
    /// For each thread id whose latest entry is deltas, the position of that entry.
    joinable: HashMap<String, usize>,
    /// For each active turn, the shape of its last delta.
    shapes: HashMap<Key, Arc<Shape>>,
    pub bell: Bell,
}

impl Outbox {
    pub fn push(&mut self, event: &Event<'_>) {
        if let Event::TurnEnded { thread } | Event::TurnBegan { thread, .. } = event {
            self.shapes.remove(thread);
        }
        let urgency = if matches!(event, Event::TurnUsage { .. }) { Urgency::Notification } else { Urgency::Now };
        // Serialising these types into memory cannot fail.
        self.push_ready(serde_json::to_string(event).unwrap_or_default(), urgency);
    }

    pub fn push_reply(&mut self, reply: Reply) {
        self.push_ready(reply.into_event(), Urgency::Now);
    }

    pub fn push_notification(&mut self, audience: Audience, notification: &Notification<'_>) {
        let (Some(delta), Some(thread_id)) = (&notification.delta, notification.route.thread_id.as_deref()) else {
            let mut event = String::with_capacity(notification.line.len() + 100);
            write_notification(&mut event, audience, false, &[notification.line]);
            return self.push_ready(event, Urgency::Notification);
        };
        self.note(Urgency::Delta, notification.line.len());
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

    fn push_ready(&mut self, event: String, urgency: Urgency) {
        self.note(urgency, event.len());
        self.joinable.clear();
        self.bytes += event.len();
        self.entries.push_back(Entry::Ready(event));
    }

    /// A whole batch is worth waking the app for.
    fn note(&mut self, urgency: Urgency, more_bytes: usize) {
        self.bell.note(if self.bytes + more_bytes < BATCH_BYTES { urgency } else { Urgency::Now });
    }

    pub fn is_full(&self) -> bool {
        self.bytes >= PAUSE_BYTES
    }

    pub fn is_overflowing(&self) -> bool {
        self.bytes >= STOPPING_BYTES
    }

    /// A JSON array of events. If it ends with `more`, the app comes back without being rung.
    pub fn take_batch(&mut self) -> String {
        let mut batch = String::from("[");
        while batch.len() < BATCH_BYTES
            && let Some(entry) = self.entries.pop_front()
        {
            self.taken += 1;
            match entry {
                // A huge event stays where it is, and the batch goes in front of it.
                Entry::Ready(event) if event.len() > BATCH_BYTES => {
                    self.bytes -= event.len();
                    let earlier = std::mem::replace(&mut batch, event);
                    batch.insert_str(0, &earlier);
                }
                Entry::Ready(event) => {
                    self.bytes -= event.len();
                    batch += &event;
                }
                Entry::Deltas { audience, joined, is_repeat } => {
                    self.bytes -= joined.len();
                    if is_repeat {
                        write_repeat(&mut batch, audience.thread, &joined);
                    } else {
                        write_notification(&mut batch, audience, true, &joined.pieces());
                    }
                }
            }
            batch.push(',');
        }
        if self.entries.is_empty() {
            self.joinable.clear();
            self.bell.all_taken();
            batch.truncate(batch.trim_end_matches(',').len());
        } else {
            batch += r#"{"type":"more"}"#;
        }
        batch + "]"
    }
}

fn write_notification(out: &mut String, Audience { thread, in_turn }: Audience, is_delta: bool, pieces: &[&str]) {
    let bytes: usize = pieces.iter().map(|piece| piece.len()).sum();
    let _ = write!(out, r#"{{"type":"notification","thread":{thread},"inTurn":{in_turn},"bytes":{bytes},"#);
    *out += if is_delta { r#""isDelta":true,"message":"# } else { r#""message":"# };
    out.extend(pieces.iter().copied());
    out.push('}');
}

fn write_repeat(out: &mut String, thread: Key, joined: &JoinedDeltas) {
    let (bytes, text) = (joined.len(), &joined.text);
    let time = if joined.time.is_empty() { "null" } else { &joined.time };
    let _ = write!(out, r#"{{"type":"repeat","thread":{thread},"bytes":{bytes},"text":"{text}","time":{time}}}"#);
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::{Value, json};

    use super::*;
    use crate::wire::Message;

    fn push(outbox: &mut Outbox, message: &Value) {
        let line = message.to_string();
        let Ok(Message::Notification(notification)) = Message::parse(line.as_bytes()) else { panic!("{line}") };
        outbox.push_notification(Audience::default(), &notification);
    }

    fn take(outbox: &mut Outbox) -> Vec<Value> {
        let events: Vec<Value> = serde_json::from_str(&outbox.take_batch()).unwrap();
        events.into_iter().filter_map(|event| event.get("message").cloned()).collect()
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
            let (mut outbox, mut sent, mut received) = (Outbox::default(), Vec::new(), Vec::new());
            for (action, thread, item, text, time) in steps {
                let message = match action {
                    0 => { received.extend(take(&mut outbox)); continue }
                    1 => json!({ "method": "other", "params": { "threadId": thread.to_string() } }),
                    _ => delta(thread, item, &text, time),
                };
                push(&mut outbox, &message);
                sent.push(message);
            }
            received.extend(take(&mut outbox));
            prop_assert_eq!(outbox.bytes, 0);
            for thread in ["0", "1", "2"] {
                prop_assert_eq!(spelled_out(&received, thread), spelled_out(&sent, thread));
            }
        }
    }

    #[test]
    fn deltas_join_across_other_threads() {
        let mut outbox = Outbox::default();
        for message in [delta(1, 0, "a", 1), delta(2, 0, "x", 2), delta(1, 0, "\"b", 30)] {
            push(&mut outbox, &message);
        }
        assert_eq!(take(&mut outbox), [delta(1, 0, "a\"b", 1), delta(2, 0, "x", 2)]);
    }

    #[test]
    fn a_turns_delta_of_the_last_shape_goes_out_as_text_and_time() {
        let mut outbox = Outbox::default();
        let mut sent = |item, in_turn, ends_turn| {
            let line = delta(1, item, "a\"", 5).to_string();
            let Ok(Message::Notification(notification)) = Message::parse(line.as_bytes()) else { panic!("{line}") };
            outbox.push_notification(Audience { thread: 1, in_turn }, &notification);
            if ends_turn {
                outbox.push(&Event::TurnEnded { thread: 1 });
            }
            let event = serde_json::from_str::<Value>(&outbox.take_batch()).unwrap()[0].take();
            (event["type"] == "repeat").then(|| json!([event["text"], event["time"]]))
        };
        assert_eq!([sent(0, true, false), sent(0, false, false), sent(1, true, false)], [None, None, None]);
        assert_eq!(sent(1, true, true), Some(json!(["a\"", 5])));
        assert_eq!(sent(1, true, false), None);
    }

    #[test]
    fn events_and_whole_batches_are_not_held_back() {
        let (mut outbox, now) = (Outbox::default(), std::time::Instant::now());
        let mut rings_after = |change: &dyn Fn(&mut Outbox)| {
            change(&mut outbox);
            let rings = outbox.bell.should_ring(now);
            take(&mut outbox);
            rings
        };
        assert!(rings_after(&|outbox| push(outbox, &delta(1, 0, "first", 0))));
        assert!(!rings_after(&|outbox| push(outbox, &delta(1, 0, "second", 0))));
        assert!(rings_after(&|outbox| push(outbox, &delta(1, 0, &"x".repeat(BATCH_BYTES), 0))));
        assert!(rings_after(&|outbox| outbox.push(&Event::TurnEnded { thread: 1 })));
    }
}
