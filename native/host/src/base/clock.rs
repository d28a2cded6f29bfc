//! The time that deadlines count: only time in which a reply could have been seen.

use std::time::Duration;

use parking_lot::Mutex;
use tokio::time::Instant;

const SHORTEST_STEP: Duration = Duration::from_millis(20);
const LONGEST_STEP: Duration = Duration::from_secs(1);
/// A timer that fires later than this shows that the app was suspended, or the machine asleep.
const LATE: Duration = Duration::from_millis(250);

/// It stands still while reading is paused.
#[derive(Debug)]
pub struct Clock(Mutex<Stopwatch>);

#[derive(Debug)]
struct Stopwatch {
    counted: Duration,
    running_since: Option<Instant>,
}

impl Default for Clock {
    fn default() -> Self {
        Self(Mutex::new(Stopwatch { counted: Duration::ZERO, running_since: Some(Instant::now()) }))
    }
}

impl Clock {
    pub fn now(&self) -> Duration {
        let stopwatch = self.0.lock();
        stopwatch.counted + stopwatch.running_since.map_or(Duration::ZERO, |since| since.elapsed())
    }

    pub fn is_paused(&self) -> bool {
        self.0.lock().running_since.is_none()
    }

    pub fn set_paused(&self, is_paused: bool) {
        if is_paused != self.is_paused() {
            let counted = self.now();
            *self.0.lock() = Stopwatch { counted, running_since: (!is_paused).then(Instant::now) };
        }
    }

    /// No system tells a process that it was suspended. So this sleeps in steps, and does not count one that ends late.
    /// Under macOS's App Nap every step does, so from the second in a row each counts as long as it was meant to be.
    pub async fn sleep(&self, time: Duration) {
        let usual_step = (time / 4).clamp(SHORTEST_STEP, LONGEST_STEP);
        let (mut left, mut was_late) = (time, false);
        while !left.is_zero() {
            let step = if self.is_paused() { usual_step } else { usual_step.min(left) };
            let (began, counted) = (Instant::now(), self.now());
            tokio::time::sleep(step).await;
            let (is_late, passed) = (began.elapsed() >= step + LATE, self.now() - counted);
            if !is_late || was_late {
                left = left.saturating_sub(if is_late { passed.min(step) } else { passed });
            }
            was_late = is_late;
        }
    }

    /// `None` if the time runs out first.
    pub async fn within<T>(&self, time: Duration, work: impl Future<Output = T>) -> Option<T> {
        tokio::select! {
            biased;
            value = work => Some(value),
            () = self.sleep(time) => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SECOND: Duration = Duration::from_secs(1);

    async fn length_of_a_sleep(clock: &Clock, meanwhile: impl Future<Output = ()>) -> u64 {
        let began = Instant::now();
        tokio::join!(biased; clock.sleep(10 * SECOND), meanwhile);
        began.elapsed().as_secs()
    }

    #[tokio::test(start_paused = true)]
    async fn time_spent_suspended_or_paused_does_not_count() {
        let clock = Clock::default();
        assert_eq!(length_of_a_sleep(&clock, async {}).await, 10);
        assert_eq!(length_of_a_sleep(&clock, tokio::time::advance(60 * SECOND)).await, 70);
        let pause = async {
            clock.set_paused(true);
            tokio::time::sleep(30 * SECOND).await;
            clock.set_paused(false);
        };
        assert_eq!(length_of_a_sleep(&clock, pause).await, 40);
    }

    #[tokio::test(start_paused = true)]
    async fn a_deadline_comes_although_every_timer_is_late() {
        let nap = async {
            for _ in 0..100 {
                tokio::time::advance(5 * SECOND).await;
            }
        };
        assert_eq!(Clock::default().within(10 * SECOND, nap).await, None);
    }
}
