//! A process table, the same on every operating system and in a simulation.

use std::io;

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
    /// Where the system has them. The parent's stays when the parent dies, until the next `exec`.
    pub unique_id: Option<u64>,
    pub parent_unique_id: Option<u64>,
}

impl Process {
    pub fn leads_session(&self) -> bool {
        self.session == self.identity.pid
    }

    pub fn leads_group(&self) -> bool {
        self.group == self.identity.pid
    }
}

/// Of living processes only: a zombie can do nothing.
pub trait ProcessTable {
    fn system(&self) -> System;
    fn now(&self) -> u64;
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
