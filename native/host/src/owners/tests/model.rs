//! Random histories, checked against who really started each process.

use std::collections::HashSet;

use proptest::prelude::*;
use proptest::sample::Index;

use super::*;

#[derive(Debug, Clone)]
enum Step {
    BeginTurn(Key),
    Run { thread: Key, is_announced: bool },
    StartMcpServer,
    StartTerminal,
    Fork(Index),
    Setsid(Index),
    Setpgid(Index),
    ClearEnvironment(Index),
    Daemonize(Index),
    Exit(Index),
    Wait(u64),
    Look,
    Sweep,
    StopCommand(Index),
    StopTurn(Index),
    Reopen(Key),
}

fn step() -> impl Strategy<Value = Step> {
    let (thread, any) = (|| A..=B, any::<Index>);
    prop_oneof![
        2 => thread().prop_map(Step::BeginTurn),
        6 => (thread(), prop::bool::weighted(0.8)).prop_map(|(thread, is_announced)| Step::Run { thread, is_announced }),
        1 => Just(Step::StartMcpServer),
        1 => Just(Step::StartTerminal),
        6 => any().prop_map(Step::Fork),
        2 => any().prop_map(Step::Setsid),
        1 => any().prop_map(Step::Setpgid),
        3 => any().prop_map(Step::ClearEnvironment),
        4 => any().prop_map(Step::Daemonize),
        5 => any().prop_map(Step::Exit),
        2 => prop_oneof![Just(1), Just(3), Just(30)].prop_map(Step::Wait),
        1 => Just(Step::Look),
        2 => Just(Step::Sweep),
        1 => any().prop_map(Step::StopCommand),
        2 => any().prop_map(Step::StopTurn),
        1 => thread().prop_map(Step::Reopen),
    ]
}

struct Started {
    thread: Key,
    turn: String,
    first_process: u32,
    is_announced: bool,
    has_ended: bool,
}

struct Model {
    world: World,
    /// An index is an item id.
    commands: Vec<Started>,
    /// With the index of the command, unless it is an MCP server's or a terminal's.
    processes: Vec<(u32, Option<usize>)>,
    without_ids: HashSet<u32>,
    serial: u32,
}

impl Model {
    fn take(&mut self, step: &Step) {
        let table = self.world.table.clone();
        self.processes.retain(|&(pid, _)| table.is_alive(pid));
        let pick = |index: &Index| (!self.processes.is_empty()).then(|| *index.get(&self.processes));
        let pick_command = |index: &Index| (!self.commands.is_empty()).then(|| index.index(self.commands.len()));
        match step {
            Step::BeginTurn(thread) => {
                // A command goes unannounced only if its turn is interrupted, and the host then sweeps.
                if self.commands.iter().any(|command| command.turn == self.world.turns[thread] && !command.is_announced)
                {
                    self.sweep();
                }
                self.begin(*thread);
            }
            &Step::Run { thread, is_announced } => self.run(thread, is_announced),
            Step::StartMcpServer => {
                self.world.note(Fact::McpStartup { thread: A, is_over: false });
                self.processes.push((table.start_mcp_server(), None));
                self.world.note(Fact::McpStartup { thread: A, is_over: true });
                self.world.sweep();
            }
            Step::StartTerminal => {
                self.processes.push((table.start_command(&[]), None));
                self.world.sweep();
            }
            Step::Fork(index) | Step::Daemonize(index) => {
                let Some((parent, command)) = pick(index) else { return };
                let child = if matches!(step, Step::Fork(_)) { table.fork(parent) } else { self.world.daemon(parent) };
                self.processes.push((child, command));
                if self.without_ids.contains(&parent) {
                    self.without_ids.insert(child);
                }
            }
            // The server's own children have their sessions and groups from the start.
            Step::Setsid(index) => pick(index).iter().filter(|it| it.1.is_some()).for_each(|it| table.setsid(it.0)),
            Step::Setpgid(index) => pick(index).iter().for_each(|&(pid, _)| table.setpgid(pid)),
            Step::ClearEnvironment(index) => {
                // What is left of a command that nothing ever told of, or of an MCP server, cannot be told apart.
                let Some((pid, Some(command))) = pick(index) else { return };
                if self.commands[command].is_announced {
                    table.clear_environment(pid);
                    self.without_ids.insert(pid);
                }
            }
            Step::Exit(index) => pick(index).iter().for_each(|&(pid, _)| table.exit(pid)),
            Step::Wait(seconds) => self.world.wait(*seconds),
            Step::Look => drop(self.world.owner(SERVER)),
            Step::Sweep => self.sweep(),
            Step::StopCommand(index) => {
                let Some(item) = pick_command(index).filter(|_| self.world.gives_item_ids) else { return };
                let thread = self.commands[item].thread;
                let what = Ended::Command { thread_id: id_of(thread), item_id: item.to_string() };
                self.end(thread, what, |index, _| index == item);
            }
            Step::StopTurn(index) => {
                let Some(item) = pick_command(index) else { return };
                let (thread, turn) = (self.commands[item].thread, self.commands[item].turn.clone());
                self.end(thread, Ended::Turn(turn.clone()), |_, command| command.turn == turn);
                if self.world.turns[&thread] == turn {
                    self.begin(thread);
                }
            }
            &Step::Reopen(thread) => {
                self.end(thread, Ended::Everything, |_, _| true);
                self.world.open(thread);
                self.begin(thread);
            }
        }
        self.world.watch();
        self.announce_completions();
    }

    fn begin(&mut self, thread: Key) {
        self.serial += 1;
        self.world.begin(thread, &format!("turn-{}", self.serial));
    }

    fn run(&mut self, thread: Key, is_announced: bool) {
        let (item, turn) = (self.commands.len(), self.world.turns[&thread].clone());
        let first_process = self.world.spawn(thread, &item.to_string());
        if is_announced {
            self.world.announce(thread, &item.to_string());
        }
        self.commands.push(Started { thread, turn, first_process, is_announced, has_ended: false });
        self.processes.push((first_process, Some(item)));
    }

    fn announce_completions(&mut self) {
        for (item, command) in self.commands.iter_mut().enumerate() {
            if command.is_announced && command.first_process != 0 && !self.world.table.is_alive(command.first_process) {
                self.world.complete(command.thread, &item.to_string(), std::mem::take(&mut command.first_process));
            }
        }
    }

    fn end(&mut self, thread: Key, what: Ended, is_meant: impl Fn(usize, &Started) -> bool) {
        for (index, command) in self.commands.iter_mut().enumerate().filter(|(_, command)| command.thread == thread) {
            command.has_ended |= is_meant(index, command);
        }
        self.world.note(Fact::Ended { thread, what });
        self.sweep();
    }

    fn sweep(&mut self) {
        let killed = self.world.sweep();
        for &(pid, command) in &self.processes {
            let command = command.map(|index| &self.commands[index]);
            let has_ended = command.is_some_and(|command| command.has_ended);
            let is_alive = self.world.table.is_alive(pid);
            if self.world.gives_item_ids {
                assert!(has_ended || !killed.contains(&pid), "process {pid} had rights");
                assert!(!(has_ended && is_alive) || self.without_ids.contains(&pid), "process {pid} has no rights");
            } else if killed.contains(&pid) {
                // Without item ids an orphan may be given to the wrong turn, but never to the wrong thread.
                let thread = command.expect("it is a command's").thread;
                assert!(self.has_lost_rights(thread), "process {pid} had rights");
            }
        }
        assert!(killed.iter().all(|pid| self.processes.iter().any(|(known, _)| known == pid)));
    }

    fn has_lost_rights(&self, thread: Key) -> bool {
        self.commands.iter().any(|command| command.thread == thread && command.has_ended)
    }
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn nothing_with_rights_is_killed_and_nothing_outlives_them(
        system in prop::sample::select(&SYSTEMS[..]),
        gives_item_ids in prop::bool::weighted(0.7),
        steps in prop::collection::vec(step(), 1..70),
    ) {
        let world = World { gives_item_ids, ..World::new(system) };
        let mut model = Model { world, commands: Vec::new(), processes: Vec::new(), without_ids: HashSet::new(), serial: 0 };
        steps.iter().for_each(|step| model.take(step));
        for thread in [A, B] {
            model.end(thread, Ended::Everything, |_, _| true);
        }
        for &(pid, command) in &model.processes {
            prop_assert!(command.is_none() || !model.world.table.is_alive(pid), "process {pid} outlived every thread");
        }
    }
}
