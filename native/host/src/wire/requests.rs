//! Our requests, from queued to settled, and the lines to write.

use std::collections::{BTreeMap, HashMap};

use serde_json::Value;

/// Codex drops a larger burst without an answer.
const WINDOW: usize = 64;
/// The share of the window that requests without a near deadline may fill.
const LONG_WINDOW: usize = 48;
const MAX_QUEUED: usize = 65_536;
/// For queued lines, and again for lines that a server has not read.
const MAX_BYTES: usize = 256 << 20;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Lane {
    /// Never queued: an interrupt has to get through.
    Urgent,
    Normal,
    Long,
}

#[derive(Debug)]
struct Queued<T> {
    line: String,
    waiter: T,
}

/// Settling removes the entry, so it happens once.
#[derive(Debug)]
pub struct Requests<T> {
    last_id: u64,
    normal: BTreeMap<u64, Queued<T>>,
    long: BTreeMap<u64, Queued<T>>,
    queued_bytes: usize,
    in_flight: HashMap<u64, (Lane, T)>,
    unwritten: String,
}

impl<T> Default for Requests<T> {
    fn default() -> Self {
        Self {
            last_id: 0,
            normal: BTreeMap::new(),
            long: BTreeMap::new(),
            queued_bytes: 0,
            in_flight: HashMap::new(),
            unwritten: String::new(),
        }
    }
}

impl<T> Requests<T> {
    /// `None` if the queue is full.
    pub fn send(&mut self, lane: Lane, method: &str, params: &Value, waiter: T) -> Option<u64> {
        self.last_id += 1;
        let (id, method) = (self.last_id, Value::from(method));
        let line = match params {
            Value::Null => format!(r#"{{"id":{id},"method":{method}}}"#),
            _ => format!(r#"{{"id":{id},"method":{method},"params":{params}}}"#),
        };
        if lane == Lane::Urgent {
            self.write(&line);
            self.in_flight.insert(id, (lane, waiter));
            return Some(id);
        }
        if self.normal.len() + self.long.len() >= MAX_QUEUED || self.queued_bytes + line.len() > MAX_BYTES {
            return None;
        }
        self.queued_bytes += line.len();
        if lane == Lane::Long { &mut self.long } else { &mut self.normal }.insert(id, Queued { line, waiter });
        self.fill_window();
        Some(id)
    }

    /// A reply or a notification of ours. It waits behind no queued request.
    pub fn write(&mut self, line: &str) {
        self.unwritten.extend([line, "\n"]);
    }

    pub fn settle(&mut self, id: u64) -> Option<T> {
        let (_, waiter) = self.in_flight.remove(&id)?;
        self.fill_window();
        Some(waiter)
    }

    /// Takes a request back, if it has not been sent.
    pub fn recall(&mut self, id: u64) -> Option<T> {
        let queued = self.normal.remove(&id).or_else(|| self.long.remove(&id))?;
        self.queued_bytes -= queued.line.len();
        Some(queued.waiter)
    }

    pub fn is_waiting(&self) -> bool {
        !self.in_flight.is_empty()
    }

    pub fn take_unwritten(&mut self) -> String {
        std::mem::take(&mut self.unwritten)
    }

    /// The server has stopped reading.
    pub fn is_clogged(&self) -> bool {
        self.unwritten.len() > MAX_BYTES
    }

    fn fill_window(&mut self) {
        while self.in_flight.len() < WINDOW {
            let long_in_flight = || self.in_flight.values().filter(|(lane, _)| *lane == Lane::Long).count();
            let next_long = self.long.keys().next().filter(|_| long_in_flight() < LONG_WINDOW);
            let long_is_next = next_long.is_some_and(|long| self.normal.keys().next().is_none_or(|other| long < other));
            let (lane, queue) =
                if long_is_next { (Lane::Long, &mut self.long) } else { (Lane::Normal, &mut self.normal) };
            let Some((id, Queued { line, waiter })) = queue.pop_first() else { return };
            self.queued_bytes -= line.len();
            self.write(&line);
            self.in_flight.insert(id, (lane, waiter));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn send_many(requests: &mut Requests<()>, lane: Lane, count: usize) -> usize {
        for _ in 0..count {
            requests.send(lane, "m", &Value::Null, ()).unwrap();
        }
        requests.take_unwritten().lines().count()
    }

    #[test]
    fn the_window_opens_one_at_a_time_and_urgent_requests_pass_it() {
        let mut requests = Requests::default();
        assert_eq!(send_many(&mut requests, Lane::Normal, 100), 64);
        assert!(requests.recall(65).is_some() && requests.recall(1).is_none());
        assert!(requests.settle(1).is_some() && requests.settle(1).is_none());
        assert_eq!(requests.take_unwritten(), "{\"id\":66,\"method\":\"m\"}\n");
        assert_eq!(send_many(&mut requests, Lane::Urgent, 1), 1);
    }

    #[test]
    fn long_requests_leave_room_for_others() {
        let mut requests = Requests::default();
        assert_eq!(send_many(&mut requests, Lane::Long, 100), 48);
        assert_eq!(send_many(&mut requests, Lane::Normal, 100), 16);
    }

    #[test]
    fn a_full_queue_refuses() {
        let mut requests = Requests::default();
        send_many(&mut requests, Lane::Normal, WINDOW + MAX_QUEUED);
        assert_eq!(requests.send(Lane::Normal, "m", &Value::Null, ()), None);
    }
}
