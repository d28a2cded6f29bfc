//! The stop ladder, the same on every operating system.

use std::time::{Duration, Instant};

use codex_guardian::{Exit, KILL_PATIENCE, Orders, Report, StopCause};

/// A process that forks while it is killed may leave a child and no event, so the sweep repeats.
const SWEEP_INTERVAL: Duration = Duration::from_millis(2);

/// What an operating system has to provide.
pub trait Tree {
    fn now(&self) -> Instant {
        Instant::now()
    }
    /// Does not block. The exit and a stop request are each told once.
    fn observe(&mut self) -> Observation;
    /// Returns when there may be something new to observe, or after `timeout`.
    fn wait(&mut self, timeout: Option<Duration>);
    fn close_input(&mut self);
    /// Asks every member to end.
    fn terminate(&mut self);
    fn kill(&mut self);
    fn members(&mut self) -> Vec<u32>;
    /// False where a descendant can leave unseen.
    fn sees_every_descendant(&self) -> bool {
        true
    }
}

#[derive(Debug, Default)]
pub struct Observation {
    pub stop: Option<StopCause>,
    pub exit: Option<Exit>,
    pub empty: bool,
}

/// A stop that is under way.
#[derive(Debug, Clone, Copy)]
pub struct Stop {
    pub cause: StopCause,
    pub since: Instant,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Rung {
    InputClosed,
    Terminated,
    Killing,
}

/// Watches the tree until something starts a stop, then climbs the ladder until the tree is gone.
pub fn supervise(tree: &mut impl Tree, orders: &Orders, under_way: Option<Stop>, mut report: impl FnMut(Report)) {
    let mut exited = false;
    let mut stop = under_way;
    let mut rung = None;
    loop {
        let seen = tree.observe();
        let now = tree.now();
        if let Some(exit) = seen.exit {
            exited = true;
            report(Report::Exited(exit));
        }
        let cause = seen.stop.or(((exited && !orders.holds_off) || seen.empty).then_some(StopCause::ProgramExited));
        stop = stop.or(cause.map(|cause| Stop { cause, since: now }));
        let Some(Stop { cause, since }) = stop else {
            tree.wait(None);
            continue;
        };

        if rung.is_none() {
            // The report goes first, so that the host learns the cause before it sees the effect.
            report(Report::Stopping { cause });
            tree.close_input();
            rung = Some(Rung::InputClosed);
        }
        if seen.empty {
            return report(Report::Finished { empty: tree.sees_every_descendant(), survivors: Vec::new() });
        }
        let (terminate_at, kill_at) = (since + orders.grace * 3 / 4, since + orders.grace);
        if rung == Some(Rung::InputClosed) && (exited || now >= terminate_at) {
            tree.terminate();
            report(Report::Terminating);
            rung = Some(Rung::Terminated);
        }
        if rung == Some(Rung::Killing) && now >= kill_at + KILL_PATIENCE {
            let survivors = tree.members();
            return report(Report::Finished { empty: false, survivors });
        }
        if rung == Some(Rung::Terminated) && now >= kill_at {
            report(Report::Killing);
            rung = Some(Rung::Killing);
        }
        let pause = match rung {
            Some(Rung::Killing) => {
                tree.kill();
                SWEEP_INTERVAL
            }
            Some(Rung::Terminated) => kill_at - now,
            _ => terminate_at - now,
        };
        tree.wait(Some(pause));
    }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;

    /// A tree on a simulated clock, whose host hangs up at once.
    struct Simulated<'a> {
        start: Instant,
        elapsed: &'a Cell<Duration>,
        exits_on_eof: bool,
        ends_on: Option<Rung>,
        next: Observation,
    }

    impl Simulated<'_> {
        fn reach(&mut self, rung: Rung) {
            self.next.empty |= self.ends_on == Some(rung);
        }
    }

    impl Tree for Simulated<'_> {
        fn now(&self) -> Instant {
            self.start + self.elapsed.get()
        }
        fn observe(&mut self) -> Observation {
            std::mem::take(&mut self.next)
        }
        fn wait(&mut self, timeout: Option<Duration>) {
            if !self.next.empty && self.next.exit.is_none() {
                self.elapsed.set(self.elapsed.get() + timeout.unwrap());
            }
        }
        fn close_input(&mut self) {
            self.next.exit = self.exits_on_eof.then(Exit::default);
            self.reach(Rung::InputClosed);
        }
        fn terminate(&mut self) {
            self.reach(Rung::Terminated);
        }
        fn kill(&mut self) {
            self.reach(Rung::Killing);
        }
        fn members(&mut self) -> Vec<u32> {
            vec![42]
        }
    }

    fn climb(exits_on_eof: bool, ends_on: Option<Rung>) -> Vec<(u128, Report)> {
        let next = Observation { stop: Some(StopCause::HungUp), ..Observation::default() };
        let (elapsed, mut log) = (&Cell::default(), Vec::new());
        let mut tree = Simulated { start: Instant::now(), elapsed, exits_on_eof, ends_on, next };
        let orders = Orders::new(Duration::from_secs(4), "program".into(), Vec::new());
        supervise(&mut tree, &orders, None, |report| log.push((elapsed.get().as_millis(), report)));
        assert_eq!(log.remove(0), (0, Report::Stopping { cause: StopCause::HungUp }));
        log
    }

    const EMPTY: Report = Report::Finished { empty: true, survivors: Vec::new() };

    #[test]
    fn a_graceful_exit_needs_no_signal() {
        assert_eq!(climb(true, Some(Rung::InputClosed)), [(0, Report::Exited(Exit::default())), (0, EMPTY)]);
    }

    #[test]
    fn what_the_program_leaves_is_terminated_at_once() {
        assert_eq!(climb(true, Some(Rung::Terminated))[1..], [(0, Report::Terminating), (0, EMPTY)]);
    }

    #[test]
    fn a_deaf_program_is_terminated_at_three_quarters_and_killed_at_the_grace() {
        let expected = [(3000, Report::Terminating), (4000, Report::Killing), (4000, EMPTY)];
        assert_eq!(climb(false, Some(Rung::Killing)), expected);
    }

    #[test]
    fn what_cannot_be_killed_is_reported_two_seconds_later() {
        assert_eq!(climb(false, None).pop(), Some((6000, Report::Finished { empty: false, survivors: vec![42] })));
    }
}
