//! Where each process stands in the tree, by parent ids alone.

use std::collections::{HashMap, HashSet};
use std::io;

use codex_guardian::table::{Identity, Process, ProcessTable, System};

use super::Role;
use super::environment::Environment;

/// Such as `sh`, two of `bwrap`, and `node`.
const MAX_WRAPPERS: usize = 8;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Place {
    /// A guardian, a wrapper or the server. Nothing owns these.
    Trunk(Role),
    ChildOfServer,
    /// Its parent has died.
    Orphan,
    /// Its parent is alive, and is not part of the trunk.
    Below(u32),
}

pub struct Layout<'a> {
    /// Parents come first. The orphans come last, oldest first.
    pub places: Vec<(&'a Process, Place)>,
    pub server: Option<&'a Process>,
    pub server_environment: &'a Environment,
}

/// What is kept from look to look about the guardian and the server.
pub struct Landmarks {
    system: System,
    pub guardian: u32,
    guardian_started: Option<u64>,
    /// What the guardian started, which may be a wrapper.
    program: u32,
    /// From the program down to Codex, once that has been found by its name.
    path_to_codex: Vec<Identity>,
    is_path_final: bool,
    /// The server was running by then, and had started no command.
    up_since: u64,
    server_environment: Environment,
}

/// Oldest first.
struct Children<'a>(HashMap<u32, Vec<&'a Process>>);

impl<'a> Children<'a> {
    fn of(&self, parent: &Process) -> &[&'a Process] {
        self.0.get(&parent.identity.pid).map_or(&[], Vec::as_slice)
    }
}

impl Landmarks {
    pub fn new(system: System, guardian: u32, program: u32) -> Self {
        Self {
            system,
            guardian,
            guardian_started: None,
            program,
            path_to_codex: Vec::new(),
            is_path_final: false,
            up_since: u64::MAX,
            server_environment: Environment::default(),
        }
    }

    pub fn note_server_is_up(&mut self, at: u64) {
        self.up_since = self.up_since.min(at);
    }

    /// On macOS `processes` are all that the machine runs, and `is_known` tells the tree's orphans from the rest.
    pub fn lay_out<'a>(
        &'a mut self,
        table: &dyn ProcessTable,
        processes: &'a [Process],
        is_known: impl Fn(&Process) -> bool,
    ) -> io::Result<Layout<'a>> {
        let by_pid: HashMap<u32, &Process> = processes.iter().map(|process| (process.identity.pid, process)).collect();
        let mut by_age: Vec<&Process> = processes.iter().collect();
        by_age.sort_by_key(|process| (process.identity.started, process.identity.pid));
        // Windows keeps a dead parent's id, which a younger process may have by now.
        let system = self.system;
        let parent_of = |child: &Process| {
            let parent = by_pid.get(&child.parent).filter(|parent| parent.identity != child.identity);
            parent.filter(|parent| system != System::Windows || parent.identity.started <= child.identity.started)
        };
        let mut children = Children(HashMap::new());
        for &child in by_age.iter().filter(|child| parent_of(child).is_some()) {
            children.0.entry(child.parent).or_default().push(child);
        }

        let was_path_final = self.is_path_final;
        let guardians = self.find_guardians(&by_pid, &children)?;
        let servers = self.find_servers(&by_pid, &children, &guardians);
        let is_codex_found = !self.path_to_codex.is_empty();
        let server = if is_codex_found { servers.last() } else { servers.first() }.copied();
        if let Some(server) = server.filter(|_| !was_path_final || self.server_environment.is_empty()) {
            self.server_environment = Environment::parse(&table.environment(server.identity.pid));
        }

        let mut tree = Tree { places: Vec::new(), placed: HashSet::new(), children: &children };
        guardians.iter().for_each(|guardian| tree.place(guardian, Place::Trunk(Role::Guardian)));
        for (depth, process) in servers.iter().enumerate() {
            tree.place(process, Place::Trunk(if is_codex_found || depth == 0 { Role::Server } else { Role::Other }));
        }
        // A wrapper with a pid namespace adopts orphans, so its children are not the server's.
        let is_server = |it: &&&Process| self.path_to_codex.last().is_none_or(|codex| *codex == it.identity);
        for child in servers.iter().filter(is_server).flat_map(|server| children.of(server)) {
            tree.place_with_descendants(child, Place::ChildOfServer);
        }
        let is_in_trunk = |process: &Process| guardians.contains(&process) || servers.contains(&process);
        for process in by_age {
            let is_orphan = match (system, parent_of(process)) {
                (System::MacOs, _) => process.parent <= 1 && is_known(process),
                (_, parent) => parent.is_none_or(|parent| is_in_trunk(parent)),
            };
            if is_orphan {
                tree.place_with_descendants(process, Place::Orphan);
            }
        }
        Ok(Layout { places: tree.places, server, server_environment: &self.server_environment })
    }

    fn find_guardians<'a>(
        &mut self,
        by_pid: &HashMap<u32, &'a Process>,
        children: &Children<'a>,
    ) -> io::Result<Vec<&'a Process>> {
        let found = by_pid.get(&self.guardian).copied();
        let outer = found
            .filter(|it| *self.guardian_started.get_or_insert(it.identity.started) == it.identity.started)
            .ok_or_else(|| io::Error::new(io::ErrorKind::NotFound, "the guardian is gone"))?;
        let is_inner = |it: &&Process| self.system == System::Linux && it.name == outer.name;
        let inner = children.of(outer).first().copied().filter(is_inner).filter(|it| it.identity.pid != self.program);
        Ok([outer].into_iter().chain(inner).collect())
    }

    /// The program, and what leads from it to Codex.
    fn find_servers<'a>(
        &mut self,
        by_pid: &HashMap<u32, &'a Process>,
        children: &Children<'a>,
        guardians: &[&Process],
    ) -> Vec<&'a Process> {
        if self.is_path_final {
            let find = |known: &Identity| by_pid.get(&known.pid).copied().filter(|it| it.identity == *known);
            return self.path_to_codex.iter().filter_map(find).collect();
        }
        self.path_to_codex.clear();
        let is_held = |program: &&Process| guardians.iter().any(|guardian| guardian.identity.pid == program.parent);
        let Some(program) = by_pid.get(&self.program).copied().filter(is_held) else { return Vec::new() };
        if let Some(path) = self.search_codex(program, children, MAX_WRAPPERS) {
            self.path_to_codex = path.iter().map(|process| process.identity).collect();
            // Before the first thread, a wrapper may not have started Codex yet.
            self.is_path_final = self.up_since != u64::MAX;
            return path;
        }
        // Under another name, the server can be any of those that ran before the first thread.
        let eldest = |parent: &&Process| children.of(parent).first().copied().filter(|it| self.is_early(it));
        std::iter::successors(Some(program), eldest).take(MAX_WRAPPERS).collect()
    }

    /// The deepest one, as a wrapper is often named `codex` too.
    fn search_codex<'a>(&self, from: &'a Process, children: &Children<'a>, depth: usize) -> Option<Vec<&'a Process>> {
        // Codex's own children are no wrappers, even if another Codex runs in one of its terminals.
        let may_wrap = |child: &Process| match self.system {
            _ if !is_codex(&from.name) => true,
            System::Windows => is_codex(&child.name) || child.name.starts_with("node"),
            System::Linux | System::MacOs => child.group == from.group,
        };
        let early = children.of(from).iter().filter(|child| depth > 0 && self.is_early(child) && may_wrap(child));
        let below = early.into_iter().find_map(|child| self.search_codex(child, children, depth - 1));
        let below = below.or_else(|| is_codex(&from.name).then(Vec::new))?;
        Some([from].into_iter().chain(below).collect())
    }

    fn is_early(&self, process: &Process) -> bool {
        process.identity.started < self.up_since
    }
}

/// Release archives name the program after its target, such as `codex-aarch64-apple-darwin`.
fn is_codex(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    matches!(name.as_str(), "codex" | "codex.exe")
        || ["codex-x86_64", "codex-aarch64", "codex-app-serv"].iter().any(|prefix| name.starts_with(prefix))
}

struct Tree<'a, 'c> {
    places: Vec<(&'a Process, Place)>,
    placed: HashSet<u32>,
    children: &'c Children<'a>,
}

impl<'a> Tree<'a, '_> {
    fn place(&mut self, process: &'a Process, place: Place) {
        if self.placed.insert(process.identity.pid) {
            self.places.push((process, place));
        }
    }

    fn place_with_descendants(&mut self, root: &'a Process, place: Place) {
        let mut next = self.places.len();
        self.place(root, place);
        while let Some(&(parent, _)) = self.places.get(next) {
            self.children.of(parent).iter().for_each(|child| self.place(child, Place::Below(parent.identity.pid)));
            next += 1;
        }
    }
}
