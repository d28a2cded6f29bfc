//! What has left the outbox, and so what the app knows. It writes each entry into a batch as that leaves.

use std::collections::{BTreeMap, VecDeque};
use std::fmt::Write;
use std::sync::Arc;

use bytes::Bytes;

use super::deltas::{JoinedDeltas, Shape};
use super::outbox::BATCH_BYTES;
use super::turn_log::Logged;
use super::{Audience, TurnLog};
use crate::base::Key;

#[derive(Debug)]
pub enum Entry {
    /// An event, as JSON.
    Event(String),
    /// The same, with the key of its thread.
    TurnBegan(String, Key),
    TurnEnded(String, Key),
    /// The same, with the result that the app is to claim.
    LargeReply(String, Bytes),
    Notification(Audience, Logged),
}

#[derive(Debug, Default)]
pub struct Delivered {
    /// How many notifications have left, heard or not.
    seq: u64,
    /// The app's table of shapes.
    shapes: Vec<Option<Arc<Shape>>>,
    /// Of each thread's active turn.
    logs: BTreeMap<Key, TurnLog>,
    /// Of the turns that began in the latest batch.
    pub unclaimed_logs: VecDeque<TurnLog>,
    /// Of the large replies in the latest batch.
    pub unclaimed_results: VecDeque<Bytes>,
    /// For each thread, the `seq` of the last notification that was skipped, and of its turn's last.
    skipped: BTreeMap<Key, (u64, u64)>,
}

// Writing to a string cannot fail.
impl Delivered {
    /// Each event that is written is followed by a comma.
    pub fn write(&mut self, batch: &mut String, entry: Entry) {
        match entry {
            // A huge event stays where it is, and the batch goes in front of it.
            Entry::Event(event) if event.len() > BATCH_BYTES => {
                let earlier = std::mem::replace(batch, event);
                batch.insert_str(0, &earlier);
            }
            Entry::Event(event) => *batch += &event,
            Entry::TurnBegan(event, thread) => {
                *batch += &event;
                let log = TurnLog::default();
                self.logs.insert(thread, log.clone());
                self.unclaimed_logs.push_back(log);
            }
            Entry::TurnEnded(event, thread) => {
                *batch += &event;
                self.logs.remove(&thread);
            }
            Entry::LargeReply(event, result) => {
                *batch += &event;
                self.unclaimed_results.push_back(result);
            }
            Entry::Notification(audience, notification) => {
                self.seq += 1;
                match &notification {
                    Logged::Line(line) => self.write_whole(batch, audience, None, &[line]),
                    Logged::Deltas(deltas) => self.write_deltas(batch, audience, deltas),
                }
                self.log(audience, notification);
            }
        }
        batch.push(',');
    }

    /// For a notification that nobody listens to. An iterator or a snapshot can still find it in its turn's log.
    pub fn skip(&mut self, audience: Audience, notification: Logged) {
        self.seq += 1;
        let (seq, turn_seq) = self.skipped.entry(audience.thread).or_default();
        (*seq, *turn_seq) = (self.seq, if audience.in_turn { self.seq } else { *turn_seq });
        self.log(audience, notification);
    }

    pub fn write_skipped(&mut self, batch: &mut String) {
        for (thread, (seq, turn_seq)) in std::mem::take(&mut self.skipped) {
            let _ = write!(batch, r#"{{"type":"skipped","thread":{thread},"seq":{seq},"turnSeq":{turn_seq}}},"#);
        }
    }

    /// A delta of a shape that the app has is a repeat: three elements of the batch, its slot, time and text. Its `seq` is
    /// one more than the highest so far.
    fn write_deltas(&mut self, batch: &mut String, audience: Audience, deltas: &JoinedDeltas) {
        let Some(slot) = deltas.shape.slot else { return self.write_whole(batch, audience, None, &deltas.pieces()) };
        if self.shapes.len() <= slot {
            self.shapes.resize(slot + 1, None);
        }
        if self.shapes[slot].as_ref().is_some_and(|known| Arc::ptr_eq(known, &deltas.shape)) {
            let time = if deltas.time().is_empty() { "null" } else { deltas.time() };
            batch.extend([itoa::Buffer::new().format(slot), ",", time, ",\"", deltas.text(), "\""]);
        } else {
            self.shapes[slot] = Some(deltas.shape.clone());
            self.write_whole(batch, audience, Some(slot), &deltas.pieces());
        }
    }

    fn write_whole(&self, batch: &mut String, audience: Audience, slot: Option<usize>, pieces: &[&str]) {
        let (Audience { thread, in_turn }, seq) = (audience, self.seq);
        // With room for the end of the batch, so that a huge message is not moved again.
        batch.reserve(pieces.iter().map(|piece| piece.len()).sum::<usize>() + 256);
        let _ = write!(batch, r#"{{"type":"notification","thread":{thread},"inTurn":{in_turn},"seq":{seq},"#);
        if let Some(slot) = slot {
            let _ = write!(batch, r#""slot":{slot},"#);
        }
        *batch += r#""message":"#;
        batch.extend(pieces.iter().copied());
        batch.push('}');
    }

    fn log(&self, audience: Audience, notification: Logged) {
        if let Some(log) = self.logs.get(&audience.thread).filter(|_| audience.in_turn) {
            log.push(self.seq, notification);
        }
    }
}
