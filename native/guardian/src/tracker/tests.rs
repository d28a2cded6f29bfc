use std::cell::RefCell;

use super::*;

const MARKER: &str = "TREE=1";
const LAUNCHD: u32 = 1;
const PROGRAM: u32 = 10;

/// A kernel, as far as the tracker can tell.
#[derive(Default)]
struct Simulated {
    processes: RefCell<Vec<(Process, bool)>>,
    signalled: RefCell<Vec<u32>>,
    clock: RefCell<u64>,
    has_unique_ids: bool,
}

impl Simulated {
    fn with_program(has_unique_ids: bool) -> Self {
        let table = Self { has_unique_ids, ..Self::default() };
        table.fork(0, LAUNCHD);
        table.fork(LAUNCHD, PROGRAM);
        table.change(PROGRAM, |(process, is_marked)| (process.session, *is_marked) = (PROGRAM, true));
        table
    }

    fn fork(&self, parent: u32, pid: u32) {
        let started = self.clock.replace_with(|now| *now + 1);
        let above = self.processes.borrow().iter().find(|(process, _)| process.identity.pid == parent).cloned();
        let (session, parent_unique_id, is_marked) =
            above.map_or((pid, None, false), |(above, is_marked)| (above.session, above.unique_id, is_marked));
        let unique_id = self.has_unique_ids.then_some(started);
        let process = Process { identity: Identity { pid, started }, parent, session, unique_id, parent_unique_id };
        self.processes.borrow_mut().push((process, is_marked));
    }

    fn change(&self, pid: u32, change: impl FnOnce(&mut (Process, bool))) {
        change(self.processes.borrow_mut().iter_mut().find(|(process, _)| process.identity.pid == pid).unwrap());
    }

    fn setsid(&self, pid: u32) {
        self.change(pid, |(process, _)| process.session = pid);
    }

    fn clear_environment(&self, pid: u32) {
        self.change(pid, |(_, is_marked)| *is_marked = false);
    }

    fn exit(&self, pid: u32) {
        let mut processes = self.processes.borrow_mut();
        processes.retain(|(process, _)| process.identity.pid != pid);
        processes
            .iter_mut()
            .filter(|(process, _)| process.parent == pid)
            .for_each(|(orphan, _)| orphan.parent = LAUNCHD);
    }
}

impl ProcessTable for &Simulated {
    fn list(&self) -> Vec<Process> {
        self.processes.borrow().iter().rev().map(|(process, _)| process.clone()).collect()
    }
    fn find(&self, pid: u32) -> Option<Process> {
        self.list().into_iter().find(|process| process.identity.pid == pid)
    }
    fn environment(&self, pid: u32) -> Vec<u8> {
        let is_marked =
            self.processes.borrow().iter().any(|(process, is_marked)| process.identity.pid == pid && *is_marked);
        if is_marked { format!("A=b\0{MARKER}\0").into() } else { format!("{MARKER}2\0").into() }
    }
    fn signal(&self, pid: u32, _: i32) {
        self.signalled.borrow_mut().push(pid);
    }
}

fn members_after_look(tracker: &mut Tracker<impl ProcessTable>) -> Vec<u32> {
    tracker.look();
    let mut members = tracker.members();
    members.sort_unstable();
    members
}

#[test]
fn a_member_stays_one_when_it_leaves_its_session_environment_and_parent() {
    let table = Simulated::with_program(false);
    let mut tracker = Tracker::new(&table, PROGRAM, MARKER.into());
    for (parent, child) in [(PROGRAM, 11), (11, 12)] {
        table.fork(parent, child);
        table.setsid(child);
        table.clear_environment(child);
    }
    table.fork(LAUNCHD, 13);
    assert_eq!(members_after_look(&mut tracker), [PROGRAM, 11, 12]);
    table.exit(11);
    table.exit(PROGRAM);
    assert_eq!(members_after_look(&mut tracker), [12]);
}

#[test]
fn a_fast_double_fork_is_caught_by_whatever_it_keeps() {
    // Whether it leaves the session, clears the environment, was seen halfway with unique ids, and is caught.
    for (leaves, clears, was_seen, is_caught) in
        [(false, true, false, true), (true, false, false, true), (true, true, true, true), (true, true, false, false)]
    {
        let table = Simulated::with_program(true);
        let mut tracker = Tracker::new(&table, PROGRAM, MARKER.into());
        table.fork(PROGRAM, 11);
        if was_seen {
            tracker.look();
        }
        table.fork(11, 12);
        if leaves {
            table.setsid(12);
        }
        if clears {
            table.clear_environment(12);
        }
        table.exit(11);
        assert_eq!(members_after_look(&mut tracker).contains(&12), is_caught, "{leaves} {clears} {was_seen}");
    }
}

#[test]
fn a_stranger_with_a_members_old_id_is_neither_signalled_nor_adopted() {
    let table = Simulated::with_program(true);
    let mut tracker = Tracker::new(&table, PROGRAM, MARKER.into());
    table.fork(PROGRAM, 11);
    table.setsid(11);
    assert_eq!(tracker.look(), [11]);

    table.exit(11);
    table.fork(LAUNCHD, 11);
    table.setsid(11);
    table.fork(11, 12);
    tracker.signal_members(9);
    assert_eq!(*table.signalled.borrow(), [PROGRAM]);
    assert_eq!(members_after_look(&mut tracker), [PROGRAM]);
}

#[test]
fn a_marked_process_in_a_foreign_session_does_not_bring_its_neighbours() {
    let table = Simulated::with_program(false);
    let mut tracker = Tracker::new(&table, PROGRAM, MARKER.into());
    table.fork(LAUNCHD, 11);
    table.change(11, |(_, is_marked)| *is_marked = true);
    table.fork(LAUNCHD, 12);
    tracker.look();
    assert_eq!(members_after_look(&mut tracker), [PROGRAM, 11]);
}

#[test]
fn a_program_that_is_gone_before_the_first_look_still_leads_to_its_orphans() {
    let table = Simulated::with_program(false);
    table.fork(PROGRAM, 11);
    table.clear_environment(11);
    table.exit(PROGRAM);
    assert_eq!(members_after_look(&mut Tracker::new(&table, PROGRAM, MARKER.into())), [11]);
}

/// Real processes with no subreaper above them, as on macOS.
#[cfg(target_os = "linux")]
mod real {
    use std::fs;
    use std::io::{BufRead, BufReader};
    use std::process::{Command, Stdio};
    use std::time::{Duration, Instant};

    use super::*;

    struct ProcFs;

    impl ProcessTable for ProcFs {
        fn list(&self) -> Vec<Process> {
            let entries = fs::read_dir("/proc").unwrap().flatten();
            entries.filter_map(|entry| self.find(entry.file_name().to_str()?.parse().ok()?)).collect()
        }
        fn find(&self, pid: u32) -> Option<Process> {
            let stat = fs::read_to_string(format!("/proc/{pid}/stat")).ok()?;
            let fields: Vec<&str> = stat.rsplit_once(") ")?.1.split(' ').collect();
            (fields[0] != "Z").then_some(Process {
                identity: Identity { pid, started: fields[19].parse().ok()? },
                parent: fields[1].parse().ok()?,
                session: fields[3].parse().ok()?,
                unique_id: None,
                parent_unique_id: None,
            })
        }
        fn environment(&self, pid: u32) -> Vec<u8> {
            fs::read(format!("/proc/{pid}/environ")).unwrap_or_default()
        }
        fn signal(&self, pid: u32, signal: i32) {
            // SAFETY: this takes no pointer.
            unsafe { libc::kill(pid.cast_signed(), signal) };
        }
    }

    #[test]
    fn orphans_daemons_and_stopped_processes_are_ended_and_a_bystander_is_not() {
        let stay = "sh -c 'echo $$; exec sleep 30'";
        let script = format!("{stay} & setsid env -i {stay} & (env -i {stay} &); (setsid {stay} &); read line");
        let tree = std::process::id().to_string();
        let mut program = Command::new("setsid")
            .args(["sh", "-c", &script])
            .env("TREE", &tree)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let mut bystander = Command::new("sleep").arg("30").spawn().unwrap();
        let lines = BufReader::new(program.stdout.take().unwrap()).lines();
        let mut expected: Vec<u32> = lines.take(4).map(|line| line.unwrap().parse().unwrap()).collect();
        // Only `sleep` is left of each once it has been executed, and its environment can be read.
        while !expected.iter().all(|pid| fs::read(format!("/proc/{pid}/cmdline")).unwrap().starts_with(b"sleep")) {}

        let mut tracker = Tracker::new(ProcFs, program.id(), format!("TREE={tree}"));
        tracker.look();
        program.wait().unwrap();
        expected.sort_unstable();
        assert_eq!(members_after_look(&mut tracker), expected);

        ProcFs.signal(expected[0], libc::SIGSTOP);
        tracker.signal_members(libc::SIGKILL);
        let deadline = Instant::now() + Duration::from_secs(20);
        while expected.iter().any(|&pid| ProcFs.find(pid).is_some()) {
            assert!(Instant::now() < deadline);
        }
        assert!(bystander.try_wait().unwrap().is_none());
        bystander.kill().unwrap();
        bystander.wait().unwrap();
    }
}
