//! Reads a process tree from `/proc`.

use std::collections::HashMap;
use std::io::Read;
use std::time::Duration;
use std::{fs, io};

use rustix::process::{Pid, PidfdFlags, Signal, kill_process, pidfd_open, pidfd_send_signal};
use rustix::time::{ClockId, clock_gettime};

use super::{SystemTable, proc_walk, walk};
use crate::table::{Identity, Process, ProcessTable, System};

const EXEC_WAIT: Duration = Duration::from_micros(500);
const MAX_EXEC_WAITS: usize = 400;

/// The present, on the clock of start times: microseconds since the machine started.
pub fn now() -> u64 {
    let time = clock_gettime(ClockId::Boottime);
    time.tv_sec.cast_unsigned() * 1_000_000 + time.tv_nsec.cast_unsigned() / 1000
}

/// An `exec` between two reads cuts the file short, and a part of a hook's variables passes for another process's. One
/// read gives all or nothing, so the first has room for any usual environment.
fn read_environment(pid: u32) -> io::Result<Vec<u8>> {
    let mut file = fs::File::open(format!("/proc/{pid}/environ"))?;
    let mut bytes = vec![0; 1 << 17];
    let length = file.read(&mut bytes)?;
    bytes.truncate(length);
    file.read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// A process has no environment in the middle of an `exec`. An orphan that was met just then would pass for nobody's, and
/// outlive the stop of its turn.
fn settled_environment(pid: u32) -> io::Result<Vec<u8>> {
    for _ in 0..MAX_EXEC_WAITS {
        let environment = read_environment(pid)?;
        if !environment.is_empty() || !has_environment_coming(pid) {
            return Ok(environment);
        }
        std::thread::sleep(EXEC_WAIT);
    }
    Ok(Vec::new())
}

/// The kernel notes the end of a program's code after it has laid out the environment. The fields are those of proc(5).
fn has_environment_coming(pid: u32) -> bool {
    let field = |stat: &str, number: usize| stat.split_whitespace().nth(number - 3)?.parse::<u64>().ok();
    stat_after_name(pid).is_some_and(|stat| {
        let [memory, code_end, start, end] = [23, 27, 50, 51].map(|number| field(&stat, number).unwrap_or_default());
        memory > 0 && (code_end == 0 || end > start)
    })
}

impl ProcessTable for SystemTable {
    fn system(&self) -> System {
        System::Linux
    }

    fn now(&self) -> u64 {
        now()
    }

    fn list(&self, guardian: u32, leaves: &[Process]) -> io::Result<Vec<Process>> {
        proc_walk::tree(guardian, leaves)
    }

    fn environment(&self, pid: u32) -> Vec<u8> {
        settled_environment(pid).unwrap_or_default()
    }

    fn signal(&self, process: Identity, signal: i32) {
        let pid = Pid::from_raw(process.pid.cast_signed());
        let (Some(pid), Some(signal)) = (pid, Signal::from_named_raw(signal)) else { return };
        // A pidfd pins the process that is then checked. Kernels without pidfds leave only the instant after the check.
        let pinned = pidfd_open(pid, PidfdFlags::empty());
        if matches!(proc_walk::find(process.pid), Ok(Some(found)) if found.identity == process) {
            let _ = match pinned {
                Ok(pidfd) => pidfd_send_signal(pidfd, signal),
                Err(_) => kill_process(pid, signal),
            };
        }
    }
}

/// Every descendant of `root`, parents before their children.
pub fn descendants(root: u32) -> Vec<u32> {
    // The `children` files cost a hundredth of a full scan, but they are a kernel build option.
    if fs::File::open("/proc/thread-self/children").is_ok() { walk(root, listed_children) } else { by_full_scan(root) }
}

pub fn parent_of(pid: u32) -> Option<u32> {
    stat_after_name(pid)?.split_whitespace().nth(1)?.parse().ok()
}

fn stat_after_name(pid: u32) -> Option<String> {
    let mut stat = fs::read(format!("/proc/{pid}/stat")).ok()?;
    // A process chooses its name, which may hold spaces, brackets and bytes that are not text.
    String::from_utf8(stat.split_off(stat.iter().rposition(|&byte| byte == b')')? + 1)).ok()
}

fn listed_children(pid: u32) -> Vec<u32> {
    let tasks = fs::read_dir(format!("/proc/{pid}/task")).into_iter().flatten().flatten();
    let lists: Vec<String> = tasks.filter_map(|task| fs::read_to_string(task.path().join("children")).ok()).collect();
    lists.iter().flat_map(|list| list.split_whitespace()).filter_map(|child| child.parse().ok()).collect()
}

fn by_full_scan(root: u32) -> Vec<u32> {
    let mut children: HashMap<u32, Vec<u32>> = HashMap::new();
    let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
    for pid in entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok()) {
        if let Some(parent) = parent_of(pid) {
            children.entry(parent).or_default().push(pid);
        }
    }
    walk(root, |pid| children.remove(&pid).unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use std::io::{BufRead, BufReader};
    use std::process::{Command, Stdio};

    use super::*;

    #[test]
    fn both_ways_of_reading_find_a_grandchild() {
        let mut shell = Command::new("sh")
            .args(["-c", "sh -c 'echo $$; read line'; true"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let line = BufReader::new(shell.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let grandchild: u32 = line.parse().unwrap();

        assert_eq!(descendants(shell.id()), [grandchild]);
        assert_eq!(by_full_scan(shell.id()), [grandchild]);
        assert_eq!(parent_of(grandchild), Some(shell.id()));
        shell.wait().unwrap();
    }

    #[test]
    fn an_environment_is_whole_while_its_process_execs() {
        let padding = "x".repeat(50_000);
        let mut execs =
            Command::new("env").args(["env"; 500]).args(["sleep", "30"]).env("PADDING", &padding).spawn().unwrap();
        let (mut whole, mut partial) = (0, 0);
        while fs::read_to_string(format!("/proc/{}/comm", execs.id())).unwrap() != "sleep\n" {
            // Until its first exec, the child has this process's variables.
            if SystemTable.environment(execs.id()).len() > padding.len() {
                whole += 1;
            } else if whole > 0 {
                partial += 1;
            }
        }
        execs.kill().unwrap();
        execs.wait().unwrap();
        assert_eq!((whole > 0, partial), (true, 0));
    }
}
