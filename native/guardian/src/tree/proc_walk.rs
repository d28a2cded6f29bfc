//! Lists a tree from `/proc` while it changes, without missing a process that moves to another parent meanwhile.

use std::collections::{HashMap, HashSet};
use std::fs::{self, File};
use std::io;
use std::os::unix::fs::FileExt;

use crate::table::{Identity, Process};

/// A list of children that has changed this many times in a row fails the look.
const MAX_READS: usize = 200;

pub fn tree(root: u32, leaves: &[Process]) -> io::Result<Vec<Process>> {
    // The `children` files cost a hundredth of a full scan, but they are a kernel build option.
    let found = match unless_gone(File::open("/proc/thread-self/children"))? {
        Some(_) => by_children(root, leaves)?,
        None => by_full_scan(root)?,
    };
    // When the root dies, its children move out of sight.
    match (found.first(), find(root)?) {
        (Some(before), Some(after)) if before.identity == after.identity => Ok(found),
        _ => Err(io::Error::new(io::ErrorKind::NotFound, format!("process {root} is not in /proc"))),
    }
}

pub fn find(pid: u32) -> io::Result<Option<Process>> {
    Ok(read_stat(pid)?.map(|(process, _)| process))
}

/// An orphan moves to the main thread of one of its ancestors. So each process's main thread is asked again after
/// everything below it has been read, until it has no child that is new.
fn by_children(root: u32, leaves: &[Process]) -> io::Result<Vec<Process>> {
    enum Step {
        Enter(u32),
        AskAgain { pid: u32, reads: usize },
    }
    let (mut found, mut seen, mut steps) = (Vec::new(), HashSet::from([root]), vec![Step::Enter(root)]);
    while let Some(step) = steps.pop() {
        let (pid, reads, mut children) = match step {
            Step::Enter(pid) => {
                if let Some(leaf) = leaves.iter().find(|leaf| leaf.identity.pid == pid && has_not_moved(leaf)) {
                    found.push(leaf.clone());
                    continue;
                }
                let Some((process, threads)) = read_stat(pid)? else { continue };
                // The id has passed to a stranger since it was listed.
                if pid != root && !seen.contains(&process.parent) {
                    continue;
                }
                found.push(process);
                (pid, 1, children_of(pid, threads)?)
            }
            Step::AskAgain { reads: MAX_READS, .. } => return Err(keeps_changing()),
            Step::AskAgain { pid, reads } => (pid, reads + 1, children_of_thread(pid, pid)?),
        };
        children.retain(|&child| seen.insert(child));
        if !children.is_empty() {
            steps.push(Step::AskAgain { pid, reads });
            steps.extend(children.into_iter().map(Step::Enter));
        }
    }
    Ok(found)
}

/// This costs a thirtieth of reading its `stat`.
fn has_not_moved(process: &Process) -> bool {
    let pid = process.identity.pid.cast_signed();
    // SAFETY: neither call takes a pointer.
    let now = unsafe { (libc::getsid(pid), libc::getpgid(pid)) };
    now == (process.session.cast_signed(), process.group.cast_signed())
}

/// The main thread is read last, as it inherits the children of a thread that ends.
fn children_of(pid: u32, threads: u64) -> io::Result<Vec<u32>> {
    let mut children = Vec::new();
    if threads > 1 {
        for thread in numbers_in(&format!("/proc/{pid}/task"))?.into_iter().filter(|&thread| thread != pid) {
            children.extend(children_of_thread(pid, thread)?);
        }
    }
    children.extend(children_of_thread(pid, pid)?);
    Ok(children)
}

/// The kernel skips an entry when the one before it is reaped during the read. A list was whole if all of it is still
/// there at the next read.
fn children_of_thread(pid: u32, thread: u32) -> io::Result<Vec<u32>> {
    let Some(file) = unless_gone(File::open(format!("/proc/{pid}/task/{thread}/children")))? else {
        return Ok(Vec::new());
    };
    let read = || -> io::Result<Vec<u32>> {
        let (mut text, mut chunk) = (Vec::new(), [0; 1024]);
        while let Some(length @ 1..) = unless_gone(file.read_at(&mut chunk, text.len() as u64))? {
            text.extend_from_slice(&chunk[..length]);
            if length < chunk.len() {
                break;
            }
        }
        Ok(String::from_utf8_lossy(&text).split(' ').filter_map(|child| child.parse().ok()).collect())
    };
    let mut before = Vec::new();
    for reads in 0..MAX_READS {
        let children = read()?;
        if children.is_empty() || (reads > 0 && children.starts_with(&before)) {
            return Ok(children);
        }
        before = children;
    }
    Err(keeps_changing())
}

/// Scans until a scan brings nothing new, since a process may have forked and exited before its turn came.
fn by_full_scan(root: u32) -> io::Result<Vec<Process>> {
    let mut all: HashMap<u32, Option<Process>> = HashMap::new();
    for _ in 0..MAX_READS {
        let is_stale = |process: &Process| process.parent != 0 && matches!(all.get(&process.parent), Some(None));
        let is_known = |pid: &u32| all.get(pid).is_some_and(|read| !read.as_ref().is_some_and(is_stale));
        let unread: Vec<u32> = numbers_in("/proc")?.into_iter().filter(|pid| !is_known(pid)).collect();
        if unread.is_empty() {
            let mut children: HashMap<u32, Vec<u32>> = HashMap::new();
            for process in all.values().flatten() {
                children.entry(process.parent).or_default().push(process.identity.pid);
            }
            let below = super::walk(root, |pid| children.remove(&pid).unwrap_or_default());
            return Ok([root].into_iter().chain(below).filter_map(|pid| all.remove(&pid)?).collect());
        }
        for pid in unread {
            all.insert(pid, find(pid)?);
        }
    }
    Err(keeps_changing())
}

/// The process, and how many threads it has.
fn read_stat(pid: u32) -> io::Result<Option<(Process, u64)>> {
    let mut bytes = [0; 1024];
    let read = File::open(format!("/proc/{pid}/stat")).and_then(|file| file.read_at(&mut bytes, 0));
    Ok(unless_gone(read)?.and_then(|length| parse_stat(pid, &bytes[..length])))
}

fn parse_stat(pid: u32, stat: &[u8]) -> Option<(Process, u64)> {
    // A process chooses its name, which may hold spaces, brackets and bytes that are not text.
    let (open, close) = (stat.iter().position(|&byte| byte == b'(')?, stat.iter().rposition(|&byte| byte == b')')?);
    let fields: Vec<&str> = str::from_utf8(stat.get(close + 2..)?).ok()?.split(' ').take(20).collect();
    let number = |index: usize| fields.get(index)?.parse::<u64>().ok();
    let threads = number(17)?;
    // A process whose main thread has ended reads as a zombie while its other threads run.
    if matches!(fields[0], "Z" | "X") && threads <= 1 {
        return None;
    }
    let process = Process {
        identity: Identity { pid, started: number(19)? * 1_000_000 / rustix::param::clock_ticks_per_second() },
        parent: number(1)? as u32,
        group: number(2)? as u32,
        session: number(3)? as u32,
        is_foreground: number(5) == number(2),
        name: String::from_utf8_lossy(stat.get(open + 1..close)?).into_owned(),
        lineage: None,
    };
    Some((process, threads))
}

fn numbers_in(folder: &str) -> io::Result<Vec<u32>> {
    let names = fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.file_name())).collect());
    let names: Vec<_> = unless_gone(names)?.unwrap_or_default();
    Ok(names.iter().filter_map(|name| name.to_str()?.parse().ok()).collect())
}

/// Any other failure, such as a lack of descriptors, says nothing about the process.
fn unless_gone<T>(outcome: io::Result<T>) -> io::Result<Option<T>> {
    match outcome {
        Err(error) if matches!(error.raw_os_error(), Some(libc::ENOENT | libc::ESRCH)) => Ok(None),
        outcome => outcome.map(Some),
    }
}

fn keeps_changing() -> io::Error {
    io::Error::new(io::ErrorKind::Interrupted, "processes start and end faster than they can be listed")
}

#[cfg(test)]
mod tests {
    use std::io::{BufRead, BufReader};
    use std::process::{Child, Command, Stdio};

    use super::*;
    use crate::table::{KILL, ProcessTable};
    use crate::tree::{SystemTable, now};

    /// Returns once the script has printed a process id.
    fn run(script: &str) -> (Child, u32) {
        let mut command = Command::new("sh");
        let mut shell = command.args(["-c", script]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let line = BufReader::new(shell.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        (shell, line.parse().unwrap())
    }

    #[test]
    fn both_ways_of_listing_agree_and_a_leaf_hides_what_is_below_it() {
        let before = now();
        let (mut shell, grandchild) = run(r#"sh -c 'sh -c "echo \$\$; read line"; true'; true"#);
        let all = tree(shell.id(), &[]).unwrap();
        assert_eq!((all.len(), all[2].identity.pid), (3, grandchild));
        assert!((before - 10_000..=now()).contains(&all[2].identity.started));
        assert_eq!(by_full_scan(shell.id()).unwrap(), all);
        assert_eq!(tree(shell.id(), &all[1..2]).unwrap(), all[..2]);
        assert_eq!(tree(shell.id(), &[Process { session: grandchild, ..all[1].clone() }]).unwrap(), all);
        shell.wait().unwrap();
        assert!(tree(shell.id(), &[]).is_err());
    }

    #[test]
    fn a_signal_needs_the_right_start_time_and_a_zombie_is_not_listed() {
        // `cat` never reaps the child that it inherits.
        let (mut shell, child) = run("sleep 30 & echo $!; exec cat");
        let identity = find(child).unwrap().unwrap().identity;
        SystemTable.signal(Identity { started: identity.started + 10_000, ..identity }, KILL);
        std::thread::sleep(std::time::Duration::from_millis(50));
        assert_eq!(tree(shell.id(), &[]).unwrap().len(), 2);
        SystemTable.signal(identity, KILL);
        while tree(shell.id(), &[]).unwrap().len() > 1 {}
        shell.wait().unwrap();
    }
}
