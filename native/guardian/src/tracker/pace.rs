//! Keeps a build under the agent from costing a look at the whole process table for each of its forks.

use std::time::Duration;

/// Looks may take this long in a row, so that a lone command that starts a daemon is followed at once.
const BURST: Duration = Duration::from_millis(50);
/// Beyond that, they get one part in this many of the time.
const SHARE: u32 = 10;
/// The guardian hears nothing during a pause, not even of the app's death.
const LONGEST_PAUSE: Duration = Duration::from_millis(100);

#[derive(Default)]
pub struct Pace {
    /// Time spent looking that idle time has not yet made up for.
    spent: Duration,
}

impl Pace {
    /// After `idle` without a look, one has taken `took`. Returns how long events should now pile up.
    pub fn pause_after(&mut self, idle: Duration, took: Duration) -> Duration {
        self.spent = (self.spent.saturating_sub(idle / SHARE) + took).min(BURST + LONGEST_PAUSE / SHARE);
        self.spent.saturating_sub(BURST) * SHARE
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const LOOK: Duration = Duration::from_millis(3);

    #[test]
    fn endless_forks_take_a_tenth_of_the_time_and_a_lone_command_waits_for_nothing() {
        let (mut pace, mut pause, mut paused) = (Pace::default(), Duration::ZERO, Duration::ZERO);
        for _ in 0..1000 {
            pause = pace.pause_after(pause, LOOK);
            paused += pause;
        }
        assert!((9..=10).contains(&(paused.as_millis() / (1000 * LOOK).as_millis())));

        let idle_times = [Duration::from_secs(1)].into_iter().chain([Duration::ZERO; 10]);
        assert_eq!(idle_times.map(|idle| pace.pause_after(idle, LOOK)).sum::<Duration>(), Duration::ZERO);
        assert_eq!(pace.pause_after(Duration::ZERO, Duration::from_secs(60)), LONGEST_PAUSE);
    }
}
