//! A simulated tree, and the facts that the host would note about it.

mod hooks;
mod model;
mod real;
mod rules;
mod systems;
mod terminals;

use std::time::Duration;

use codex_guardian::Report;
use codex_guardian::simulated::{GUARDIAN, INIT, SERVER, Simulated};
use codex_guardian::table::System;
use codex_guardian::tracker::Tracker;

use super::*;

const SYSTEMS: [System; 3] = [System::Linux, System::MacOs, System::Windows];
const A: Key = 1;
const B: Key = 2;

fn id_of(thread: Key) -> String {
    format!("thread-{thread}")
}

fn on_every_system(test: impl Fn(World)) {
    for system in SYSTEMS {
        eprintln!("on {system:?}");
        test(World::new(system));
    }
}

struct World {
    table: Simulated,
    owners: Owners,
    /// The guardian's, on macOS.
    tracker: Option<Tracker<Simulated>>,
    /// The parent of commands.
    server: u32,
    gives_item_ids: bool,
    turns: HashMap<Key, String>,
}

impl World {
    /// With no thread open.
    fn bare(system: System) -> Self {
        let table = Simulated::new(system);
        Self {
            owners: Owners::on(table.clone(), GUARDIAN, SERVER),
            tracker: (system == System::MacOs).then(|| table.tracker()),
            table,
            server: SERVER,
            gives_item_ids: true,
            turns: HashMap::new(),
        }
    }

    /// With threads `A` and `B` in their turns `a1` and `b1`.
    fn new(system: System) -> Self {
        let mut world = Self::bare(system);
        for (thread, turn) in [(A, "a1"), (B, "b1")] {
            world.open(thread);
            world.begin(thread, turn);
        }
        world
    }

    fn note(&mut self, fact: Fact) {
        self.owners.note(self.table.now(), fact);
    }

    fn open(&mut self, thread: Key) {
        self.note(Fact::Opening { thread });
        self.note(Fact::Named { thread, thread_id: id_of(thread) });
    }

    fn begin(&mut self, thread: Key, turn: &str) {
        self.turns.insert(thread, turn.into());
        self.note(Fact::TurnBegan { thread, thread_id: id_of(thread), turn: turn.into() });
    }

    fn spawn(&mut self, thread: Key, item: &str) -> u32 {
        let (id, pid) = (id_of(thread), self.table.fork(self.server));
        let ids = [("CODEX_SESSION_ID", &*id), ("CODEX_THREAD_ID", &*id), ("CODEX_TOOL_CALL_ID", item)];
        self.table.setsid(pid);
        self.table.set_environment(pid, &ids[..if self.gives_item_ids { 3 } else { 2 }]);
        self.table.exec(pid, "bash");
        self.watch();
        pid
    }

    fn announce(&mut self, thread: Key, item: &str) {
        let (thread_id, turn) = (id_of(thread), self.turns[&thread].clone());
        let (command, cwd) = (format!("run {item}"), "/project".into());
        self.note(Fact::CommandStarted { thread, thread_id, item_id: item.into(), turn, command, cwd });
    }

    fn run(&mut self, thread: Key, item: &str) -> u32 {
        let pid = self.spawn(thread, item);
        self.announce(thread, item);
        pid
    }

    fn complete(&mut self, thread: Key, item: &str, pid: u32) {
        self.table.exit(pid);
        self.note(Fact::CommandCompleted { thread, thread_id: id_of(thread), item_id: item.into() });
    }

    /// Forks twice and leaves the session. Only the guardian on macOS sees it happen.
    fn daemon(&mut self, parent: u32) -> u32 {
        let middle = self.table.fork(parent);
        self.table.setsid(middle);
        let daemon = self.table.fork(middle);
        self.watch();
        self.table.exit(middle);
        daemon
    }

    fn daemon_without_ids(&mut self, parent: u32) -> u32 {
        let daemon = self.daemon(parent);
        self.table.clear_environment(daemon);
        daemon
    }

    /// Lets the guardian look and report.
    fn watch(&mut self) {
        let Some(tracker) = &mut self.tracker else { return };
        tracker.look();
        for report in tracker.new_orphans() {
            let Report::Orphan { process, ancestor } = report else { continue };
            self.note(Fact::Orphan { process, ancestor });
        }
    }

    fn wait(&mut self, seconds: u64) {
        self.table.advance(Duration::from_secs(seconds));
    }

    fn owner(&mut self, pid: u32) -> Owned {
        self.watch();
        self.owners.look().unwrap().into_iter().find(|owned| owned.pid == pid).expect("it is listed")
    }

    /// Sweeps until that is confirmed, and returns what was killed.
    fn sweep(&mut self) -> Vec<u32> {
        let before = self.table.signals().len();
        let is_confirmed = (0..100).any(|_| {
            self.watch();
            self.owners.sweep().unwrap().is_empty()
        });
        assert!(is_confirmed);
        let mut killed: Vec<u32> = self.table.signals()[before..].iter().map(|&(pid, _)| pid).collect();
        killed.sort_unstable();
        killed
    }

    fn end(&mut self, thread: Key, what: Ended) -> Vec<u32> {
        self.note(Fact::Ended { thread, what });
        self.sweep()
    }

    fn stop(&mut self, thread: Key, turn: &str) -> Vec<u32> {
        self.end(thread, Ended::Turn(turn.into()))
    }
}

const NONE: [u32; 0] = [];
