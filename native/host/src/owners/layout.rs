//! Where each process stands in the tree, by parent ids alone.

use std::collections::{HashMap, HashSet};
use std::io;

use codex_guardian::table::{Identity, Process, ProcessTable, System};

use super::Role;
use super::environment::Environment;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Place {
    /// A guardian, a wrapper, the server, or anything else that they ran before the first thread. Nothing owns these.
    Trunk(Role),
    /// Of any process of the trunk that may be Codex.
    ChildOfServer,
    /// Its parent has died.
    Orphan,
    /// Its parent is alive, and is not part of the trunk.
    Below(u32),
}

pub struct Layout<'a> {
    /// Parents come first. The orphans come last, oldest first.
    pub places: Vec<(&'a Process, Place)>,
    /// The trunk without the guardians.
    pub servers: Vec<&'a Process>,
    pub server_environment: &'a Environment,
}

/// What is kept from look to look about the guardian and the server.
pub struct Landmarks {
    system: System,
    pub guardian: u32,
    guardian_started: Option<u64>,
    /// What the guardian started, which may be a wrapper.
    program: u32,
    /// Those of the trunk that have had a command as their child.
    parents_of_commands: HashSet<Identity>,
    /// The server was running by then, and had started no command or terminal.
    up_since: Option<u64>,
    /// Whose `server_environment` is, once that cannot `exec` any more.
    environment_owner: Option<Identity>,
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
            parents_of_commands: HashSet::new(),
            up_since: None,
            environment_owner: None,
            server_environment: Environment::default(),
        }
    }

    pub fn note_server_is_up(&mut self, at: u64) {
        self.up_since = Some(self.up_since.map_or(at, |earlier| earlier.min(at)));
    }

    /// Until then Codex may be below what looks like one of its children.
    pub fn is_server_up(&self) -> bool {
        self.up_since.is_some()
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

        let guardians = self.find_guardians(&by_pid, &children)?;
        let is_held = |program: &&Process| guardians.iter().any(|guardian| guardian.identity.pid == program.parent);
        let program = by_pid.get(&self.program).copied().filter(is_held);
        let mut servers = self.find_servers(program, &children);
        let codex = self.find_codex(table, &servers, &children);
        let parent_in_trunk = |child: &&Process| servers.iter().copied().find(|it| it.identity.pid == child.parent);
        let path: Vec<&Process> = std::iter::successors(codex, parent_in_trunk).take(servers.len()).collect();
        if !self.is_server_up() {
            servers.retain(|process| path.contains(process));
        }

        let mut tree = Tree { places: Vec::new(), placed: HashSet::new(), children: &children };
        guardians.iter().for_each(|guardian| tree.place(guardian, Place::Trunk(Role::Guardian)));
        for process in &servers {
            tree.place(process, Place::Trunk(if path.contains(process) { Role::Server } else { Role::Other }));
        }
        // A wrapper with a pid namespace adopts orphans, so its children are not the server's.
        let may_be_codex = |process: &&&Process| codex == Some(**process) || !path.contains(process);
        for child in servers.iter().filter(may_be_codex).flat_map(|server| children.of(server)) {
            if !servers.contains(child) {
                tree.place_with_descendants(child, Place::ChildOfServer);
            }
        }
        let is_in_trunk = |process: &Process| guardians.contains(&process) || servers.contains(&process);
        for process in by_age {
            let is_orphan = match (system, parent_of(process)) {
                // A parent that is exiting leaves the list some time before launchd adopts its children.
                (System::MacOs, parent) => (parent.is_none() || process.parent <= 1) && is_known(process),
                (_, parent) => parent.is_none_or(|parent| is_in_trunk(parent)),
            };
            if is_orphan && !is_in_trunk(process) {
                tree.place_with_descendants(process, Place::Orphan);
            }
        }
        Ok(Layout { places: tree.places, servers, server_environment: &self.server_environment })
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

    /// The program and all that ran below it before the server was asked for anything, by depth. Codex is among them
    /// whatever it is named, and no command is.
    fn find_servers<'a>(&self, program: Option<&'a Process>, children: &Children<'a>) -> Vec<&'a Process> {
        let is_early = |parent: &Process, child: &Process| match (self.up_since, self.system) {
            (Some(up_since), _) => child.identity.started < up_since,
            // With no thread there is nothing to own. This only keeps another Codex in a terminal from being listed as
            // the server.
            (None, _) if !is_codex(&parent.name) => true,
            (None, System::Windows) => is_codex(&child.name) || child.name.starts_with("node"),
            (None, _) => child.group == parent.group,
        };
        let (mut servers, mut next) = (Vec::from_iter(program), 0);
        while let Some(&parent) = servers.get(next) {
            let early = children.of(parent).iter().filter(|child| is_early(parent, child) && Some(**child) != program);
            servers.extend(early);
            next += 1;
        }
        servers
    }

    /// The deepest one that has started a command. Until one has, the names are the best guess, and a wrong guess
    /// leaves no command without its owner.
    fn find_codex<'a>(
        &mut self,
        table: &dyn ProcessTable,
        servers: &[&'a Process],
        children: &Children<'a>,
    ) -> Option<&'a Process> {
        let environment_of = |process: &Process| Environment::parse(&table.environment(process.identity.pid));
        let is_known = |it: &&Process| self.parents_of_commands.contains(&it.identity) || is_codex(&it.name);
        let guess = servers.iter().rposition(is_known).unwrap_or(0);
        let has_command = |parent: &&Process| {
            let mut late = children.of(parent).iter().filter(|child| !servers.contains(child));
            late.any(|child| environment_of(child).ids(&environment_of(parent)).is_some_and(|it| it.thread.is_some()))
        };
        let proven = servers.iter().copied().skip(guess + 1).rfind(has_command);
        self.parents_of_commands.extend(proven.map(|codex| codex.identity));
        let codex = proven.or(servers.get(guess).copied())?;
        if self.environment_owner != Some(codex.identity) || self.server_environment.is_empty() {
            self.server_environment = environment_of(codex);
            self.environment_owner = self.up_since.map(|_| codex.identity);
        }
        Some(codex)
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
