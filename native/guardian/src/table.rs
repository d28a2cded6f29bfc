//! A process table, the same on every operating system and in a simulation.

use std::io;
use std::sync::LazyLock;
use std::time::Instant;

use serde::{Deserialize, Serialize};

/// SIGKILL. Windows has no other signal.
pub const KILL: i32 = 9;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum System {
    /// An orphan becomes a child of the guardian.
    Linux,
    /// An orphan leaves the tree. The environment of the system's own programs is hidden.
    MacOs,
    /// An orphan stays in the Job and keeps its dead parent's id. There are no sessions or groups.
    Windows,
}

impl System {
    /// A start time is early by less than this many microseconds.
    pub fn clock_step(self) -> u64 {
        match self {
            Self::Linux => 10_000,
            Self::MacOs => 1,
            Self::Windows => 16_000,
        }
    }
}

/// A process id can be used again; together with the start time it cannot.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Identity {
    pub pid: u32,
    /// In microseconds, on the clock of [`ProcessTable::now`].
    pub started: u64,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Process {
    pub identity: Identity,
    pub parent: u32,
    /// Both are 0 on Windows.
    pub session: u32,
    pub group: u32,
    /// Its group is the one that its terminal sends input to. Never so on Windows.
    pub is_foreground: bool,
    /// The program's file name. Linux cuts it to 15 bytes, and macOS to 16.
    pub name: String,
    /// Only macOS has it.
    pub lineage: Option<Lineage>,
}

/// The ids in xnu's `proc_uniqidentifierinfo`. Unlike process ids they are not used again, and they owe nothing to a clock.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Lineage {
    /// It rises with each fork on the machine, and `exec` keeps it.
    pub id: u64,
    /// It stays when the parent dies, but an orphan's `exec` makes it launchd's.
    pub parent_id: u64,
    /// It is new after each `exec`.
    pub version: u32,
    /// The parent's `version` at the fork, which nothing changes. Kernels before xnu-11417 do not tell it.
    pub parent_version: Option<u32>,
}

impl Process {
    pub fn leads_session(&self) -> bool {
        self.session == self.identity.pid
    }

    pub fn leads_group(&self) -> bool {
        self.group == self.identity.pid
    }

    /// Lower for an older process. Start times on macOS follow the wall clock, which can be set back.
    pub fn birth_order(&self) -> u64 {
        self.lineage.map_or(self.identity.started, |lineage| lineage.id)
    }
}

/// Of living processes only: a zombie can do nothing.
pub trait ProcessTable {
    fn system(&self) -> System;
    /// On the clock of start times. Except on Linux that is the wall clock.
    fn now(&self) -> u64;
    /// In microseconds, on a clock that nobody can set.
    fn steady_now(&self) -> u64 {
        static ORIGIN: LazyLock<Instant> = LazyLock::new(Instant::now);
        ORIGIN.elapsed().as_micros() as u64
    }
    /// The guardian and all that it holds, in any order. macOS does not know what that is, and lists every process.
    ///
    /// `leaves` are from an earlier list. While one is in the same session and group, it may be listed as it was, and
    /// what is below it may be left out.
    fn list(&self, guardian: u32, leaves: &[Process]) -> io::Result<Vec<Process>>;
    /// NUL-separated. Empty if it cannot be read.
    fn environment(&self, pid: u32) -> Vec<u8>;
    /// Does nothing if the id has passed to another process. Only the next list shows whether it worked.
    fn signal(&self, process: Identity, signal: i32);
}
