use super::*;
use crate::simulated::{INIT as LAUNCHD, SERVER as PROGRAM, Simulated};
use crate::table::System;

fn members_after_look(tracker: &mut Tracker<impl ProcessTable>) -> Vec<u32> {
    tracker.look();
    let mut members = tracker.members();
    members.sort_unstable();
    members
}

#[test]
fn a_member_stays_one_when_it_leaves_its_session_environment_and_parent() {
    let table = Simulated::new(System::MacOs);
    let mut tracker = table.tracker();
    for (parent, child) in [(PROGRAM, 21), (21, 22)] {
        table.fork_as(parent, child);
        table.setsid(child);
        table.clear_environment(child);
    }
    table.fork_as(LAUNCHD, 23);
    assert_eq!(members_after_look(&mut tracker), [PROGRAM, 21, 22]);
    table.exit(21);
    table.exit(PROGRAM);
    assert_eq!(members_after_look(&mut tracker), [22]);
}

#[test]
fn a_fast_double_fork_is_caught_by_whatever_it_keeps() {
    // Whether it leaves the session, clears the environment, was seen halfway with unique ids, and is caught.
    for (leaves, clears, was_seen, is_caught) in
        [(false, true, false, true), (true, false, false, true), (true, true, true, true), (true, true, false, false)]
    {
        let table = Simulated::new(System::MacOs);
        let mut tracker = table.tracker();
        table.fork_as(PROGRAM, 21);
        if was_seen {
            tracker.look();
        }
        table.fork_as(21, 22);
        if leaves {
            table.setsid(22);
        }
        if clears {
            table.clear_environment(22);
        }
        table.exit(21);
        assert_eq!(members_after_look(&mut tracker).contains(&22), is_caught, "{leaves} {clears} {was_seen}");
    }
}

#[test]
fn an_orphan_that_runs_another_program_is_known_by_its_parents_version() {
    // Neither shows the marker: one descends from an MCP server, and the other is a system program.
    for (is_of_mcp_server, program) in [(true, "chromium"), (false, "/bin/sleep")] {
        for is_old_kernel in [false, true] {
            let table = Simulated::new(System::MacOs);
            if is_old_kernel {
                table.withhold_parent_versions();
            }
            let mut tracker = table.tracker();
            let parent = if is_of_mcp_server { table.start_mcp_server() } else { table.start_command(&[]) };
            tracker.look();
            let daemon = table.fork(parent);
            table.setsid(daemon);
            table.exit(parent);
            table.exec(daemon, program);
            let stranger = table.fork(LAUNCHD);
            let members = members_after_look(&mut tracker);
            assert_eq!((members.contains(&daemon), members.contains(&stranger)), (!is_old_kernel, false));
        }
    }
}

#[test]
fn what_starts_after_the_clock_was_set_back_is_a_member() {
    let table = Simulated::new(System::MacOs);
    let mut tracker = table.tracker();
    table.set_clock_back(std::time::Duration::from_secs(3600));
    let command = table.start_command(&[]);
    table.exec(command, "/bin/zsh");
    let child = table.fork(command);
    assert_eq!(members_after_look(&mut tracker), [PROGRAM, command, child]);
}

#[test]
fn what_a_program_leaves_in_its_own_group_is_reported() {
    let table = Simulated::new(System::MacOs);
    let mut tracker = table.tracker();
    let child = table.fork(PROGRAM);
    tracker.look();
    table.exit(PROGRAM);
    tracker.look();
    assert!(matches!(tracker.new_orphans()[..], [Report::Orphan { process, ancestor: None }] if process.pid == child));
}

#[test]
fn a_stranger_with_a_members_old_id_is_neither_signalled_nor_adopted() {
    let table = Simulated::new(System::MacOs);
    let mut tracker = table.tracker();
    table.fork_as(PROGRAM, 21);
    table.setsid(21);
    assert_eq!(tracker.look(), [21]);

    table.exit(21);
    table.fork_as(LAUNCHD, 21);
    table.setsid(21);
    table.fork_as(21, 22);
    tracker.signal_members(15);
    assert_eq!(table.signals(), [(PROGRAM, 15)]);
    assert_eq!(members_after_look(&mut tracker), [PROGRAM]);
}

#[test]
fn a_marked_process_in_a_foreign_session_does_not_bring_its_neighbours() {
    let table = Simulated::new(System::MacOs);
    let mut tracker = table.tracker();
    table.fork_as(LAUNCHD, 21);
    table.set_environment(21, &[("CODEX_HOST_TREE", "1")]);
    table.fork_as(LAUNCHD, 22);
    tracker.look();
    assert_eq!(members_after_look(&mut tracker), [PROGRAM, 21]);
}

#[test]
fn a_program_that_is_gone_before_the_first_look_still_leads_to_its_orphans() {
    let table = Simulated::new(System::MacOs);
    table.fork_as(PROGRAM, 21);
    table.clear_environment(21);
    table.exit(PROGRAM);
    assert_eq!(members_after_look(&mut table.tracker()), [21]);
}

#[test]
fn an_orphan_is_reported_once_with_the_child_of_the_server_behind_a_wrapper() {
    let table = Simulated::new(System::MacOs);
    let mut tracker = table.tracker();
    let server = table.fork(PROGRAM);
    let command = table.fork(server);
    tracker.look();
    table.setsid(command);
    table.exec(command, "/bin/zsh");
    let daemon = table.fork(command);
    table.setsid(daemon);
    tracker.look();
    assert_eq!(tracker.new_orphans(), []);

    table.exit(command);
    table.exec(daemon, "/bin/sleep");
    tracker.look();
    let [report @ Report::Orphan { process, ancestor: Some(ancestor) }] = &tracker.new_orphans()[..] else { panic!() };
    assert_eq!((process.pid, ancestor.process.pid, ancestor.leads_session), (daemon, command, true));
    assert!(!report.is_traced());
    assert_eq!(serde_json::from_value::<Report>(serde_json::json!(report)).unwrap(), *report);
    tracker.look();
    assert_eq!(tracker.new_orphans(), []);
}

#[test]
fn a_look_that_fails_loses_no_member() {
    let table = Simulated::new(System::MacOs);
    let mut tracker = table.tracker();
    table.fail_lists(true);
    assert_eq!(members_after_look(&mut tracker), [PROGRAM]);
}

/// Real processes with no subreaper above them, as on macOS.
#[cfg(target_os = "linux")]
mod real {
    use std::fs;
    use std::io::{BufRead, BufReader};
    use std::process::{Command, Stdio};
    use std::time::{Duration, Instant};

    use super::*;
    use crate::tree::SystemTable;
    use crate::tree::proc_walk::find;

    struct ProcFs;

    impl ProcessTable for ProcFs {
        fn system(&self) -> System {
            System::MacOs
        }
        fn now(&self) -> u64 {
            SystemTable.now()
        }
        fn list(&self, _: u32, _: &[Process]) -> std::io::Result<Vec<Process>> {
            let entries = fs::read_dir("/proc")?.flatten();
            let pids = entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok());
            Ok(pids.filter_map(|pid| find(pid).ok()?).collect())
        }
        fn environment(&self, pid: u32) -> Vec<u8> {
            SystemTable.environment(pid)
        }
        fn signal(&self, process: Identity, signal: i32) {
            SystemTable.signal(process, signal);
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

        ProcFs.signal(find(expected[0]).unwrap().unwrap().identity, libc::SIGSTOP);
        tracker.signal_members(libc::SIGKILL);
        let deadline = Instant::now() + Duration::from_secs(20);
        while expected.iter().any(|&pid| find(pid).unwrap().is_some()) {
            assert!(Instant::now() < deadline);
        }
        assert!(bystander.try_wait().unwrap().is_none());
        bystander.kill().unwrap();
        bystander.wait().unwrap();
    }
}
