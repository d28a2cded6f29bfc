//! When to wake the app. Under steady load that costs it more than parsing, so notifications are paced.

use std::time::Duration;

use tokio::time::Instant;

const PACE: Duration = Duration::from_millis(8);

#[derive(Debug, Clone, Copy)]
pub enum Urgency {
    Now,
    /// Paced apart from the rest, so that an answer's first word does not wait for the item that announced it.
    Delta,
    Notification,
}

#[derive(Debug, Default)]
pub struct Pacer {
    /// By `Urgency`.
    kinds: [Kind; 3],
    /// The app knows that there is something to take.
    is_awake: bool,
}

#[derive(Debug, Default)]
struct Kind {
    is_waiting: bool,
    /// The first after a pause finds this in the past.
    not_before: Option<Instant>,
}

impl Pacer {
    pub fn note(&mut self, urgency: Urgency) {
        self.kinds[urgency as usize].is_waiting = true;
    }

    /// When what is being held back must go out.
    pub fn due(&self) -> Option<Instant> {
        self.earliest().flatten()
    }

    /// True once for each time that the app has to be woken.
    pub fn should_wake(&mut self, now: Instant) -> bool {
        if self.earliest().is_none_or(|due| due > Some(now)) {
            return false;
        }
        let [_, paced @ ..] = &mut self.kinds;
        paced.iter_mut().filter(|kind| kind.is_waiting).for_each(|kind| kind.not_before = Some(now + PACE));
        self.is_awake = true;
        true
    }

    pub fn all_taken(&mut self) {
        self.kinds.iter_mut().for_each(|kind| kind.is_waiting = false);
        self.is_awake = false;
    }

    fn earliest(&self) -> Option<Option<Instant>> {
        self.kinds.iter().filter(|kind| kind.is_waiting && !self.is_awake).map(|kind| kind.not_before).min()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn wakes(pacer: &mut Pacer, urgency: Urgency, now: Instant) -> bool {
        pacer.note(urgency);
        let wakes = pacer.should_wake(now);
        assert!(!pacer.should_wake(now));
        if wakes {
            pacer.all_taken();
        }
        wakes
    }

    #[test]
    fn the_first_of_each_kind_goes_at_once_and_the_next_waits_its_time() {
        let (mut pacer, start) = (Pacer::default(), Instant::now());
        assert!(!pacer.should_wake(start));
        assert!(wakes(&mut pacer, Urgency::Notification, start));
        assert!(wakes(&mut pacer, Urgency::Delta, start + PACE / 4));
        assert!(!wakes(&mut pacer, Urgency::Delta, start + PACE / 2));
        assert!(!wakes(&mut pacer, Urgency::Notification, start + PACE / 2));
        assert_eq!(pacer.due(), Some(start + PACE));
        assert!(pacer.should_wake(start + PACE));
        assert_eq!(pacer.due(), None);
    }

    #[test]
    fn what_is_urgent_never_waits() {
        let (mut pacer, now) = (Pacer::default(), Instant::now());
        let urgencies = [Urgency::Delta, Urgency::Delta, Urgency::Now, Urgency::Now];
        assert_eq!(urgencies.map(|urgency| wakes(&mut pacer, urgency, now)), [true, false, true, true]);
    }
}
