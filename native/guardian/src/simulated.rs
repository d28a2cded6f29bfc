//! A kernel in memory, for the tests of this crate and of the host.

use std::collections::BTreeMap;
use std::io;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::table::{Identity, KILL, Lineage, Process, ProcessTable, System};
use crate::tracker::Tracker;

pub const INIT: u32 = 1;
pub const GUARDIAN: u32 = 10;
pub const SERVER: u32 = 12;
const MARKER: (&str, &str) = ("CODEX_HOST_TREE", "1");
/// Each fork and each reading of the clock takes this many microseconds, so that their order shows in any start time.
const STEP: u64 = 20_000;
const LAUNCHD: Lineage = Lineage { id: 1, parent_id: 0, version: 1, parent_version: None };

/// Clones share one table. Naming a process that is not alive is a mistake in the test, and panics.
#[derive(Clone)]
pub struct Simulated(Arc<Mutex<Kernel>>);

struct Kernel {
    system: System,
    clock: u64,
    /// How far the wall clock has been set back.
    set_back: u64,
    /// The source of every id in a `Lineage`.
    last_serial: u32,
    tells_parent_version: bool,
    last_pid: u32,
    entries: BTreeMap<u32, Entry>,
    signals: Vec<(u32, i32)>,
    is_failing: bool,
}

#[derive(Clone)]
struct Entry {
    process: Process,
    environment: BTreeMap<String, String>,
    is_held: bool,
    is_system_program: bool,
    survives_signals: bool,
}

impl Kernel {
    fn next_serial(&mut self) -> u32 {
        self.last_serial += 1;
        self.last_serial
    }
}

impl Simulated {
    /// With [`GUARDIAN`] and [`SERVER`] running, and on Linux the inner guardian between them.
    pub fn new(system: System) -> Self {
        let process = Process {
            identity: Identity { pid: INIT, started: 0 },
            parent: 0,
            session: u32::from(system != System::Windows),
            group: u32::from(system != System::Windows),
            is_foreground: false,
            name: "init".into(),
            lineage: (system == System::MacOs).then_some(LAUNCHD),
        };
        let environment = [("PATH", "/bin"), ("HOME", "/home"), ("LANG", "C"), ("EDITOR", "vi")];
        let environment = environment.map(|(name, value)| (name.into(), value.into())).into();
        let init = Entry { process, environment, is_held: false, is_system_program: false, survives_signals: false };
        let entries = BTreeMap::from([(INIT, init)]);
        let kernel = Kernel {
            system,
            clock: 10_000_000_000,
            set_back: 0,
            last_serial: 1,
            tells_parent_version: true,
            last_pid: 99,
            entries,
            signals: Vec::new(),
            is_failing: false,
        };
        let table = Self(Arc::new(Mutex::new(kernel)));
        let inner = (system == System::Linux).then_some((GUARDIAN + 1, "codex-guardian"));
        let mut parent = INIT;
        for (pid, name) in [Some((GUARDIAN, "codex-guardian")), inner, Some((SERVER, "codex"))].into_iter().flatten() {
            table.fork_as(parent, pid);
            table.setsid(pid);
            table.exec(pid, name);
            table.change(pid, |entry| entry.is_held = true);
            parent = pid;
        }
        table.set_environment(SERVER, &[MARKER]);
        table
    }

    /// What the guardian runs on macOS.
    pub fn tracker(&self) -> Tracker<Self> {
        Tracker::new(self.clone(), SERVER, format!("{}={}", MARKER.0, MARKER.1))
    }

    /// A child of [`SERVER`] as Codex starts a command, with these variables added.
    pub fn start_command(&self, variables: &[(&str, &str)]) -> u32 {
        let pid = self.fork(SERVER);
        self.setsid(pid);
        self.set_environment(pid, variables);
        self.exec(pid, "bash");
        pid
    }

    /// A child of [`SERVER`] as Codex starts an MCP server.
    pub fn start_mcp_server(&self) -> u32 {
        let pid = self.fork(SERVER);
        self.setpgid(pid);
        self.clear_environment(pid);
        self.set_environment(pid, &[("PATH", "/bin"), ("HOME", "/home"), ("LANG", "C")]);
        self.exec(pid, "node");
        pid
    }

    pub fn fork(&self, parent: u32) -> u32 {
        let pid = {
            let mut kernel = self.kernel();
            kernel.last_pid += 1;
            kernel.last_pid
        };
        self.fork_as(parent, pid);
        pid
    }

    /// For a test that uses an id again.
    pub fn fork_as(&self, parent: u32, pid: u32) {
        let now = self.now();
        let mut kernel = self.kernel();
        let mut child = Entry { survives_signals: false, ..kernel.entries[&parent].clone() };
        child.process.identity = Identity { pid, started: now - now % kernel.system.clock_step() };
        child.process.parent = parent;
        let version = kernel.next_serial();
        child.process.lineage = child.process.lineage.map(|parent| Lineage {
            id: version.into(),
            parent_id: parent.id,
            version,
            parent_version: kernel.tells_parent_version.then_some(parent.version),
        });
        assert!(kernel.entries.insert(pid, child).is_none(), "process {pid} is alive");
    }

    /// Does nothing on Windows.
    pub fn setsid(&self, pid: u32) {
        if self.system() != System::Windows {
            self.change(pid, |entry| (entry.process.session, entry.process.group) = (pid, pid));
        }
    }

    /// Does nothing on Windows.
    pub fn setpgid(&self, pid: u32) {
        if self.system() != System::Windows {
            self.change(pid, |entry| entry.process.group = pid);
        }
    }

    /// As a shell starts a job that was typed into its terminal. Does nothing on Windows.
    pub fn bring_to_foreground(&self, pid: u32) {
        self.setpgid(pid);
        self.change(pid, |entry| entry.process.is_foreground = entry.process.leads_group());
    }

    /// A path in `/bin` or `/usr/bin` names a system program, whose environment macOS hides.
    pub fn exec(&self, pid: u32, program: &str) {
        let version = self.kernel().next_serial();
        self.change(pid, |entry| {
            entry.process.name = program.rsplit('/').next().unwrap_or(program).chars().take(15).collect();
            entry.is_system_program = program.starts_with("/bin/") || program.starts_with("/usr/bin/");
            if let Some(lineage) = &mut entry.process.lineage {
                lineage.version = version;
                if entry.process.parent == INIT {
                    lineage.parent_id = LAUNCHD.id;
                }
            }
        });
    }

    /// Adds to what it has.
    pub fn set_environment(&self, pid: u32, variables: &[(&str, &str)]) {
        let variables = variables.iter().map(|&(name, value)| (name.into(), value.into()));
        self.change(pid, |entry| entry.environment.extend(variables));
    }

    pub fn clear_environment(&self, pid: u32) {
        self.change(pid, |entry| entry.environment.clear());
    }

    /// Like a process of another user, or one that waits for a dead disk.
    pub fn survive_signals(&self, pid: u32) {
        self.change(pid, |entry| entry.survives_signals = true);
    }

    /// The first half of an exit on macOS: it is no longer listed, and its children still name it.
    pub fn begin_exit(&self, pid: u32) {
        self.kernel().entries.remove(&pid);
    }

    /// Does nothing if it has ended already.
    pub fn exit(&self, pid: u32) {
        let mut kernel = self.kernel();
        kernel.entries.remove(&pid);
        let reaper = [GUARDIAN + 1, GUARDIAN].into_iter().find(|guardian| kernel.entries.contains_key(guardian));
        let system = kernel.system;
        for orphan in kernel.entries.values_mut().filter(|entry| entry.process.parent == pid) {
            orphan.process.parent = match system {
                System::Linux if orphan.is_held => {
                    reaper.filter(|&it| it != orphan.process.identity.pid).unwrap_or(INIT)
                }
                System::Linux | System::MacOs => INIT,
                System::Windows => pid,
            };
        }
    }

    pub fn is_alive(&self, pid: u32) -> bool {
        self.kernel().entries.contains_key(&pid)
    }

    /// Every signal that reached a process, with that process's id.
    pub fn signals(&self) -> Vec<(u32, i32)> {
        self.kernel().signals.clone()
    }

    pub fn advance(&self, time: std::time::Duration) {
        self.kernel().clock += time.as_micros() as u64;
    }

    /// Start times on Linux count from the boot, and do not notice.
    pub fn set_clock_back(&self, time: std::time::Duration) {
        let mut kernel = self.kernel();
        if kernel.system != System::Linux {
            kernel.set_back += time.as_micros() as u64;
        }
    }

    /// As before xnu-11417.
    pub fn withhold_parent_versions(&self) {
        self.kernel().tells_parent_version = false;
    }

    /// As when the app has run out of descriptors.
    pub fn fail_lists(&self, is_failing: bool) {
        self.kernel().is_failing = is_failing;
    }

    fn change(&self, pid: u32, change: impl FnOnce(&mut Entry)) {
        change(self.kernel().entries.get_mut(&pid).unwrap_or_else(|| panic!("process {pid} is not alive")));
    }

    fn kernel(&self) -> MutexGuard<'_, Kernel> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl ProcessTable for Simulated {
    fn system(&self) -> System {
        self.kernel().system
    }

    fn now(&self) -> u64 {
        let mut kernel = self.kernel();
        kernel.clock += STEP;
        kernel.clock - kernel.set_back
    }

    fn steady_now(&self) -> u64 {
        self.kernel().clock
    }

    fn list(&self, _: u32, leaves: &[Process]) -> io::Result<Vec<Process>> {
        let kernel = self.kernel();
        if kernel.is_failing {
            return Err(io::Error::other("too many open files"));
        }
        let is_below_leaf = |entry: &Entry| {
            let parent_of = |entry: &&Entry| kernel.entries.get(&entry.process.parent);
            std::iter::successors(parent_of(&entry), parent_of).any(|above| leaves.contains(&above.process))
        };
        let is_listed = |entry: &&Entry| match kernel.system {
            System::Linux => entry.is_held && !is_below_leaf(entry),
            System::MacOs => true,
            System::Windows => entry.is_held,
        };
        Ok(kernel.entries.values().rev().filter(is_listed).map(|entry| entry.process.clone()).collect())
    }

    fn environment(&self, pid: u32) -> Vec<u8> {
        let kernel = self.kernel();
        let entry = kernel.entries.get(&pid).filter(|entry| kernel.system != System::MacOs || !entry.is_system_program);
        let variables = entry.into_iter().flat_map(|entry| &entry.environment);
        variables.flat_map(|(name, value)| format!("{name}={value}\0").into_bytes()).collect()
    }

    fn signal(&self, process: Identity, signal: i32) {
        let mut kernel = self.kernel();
        let Some(entry) = kernel.entries.get(&process.pid).filter(|it| it.process.identity == process) else { return };
        let ends = signal == KILL && !entry.survives_signals;
        kernel.signals.push((process.pid, signal));
        drop(kernel);
        if ends {
            self.exit(process.pid);
        }
    }
}
