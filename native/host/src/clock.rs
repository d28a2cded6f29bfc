use std::time::{Duration, Instant};

/// The time that deadlines count. It stands still while reading is paused, when no reply could be seen.
#[derive(Debug)]
pub struct Clock {
    counted: Duration,
    running_since: Option<Instant>,
}

impl Clock {
    pub fn new(now: Instant) -> Self {
        Self { counted: Duration::ZERO, running_since: Some(now) }
    }

    pub fn read(&self, now: Instant) -> Duration {
        self.counted + self.running_since.map_or(Duration::ZERO, |since| now.saturating_duration_since(since))
    }

    pub fn is_paused(&self) -> bool {
        self.running_since.is_none()
    }

    pub fn set_paused(&mut self, paused: bool, now: Instant) {
        if paused != self.is_paused() {
            *self = Self { counted: self.read(now), running_since: (!paused).then_some(now) };
        }
    }
}

/// The time without what the machine spent asleep, which Linux and macOS leave out of `Instant` by themselves.
#[cfg(unix)]
pub fn now() -> Instant {
    Instant::now()
}

#[cfg(windows)]
pub fn now() -> Instant {
    static ORIGIN: std::sync::LazyLock<Instant> = std::sync::LazyLock::new(Instant::now);
    let mut awake_in_100_ns = 0;
    // SAFETY: the pointer is writable.
    unsafe { windows_sys::Win32::System::WindowsProgramming::QueryUnbiasedInterruptTime(&mut awake_in_100_ns) };
    *ORIGIN + Duration::from_nanos(awake_in_100_ns * 100)
}
