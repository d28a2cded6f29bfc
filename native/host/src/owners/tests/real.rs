//! Real processes. The test program runs itself as a guardian, a server, commands and daemons.
#![cfg(any(target_os = "linux", windows))]

use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::Instant;
use std::{env, process, thread};

use codex_guardian::tree::now;

use super::*;

const LIFETIME: Duration = Duration::from_secs(50);

/// The role is a second test filter, which matches nothing.
fn command_for(role: &str) -> Command {
    let mut command = Command::new(env::current_exe().unwrap());
    command.args(["--ignored", "--nocapture", "--exact", "owners::tests::real::fixture", role]);
    command
}

#[test]
#[ignore = "the tests below run it"]
#[expect(clippy::zombie_processes, reason = "leaving children behind is its purpose")]
fn fixture() {
    let role = env::args().nth(5).unwrap_or_default();
    thread::spawn(|| {
        thread::sleep(LIFETIME);
        process::exit(9);
    });
    match role.as_str() {
        "guardian" => system::hold_descendants(),
        "server" | "command" | "quitter" | "hider" | "daemon" | "relay" => system::leave_session(),
        "mcp" => {}
        _ => return,
    }
    println!("\n@{role} {}", process::id());
    match role.as_str() {
        "guardian" => drop(command_for("server").spawn().unwrap()),
        "server" => std::io::stdin().lines().for_each(|line| serve(&line.unwrap())),
        "command" => drop(command_for("quitter").spawn().unwrap().wait()),
        "quitter" | "hider" => {
            let mut daemon = command_for("daemon");
            if role == "hider" {
                daemon.env_clear();
            }
            daemon.spawn().unwrap();
            process::exit(0);
        }
        "relay" => {
            // Each passes on what is left of the first one's time.
            let deadline = env::var("DEADLINE").map_or(now() + 20 * SECOND, |text| text.parse().unwrap());
            if now() < deadline {
                command_for("relay").env("DEADLINE", deadline.to_string()).stdout(Stdio::null()).spawn().unwrap();
            }
            process::exit(0);
        }
        _ => {}
    }
    thread::sleep(LIFETIME);
}

fn serve(line: &str) {
    let mut command = command_for(line.split(' ').next().unwrap());
    if let [_, thread_id, item] = line.split(' ').collect::<Vec<_>>()[..] {
        command.envs([("CODEX_SESSION_ID", thread_id), ("CODEX_THREAD_ID", thread_id), ("CODEX_TOOL_CALL_ID", item)]);
    } else {
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
    }
    let mut child = command.stdin(Stdio::null()).spawn().unwrap();
    thread::spawn(move || child.wait());
}

#[cfg(target_os = "linux")]
mod system {
    const PR_SET_CHILD_SUBREAPER: i32 = 36;

    // SAFETY: these are the C library's signatures.
    unsafe extern "C" {
        fn prctl(option: i32, ...) -> i32;
        safe fn setsid() -> i32;
    }

    pub fn hold_descendants() {
        // SAFETY: this option takes a number.
        assert_eq!(unsafe { prctl(PR_SET_CHILD_SUBREAPER, 1u64) }, 0);
    }

    pub fn leave_session() {
        setsid();
    }
}

#[cfg(windows)]
mod system {
    use codex_guardian::tree::{identify, job_name};
    use windows_sys::Win32::System::JobObjects::{AssignProcessToJobObject, CreateJobObjectW};
    use windows_sys::Win32::System::Threading::GetCurrentProcess;

    pub fn hold_descendants() {
        let name = job_name(identify(std::process::id()).unwrap());
        // SAFETY: the name ends in NUL. The handle stays open for as long as this process runs.
        let status =
            unsafe { AssignProcessToJobObject(CreateJobObjectW(std::ptr::null(), name.as_ptr()), GetCurrentProcess()) };
        assert_ne!(status, 0);
    }

    pub fn leave_session() {}
}

struct Tree {
    guardian: Child,
    output: Lines<BufReader<ChildStdout>>,
    owners: Owners,
}

impl Tree {
    fn new() -> Self {
        let mut guardian = command_for("guardian").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let output = BufReader::new(guardian.stdout.take().unwrap()).lines();
        let mut tree = Self { guardian, output, owners: Owners::new(0, 0) };
        tree.owners = Owners::new(tree.guardian.id(), tree.next("server"));
        for thread in [A, B] {
            tree.note(Fact::Opening { thread });
            tree.note(Fact::TurnBegan { thread, thread_id: id_of(thread), turn: "turn".into() });
        }
        tree
    }

    fn note(&mut self, fact: Fact) {
        self.owners.note(now(), fact);
    }

    /// Waits for the next process of that role.
    fn next(&mut self, role: &str) -> u32 {
        let prefix = format!("@{role} ");
        self.output.find_map(|line| line.unwrap().strip_prefix(&prefix)?.parse().ok()).unwrap()
    }

    fn ask(&mut self, role: &str, rest: &str) -> u32 {
        self.guardian.stdin.as_mut().unwrap().write_all(format!("{role}{rest}\n").as_bytes()).unwrap();
        self.next(role)
    }

    fn run(&mut self, role: &str, thread: Key) -> u32 {
        let (thread_id, item_id, turn) = (id_of(thread), role.to_owned(), "turn".into());
        let rest = format!(" {thread_id} {item_id}");
        self.note(Fact::CommandStarted { thread, thread_id, item_id, turn, command: role.into(), cwd: "/".into() });
        self.ask(role, &rest)
    }

    fn stop(&mut self, thread: Key) {
        self.note(Fact::Ended { thread, what: Ended::Turn("turn".into()) });
        let deadline = Instant::now() + Duration::from_secs(15);
        while !self.owners.sweep().is_ok_and(|left| left.is_empty()) {
            assert!(Instant::now() < deadline);
        }
    }

    /// Without the guardian, the server, or a console's host.
    fn wait_until_only(&mut self, expected: &[u32]) -> Vec<Owned> {
        let deadline = Instant::now() + Duration::from_secs(15);
        loop {
            let mut all = self.owners.look().unwrap();
            all.retain(|owned| expected.contains(&owned.pid) || matches!(owned.role, Role::Command | Role::Detached));
            all.sort_by_key(|owned| expected.iter().position(|&pid| pid == owned.pid));
            if all.iter().map(|owned| &owned.pid).eq(expected) {
                return all;
            }
            assert!(Instant::now() < deadline, "{all:#?}");
        }
    }
}

impl Drop for Tree {
    fn drop(&mut self) {
        let all = SystemTable.list(self.guardian.id(), &[]).unwrap_or_default();
        all.iter().rev().for_each(|process| SystemTable.signal(process.identity, KILL));
        let _ = self.guardian.kill().and_then(|()| self.guardian.wait());
    }
}

#[test]
fn a_stop_kills_a_command_and_its_daemons_and_spares_another_thread_and_an_mcp_server() {
    let mut tree = Tree::new();
    let mcp = tree.ask("mcp", "");
    let (_, hidden) = (tree.run("hider", A), tree.next("daemon"));
    let (shell, daemon) = (tree.run("command", A), tree.next("daemon"));
    // The orphan without ids has to be older than any command of the other thread could be.
    thread::sleep(Duration::from_millis(1100));
    let (other, other_daemon) = (tree.run("command", B), tree.next("daemon"));

    let all = tree.wait_until_only(&[mcp, hidden, shell, daemon, other, other_daemon]);
    let roles: Vec<_> = all.iter().map(|owned| owned.role).collect();
    assert_eq!(roles, [Role::McpServer, Role::Detached, Role::Command, Role::Detached, Role::Command, Role::Detached]);
    let threads: Vec<_> = all[1..].iter().map(|owned| owned.thread).collect();
    assert_eq!(threads, [A, A, A, B, B].map(Some));
    assert_eq!((all[3].item_id.as_deref(), all[3].group), (Some("command"), shell));

    tree.stop(A);
    assert!(tree.owners.look().unwrap().iter().all(|owned| owned.thread != Some(A)));
    tree.wait_until_only(&[mcp, other, other_daemon]);
}

#[test]
fn a_process_that_keeps_handing_over_to_a_child_is_never_missed() {
    let mut tree = Tree::new();
    tree.run("relay", A);
    let until = Instant::now() + Duration::from_secs(1);
    while Instant::now() < until {
        // A look may fail if it cannot keep up, but it must not come back empty.
        let Ok(all) = tree.owners.look() else { continue };
        assert!(all.iter().any(|owned| owned.thread == Some(A)), "{all:#?}");
    }
    tree.stop(A);
    tree.wait_until_only(&[]);
}
