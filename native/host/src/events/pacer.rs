//! When to wake the app. A wake-up costs it more than parsing dozens of deltas, so whatever can wait shares one.

use std::time::Duration;

use tokio::time::Instant;

/// With the timer's rounding, this is within one frame at 60 Hz.
const PACE: Duration = Duration::from_millis(14);
/// Once this many things wait, the wake-up is worth having sooner.
const MANY: usize = 32;
const PACE_FOR_MANY: Duration = Duration::from_millis(8);
const LATER: Duration = Duration::from_millis(100);

#[derive(Debug, Clone, Copy)]
pub enum Urgency {
    Now,
    /// At once, unless deltas have just gone out. So an answer's first word never waits for the item that announced it.
    Delta,
    /// At once, unless the app has just been woken.
    Notification,
    /// It waits for company. A turn's beginning, for one, is usually followed by the reply to the call that began it.
    Soon,
    /// The same, for what only lets the JavaScript side tidy up.
    Later,
}

#[derive(Debug, PartialEq)]
pub enum Wake {
    Now,
    /// Poll again at this time.
    At(Instant),
}

#[derive(Debug, Default)]
pub struct Pacer {
    /// By `Urgency`.
    waiting: [usize; 5],
    soon_since: Option<Instant>,
    later_since: Option<Instant>,
    woken_at: Option<Instant>,
    woken_for_deltas_at: Option<Instant>,
    /// The time of the latest `Wake::At`.
    timer: Option<Instant>,
    /// The app knows that there is something to take.
    is_awake: bool,
}

impl Pacer {
    pub fn note(&mut self, urgency: Urgency) {
        self.waiting[urgency as usize] += 1;
    }

    pub fn is_idle(&self) -> bool {
        !self.is_awake && self.waiting == [0; 5]
    }

    pub fn is_awake(&self) -> bool {
        self.is_awake
    }

    /// `None` if nothing waits, or if an earlier poll has already asked for the wake-up or the timer.
    pub fn poll(&mut self, now: Instant) -> Option<Wake> {
        if self.is_awake {
            return None;
        }
        let pace = if self.waiting.iter().sum::<usize>() < MANY { PACE } else { PACE_FOR_MANY };
        let waiting = self.waiting;
        let kinds = [Urgency::Now, Urgency::Delta, Urgency::Notification, Urgency::Soon, Urgency::Later];
        let due_times = kinds.into_iter().filter(|kind| waiting[*kind as usize] > 0).map(|kind| match kind {
            Urgency::Now => now,
            Urgency::Delta => self.woken_for_deltas_at.map_or(now, |time| time + pace),
            Urgency::Notification => self.woken_at.map_or(now, |time| time + pace),
            Urgency::Soon => *self.soon_since.get_or_insert(now) + pace,
            Urgency::Later => *self.later_since.get_or_insert(now) + LATER,
        });
        let due = due_times.min()?;
        if due > now {
            let is_set = self.timer.is_some_and(|timer| now < timer && timer <= due);
            return (!is_set).then(|| Wake::At(*self.timer.insert(due)));
        }
        if self.waiting[Urgency::Delta as usize] > 0 {
            self.woken_for_deltas_at = Some(now);
        }
        (self.woken_at, self.is_awake) = (Some(now), true);
        Some(Wake::Now)
    }

    pub fn all_taken(&mut self) {
        (self.waiting, self.soon_since, self.later_since, self.is_awake) = ([0; 5], None, None, false);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn wake_for(pacer: &mut Pacer, urgency: Urgency, now: Instant) -> Option<Wake> {
        pacer.note(urgency);
        let wake = pacer.poll(now);
        assert_eq!(pacer.poll(now), None);
        if wake == Some(Wake::Now) {
            pacer.all_taken();
        }
        wake
    }

    #[test]
    fn the_first_of_each_kind_goes_at_once_and_the_next_waits_its_time() {
        let (mut pacer, start) = (Pacer::default(), Instant::now());
        let (second, due) = (start + PACE / 4, start + PACE / 4 + PACE);
        assert_eq!(pacer.poll(start), None);
        assert_eq!(wake_for(&mut pacer, Urgency::Notification, start), Some(Wake::Now));
        assert_eq!(wake_for(&mut pacer, Urgency::Delta, second), Some(Wake::Now));
        assert_eq!(wake_for(&mut pacer, Urgency::Delta, second), Some(Wake::At(due)));
        assert_eq!(wake_for(&mut pacer, Urgency::Notification, second), None);
        assert_eq!(pacer.poll(due), Some(Wake::Now));
    }

    #[test]
    fn what_is_urgent_never_waits_and_takes_the_rest_along() {
        let (mut pacer, now) = (Pacer::default(), Instant::now());
        assert_eq!(wake_for(&mut pacer, Urgency::Soon, now), Some(Wake::At(now + PACE)));
        assert_eq!(wake_for(&mut pacer, Urgency::Now, now), Some(Wake::Now));
        assert_eq!(wake_for(&mut pacer, Urgency::Now, now), Some(Wake::Now));
        assert_eq!(pacer.poll(now + PACE), None);
    }

    #[test]
    fn a_timer_that_finds_nothing_due_is_set_again() {
        let (mut pacer, start) = (Pacer::default(), Instant::now());
        wake_for(&mut pacer, Urgency::Soon, start);
        wake_for(&mut pacer, Urgency::Now, start);
        assert_eq!(wake_for(&mut pacer, Urgency::Soon, start + PACE / 2), None);
        assert_eq!(pacer.poll(start + PACE), Some(Wake::At(start + PACE / 2 + PACE)));
    }

    #[test]
    fn many_deltas_go_sooner_than_a_few() {
        let (mut pacer, now) = (Pacer::default(), Instant::now());
        let wakes: Vec<_> = (0..=MANY).filter_map(|_| wake_for(&mut pacer, Urgency::Delta, now)).collect();
        assert_eq!(wakes, [Wake::Now, Wake::At(now + PACE), Wake::At(now + PACE_FOR_MANY)]);
    }
}
