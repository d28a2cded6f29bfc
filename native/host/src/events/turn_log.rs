//! A turn's notifications as far as the app has got, for its iterators and for `snapshot()`.
//!
//! Both have to match what the app has seen, and the state runs ahead of that. So a log is written as batches are taken,
//! and only the app's thread ever locks it.

use std::collections::VecDeque;
use std::sync::Arc;

use parking_lot::Mutex;

use super::deltas::JoinedDeltas;
use crate::transcript::{Change, Items, Moment, Patch, Path, Seen};
use crate::wire::Message;

const MAX_BYTES: usize = 32 << 20;
/// As much as a batch of events.
const READ_BYTES: usize = 64 << 10;

#[derive(Debug, Clone, Default)]
pub struct TurnLog(Arc<Mutex<Log>>);

#[derive(Debug)]
pub enum Logged {
    Line(String),
    Deltas(JoinedDeltas),
}

#[derive(Debug, Default)]
struct Log {
    /// Each with its `seq`.
    entries: VecDeque<(u64, Logged)>,
    bytes: usize,
    /// The `seq` of the last entry that was dropped.
    dropped: u64,
    /// Entries are folded only when a snapshot is wanted, or as they are dropped.
    items: Items,
    folded: u64,
    snapshot_has: Seen,
}

impl TurnLog {
    pub(super) fn push(&self, seq: u64, entry: Logged) {
        let mut log = self.0.lock();
        while log.bytes > MAX_BYTES
            && let Some(&(oldest, _)) = log.entries.front()
        {
            log.fold_until(oldest);
            log.dropped = oldest;
            log.bytes -= log.entries.pop_front().map_or(0, |(_, entry)| entry.len());
        }
        log.bytes += entry.len();
        log.entries.push_back((seq, entry));
    }

    /// Some of the notifications after the `seq` `after`, up to `until`, as a JSON array of `[seq, message]`. `None` if
    /// the first of them has been dropped.
    pub fn read(&self, after: u64, until: u64) -> Option<String> {
        let log = self.0.lock();
        let mut json = String::from("[");
        for (seq, entry) in between(&log.entries, after, until) {
            if json.len() > READ_BYTES {
                break;
            }
            json += &format!("{}[{seq},", if json.len() > 1 { "," } else { "" });
            match entry {
                Logged::Line(line) => json += line,
                Logged::Deltas(deltas) => json.extend(deltas.pieces()),
            }
            json.push(']');
        }
        (after >= log.dropped).then(|| json + "]")
    }

    /// A patch from the last snapshot to one that ends with the `seq` `until`.
    pub fn snapshot_patch(&self, until: u64) -> String {
        let (mut log, mut patch) = (self.0.lock(), Patch::default());
        log.fold_until(until);
        let Log { items, snapshot_has: seen, .. } = &mut *log;
        items.write(&mut patch, &Path::default(), seen, seen.at != Moment::default());
        seen.at = Moment::now();
        patch.to_string()
    }

    /// The turn is over, so no snapshot will follow. Returns about how much memory the log still holds.
    pub fn finish(&self) -> usize {
        let mut log = self.0.lock();
        (log.items, log.snapshot_has) = Default::default();
        log.bytes
    }
}

impl Log {
    fn fold_until(&mut self, until: u64) {
        for (_, entry) in between(&self.entries, self.folded, until) {
            match entry {
                Logged::Deltas(deltas) => deltas.change().into_iter().for_each(|change| self.items.apply(change)),
                Logged::Line(line) => {
                    if let Ok(Message::Notification(notification)) = Message::parse(line.as_bytes()) {
                        Change::read(&notification).into_iter().for_each(|change| self.items.apply(change));
                    }
                }
            }
        }
        self.folded = self.folded.max(until);
    }
}

impl Logged {
    fn len(&self) -> usize {
        match self {
            Self::Line(line) => line.len(),
            Self::Deltas(deltas) => deltas.pieces().iter().map(|piece| piece.len()).sum(),
        }
    }
}

fn between(entries: &VecDeque<(u64, Logged)>, after: u64, until: u64) -> impl Iterator<Item = &(u64, Logged)> {
    entries.range(entries.partition_point(|(seq, _)| *seq <= after)..).take_while(move |(seq, _)| *seq <= until)
}
