//! Owners are told by the order of start times and facts. On macOS and Windows those follow the wall clock, which a
//! user or a time server can set back. This shifts all later times forward by as much.

use std::cell::RefCell;
use std::collections::HashMap;
use std::io;

use codex_guardian::table::{Identity, Process, ProcessTable, System};

/// Two clocks differ by less than this between two readings, unless one of them was set.
const DRIFT: u64 = 100_000;

pub struct SteadyTable {
    table: Box<dyn ProcessTable + Send>,
    shifts: RefCell<Shifts>,
}

#[derive(Default)]
struct Shifts {
    /// The latest reading of the wall clock, and that of the steady one with it.
    reading: Option<(u64, u64)>,
    /// Added to the times from before the clock was last set back.
    earlier: u64,
    /// Added to those since.
    current: u64,
    /// The start time that each known process has been given, which must not change.
    given: HashMap<Identity, u64>,
}

impl Shifts {
    /// A time that is still to come on the wall clock was taken before that was set back.
    fn apply(&self, time: u64) -> u64 {
        time + if self.reading.is_some_and(|(wall, _)| time > wall) { self.earlier } else { self.current }
    }

    fn start_of(&self, process: Identity) -> u64 {
        self.given.get(&process).copied().unwrap_or_else(|| self.apply(process.started))
    }
}

impl SteadyTable {
    pub fn new(table: impl ProcessTable + Send + 'static) -> Self {
        let steady = Self { table: Box::new(table), shifts: RefCell::default() };
        steady.now();
        steady
    }

    /// For a time on the system's clock.
    pub fn shift(&self, time: u64) -> u64 {
        if self.system() != System::Linux {
            self.now();
        }
        self.shifts.borrow().apply(time)
    }

    /// For a process as the guardian names it.
    pub fn shift_start(&self, process: Identity) -> Identity {
        Identity { started: self.shifts.borrow().start_of(process), ..process }
    }
}

impl ProcessTable for SteadyTable {
    fn system(&self) -> System {
        self.table.system()
    }

    fn now(&self) -> u64 {
        let (wall, steady, shifts) = (self.table.now(), self.table.steady_now(), &mut *self.shifts.borrow_mut());
        let expected = shifts.reading.replace((wall, steady)).map_or(wall, |before| before.0 + (steady - before.1));
        if wall + DRIFT < expected && self.system() != System::Linux {
            (shifts.earlier, shifts.current) = (shifts.current, shifts.current + expected - wall);
        }
        wall + shifts.current
    }

    fn list(&self, guardian: u32, leaves: &[Process]) -> io::Result<Vec<Process>> {
        if self.system() == System::Linux {
            return self.table.list(guardian, leaves);
        }
        let mut processes = self.table.list(guardian, &[])?;
        self.now();
        let shifts = &mut *self.shifts.borrow_mut();
        shifts.given = processes.iter().map(|process| (process.identity, shifts.start_of(process.identity))).collect();
        processes.iter_mut().for_each(|process| process.identity.started = shifts.given[&process.identity]);
        Ok(processes)
    }

    fn environment(&self, pid: u32) -> Vec<u8> {
        self.table.environment(pid)
    }

    fn signal(&self, process: Identity, signal: i32) {
        let shifts = self.shifts.borrow();
        let listed = shifts.given.iter().find(|&(own, &given)| own.pid == process.pid && given == process.started);
        self.table.signal(listed.map_or(process, |(&own, _)| own), signal);
    }
}
