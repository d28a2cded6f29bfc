use std::collections::VecDeque;

use crate::Action;

const MAX_IN_A_ROW: usize = 3;
const MAX_RECENT: usize = 10;
const RECENT: usize = 50;
const MAX_THREADS: usize = 1024;

/// A reviewer that keeps saying no would block a whole turn. Then the user decides, until the thread's next turn.
#[derive(Debug, Default)]
pub struct Breaker {
    /// One for each thread, the least recently reviewed first.
    turns: VecDeque<Turn>,
}

#[derive(Debug)]
struct Turn {
    thread_id: String,
    turn_id: String,
    /// The latest first.
    denials: VecDeque<bool>,
    is_tripped: bool,
}

impl Breaker {
    /// Why a request goes to the user unreviewed, if it does.
    pub fn abstention(&self, action: &Action, thread_id: &str, turn_id: &str) -> Option<&'static str> {
        if action.is_read_only() {
            return Some("the thread is read-only");
        }
        self.is_tripped(thread_id, turn_id).then_some("the reviewer has denied too much in this turn")
    }

    fn is_tripped(&self, thread_id: &str, turn_id: &str) -> bool {
        self.turns.iter().any(|turn| turn.is_tripped && turn.thread_id == thread_id && turn.turn_id == turn_id)
    }

    pub fn record(&mut self, thread_id: &str, turn_id: &str, is_denied: bool) {
        let earlier =
            self.turns.iter().position(|turn| turn.thread_id == thread_id).and_then(|index| self.turns.remove(index));
        let mut turn = earlier.filter(|turn| turn.turn_id == turn_id).unwrap_or_else(|| Turn {
            thread_id: thread_id.into(),
            turn_id: turn_id.into(),
            denials: VecDeque::new(),
            is_tripped: false,
        });
        turn.denials.push_front(is_denied);
        turn.denials.truncate(RECENT);
        turn.is_tripped |= turn.denials.iter().take_while(|&&denied| denied).count() >= MAX_IN_A_ROW
            || turn.denials.iter().filter(|&&denied| denied).count() >= MAX_RECENT;
        if self.turns.len() >= MAX_THREADS {
            self.turns.pop_front();
        }
        self.turns.push_back(turn);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn after(history: &str) -> Breaker {
        let mut breaker = Breaker::default();
        history.chars().for_each(|mark| breaker.record("thread", "turn", mark == 'n'));
        breaker
    }

    #[test]
    fn it_trips_on_three_in_a_row_or_ten_recent_and_stays_so() {
        let long_ago = format!("{}{}n", "ny".repeat(9), "y".repeat(50));
        for (history, trips) in
            [("nnynn", false), ("nnny", true), (&"ny".repeat(9), false), (&"ny".repeat(10), true), (&long_ago, false)]
        {
            assert_eq!(after(history).is_tripped("thread", "turn"), trips, "{history}");
        }
    }

    #[test]
    fn other_threads_and_the_next_turn_start_afresh() {
        let mut breaker = after("nnn");
        assert!(!breaker.is_tripped("other", "turn") && !breaker.is_tripped("thread", "next"));
        breaker.record("thread", "next", true);
        assert!(!breaker.is_tripped("thread", "next"));
    }
}
