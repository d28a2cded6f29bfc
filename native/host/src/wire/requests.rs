//! Our requests, from queued to settled, and the lines to write.

use std::collections::{BTreeMap, HashMap};

use serde_json::Value;

/// Codex refuses more than about 128 at once, and in a larger burst it drops even the refusals.
const WINDOW: usize = 64;
/// The share of the window that requests without a near deadline may fill.
const LONG_WINDOW: usize = 48;
/// Room beside the window.
const URGENT_WINDOW: usize = 32;
const MAX_QUEUED: usize = 65_536;
const MAX_OVERDUE: usize = 1024;
/// For queued lines, and again for lines that a server has not read.
const MAX_BYTES: usize = 256 << 20;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Lane {
    /// The handshake and the probe, which show whether the server is alive. There is only one at a time.
    Probe,
    /// What takes rights away. It never waits for the app's requests, and is never refused for their number.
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
    /// By `Lane`, then by id.
    queues: [BTreeMap<u64, Queued<T>>; 4],
    queued_bytes: usize,
    in_flight: HashMap<u64, (Lane, T)>,
    /// By `Lane`.
    in_flight_counts: [usize; 4],
    /// They have left the window, but a late reply is still acted on.
    overdue: BTreeMap<u64, T>,
    unwritten: String,
}

impl<T> Default for Requests<T> {
    fn default() -> Self {
        Self {
            last_id: 0,
            queues: Default::default(),
            queued_bytes: 0,
            in_flight: HashMap::new(),
            in_flight_counts: [0; 4],
            overdue: BTreeMap::new(),
            unwritten: String::new(),
        }
    }
}

impl<T> Requests<T> {
    /// `params` is JSON. `None` if the queue is full.
    pub fn send(&mut self, lane: Lane, method: &str, params: &str, waiter: T) -> Option<u64> {
        self.last_id += 1;
        let (id, method) = (self.last_id, Value::from(method));
        let line = match params {
            "null" => format!(r#"{{"id":{id},"method":{method}}}"#),
            _ => format!(r#"{{"id":{id},"method":{method},"params":{params}}}"#),
        };
        let is_full = self.queues.iter().map(BTreeMap::len).sum::<usize>() >= MAX_QUEUED
            || self.queued_bytes + line.len() > MAX_BYTES;
        if is_full && matches!(lane, Lane::Normal | Lane::Long) {
            return None;
        }
        self.queued_bytes += line.len();
        self.queues[lane as usize].insert(id, Queued { line, waiter });
        self.fill_windows();
        Some(id)
    }

    /// A reply or a notification of ours. It waits behind no queued request.
    pub fn write(&mut self, line: &str) {
        self.unwritten.extend([line, "\n"]);
    }

    pub fn settle(&mut self, id: u64) -> Option<T> {
        let Some((lane, waiter)) = self.in_flight.remove(&id) else { return self.overdue.remove(&id) };
        self.in_flight_counts[lane as usize] -= 1;
        self.fill_windows();
        Some(waiter)
    }

    /// Takes a request back. False if it has been sent.
    pub fn recall(&mut self, id: u64) -> bool {
        let queued = self.queues.iter_mut().find_map(|queue| queue.remove(&id));
        queued.inspect(|queued| self.queued_bytes -= queued.line.len()).is_some()
    }

    /// Nobody waits for this request any more.
    pub fn give_up(&mut self, id: u64) {
        if !self.recall(id)
            && let Some(waiter) = self.settle(id)
        {
            self.overdue.insert(id, waiter);
            if self.overdue.len() > MAX_OVERDUE {
                self.overdue.pop_first();
            }
        }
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

    fn has_room(&self, lane: Lane) -> bool {
        let [_, urgent, normal, long] = self.in_flight_counts;
        match lane {
            Lane::Probe => true,
            Lane::Urgent => urgent < URGENT_WINDOW,
            Lane::Normal => normal + long < WINDOW,
            Lane::Long => normal + long < WINDOW && long < LONG_WINDOW,
        }
    }

    /// Sends the oldest request that has room, until none has.
    fn fill_windows(&mut self) {
        loop {
            let lanes = [Lane::Probe, Lane::Urgent, Lane::Normal, Lane::Long].into_iter();
            let waiting = lanes.filter_map(|lane| Some((*self.queues[lane as usize].keys().next()?, lane)));
            let Some((id, lane)) = waiting.filter(|&(_, lane)| self.has_room(lane)).min_by_key(|&(id, _)| id) else {
                return;
            };
            let Some(Queued { line, waiter }) = self.queues[lane as usize].remove(&id) else { return };
            self.queued_bytes -= line.len();
            self.write(&line);
            self.in_flight.insert(id, (lane, waiter));
            self.in_flight_counts[lane as usize] += 1;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn send_many(requests: &mut Requests<()>, lane: Lane, count: usize) -> usize {
        for _ in 0..count {
            requests.send(lane, "m", "null", ()).unwrap();
        }
        requests.take_unwritten().lines().count()
    }

    #[test]
    fn the_window_opens_one_at_a_time_and_urgent_requests_have_their_own() {
        let mut requests = Requests::default();
        assert_eq!(send_many(&mut requests, Lane::Normal, 100), 64);
        assert!(requests.recall(65) && !requests.recall(1));
        assert!(requests.settle(1).is_some() && requests.settle(1).is_none());
        assert_eq!(requests.take_unwritten(), "{\"id\":66,\"method\":\"m\"}\n");
        assert_eq!(send_many(&mut requests, Lane::Urgent, 400), 32);
        assert_eq!(send_many(&mut requests, Lane::Probe, 1), 1);
    }

    #[test]
    fn long_requests_leave_room_for_others() {
        let mut requests = Requests::default();
        assert_eq!(send_many(&mut requests, Lane::Long, 100), 48);
        assert_eq!(send_many(&mut requests, Lane::Normal, 100), 16);
    }

    #[test]
    fn an_overdue_request_frees_its_place_and_is_still_settled_once() {
        let mut requests = Requests::default();
        send_many(&mut requests, Lane::Normal, 65);
        requests.give_up(1);
        assert_eq!(requests.take_unwritten().lines().count(), 1);
        assert!(requests.settle(1).is_some() && requests.settle(1).is_none());
    }

    #[test]
    fn a_full_queue_refuses_all_but_what_takes_rights_away() {
        let mut requests = Requests::default();
        send_many(&mut requests, Lane::Normal, WINDOW + MAX_QUEUED);
        assert_eq!(requests.send(Lane::Normal, "m", "null", ()), None);
        assert_eq!(send_many(&mut requests, Lane::Urgent, 1), 1);
    }
}
