//! A fixture for tests/platform: `misbehaving_tree SHAPE PID_FILE`. It starts one badly behaved descendant, answers the
//! handshake, exits at the end of its input and never cleans up. Every process adds its id to the file.
//!
//! Three shapes serve as an agent's command instead. Each starts a daemon: `daemon` then exits, `daemon-without-ids`
//! does so having cleared the daemon's environment, and `daemon-and-stay` goes on running.

use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::process::{Child, Command, Stdio};
use std::time::Duration;
use std::{env, thread};

const LIFETIME: Duration = Duration::from_secs(40);

fn main() -> io::Result<()> {
    let [_, role, pid_file] = &env::args().collect::<Vec<_>>()[..] else {
        return Err(io::ErrorKind::InvalidInput.into());
    };
    thread::spawn(|| {
        thread::sleep(LIFETIME);
        std::process::exit(9);
    });
    let start = |role: &str, prepare: fn(&mut Command) -> &mut Command| -> io::Result<Child> {
        let mut command = Command::new(env::current_exe()?);
        command.args([role, pid_file]).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        prepare(&mut command).spawn()
    };
    OpenOptions::new()
        .create(true)
        .append(true)
        .open(pid_file)?
        .write_all(format!("{}\n", std::process::id()).as_bytes())?;

    match role.as_str() {
        "idle" => loop {
            thread::park();
        },
        "middle" => return wait_until_listed(start("idle", |command| detach(command.env_clear()))?.id(), pid_file),
        "daemon" => return wait_until_listed(start("idle", daemonize)?.id(), pid_file),
        "daemon-without-ids" => {
            return wait_until_listed(start("idle", |command| daemonize(command.env_clear()))?.id(), pid_file);
        }
        "daemon-and-stay" => {
            start("daemon", |command| command)?.wait()?;
            loop {
                thread::park();
            }
        }
        "breeder" => {
            let mut elder = start("idle", detach)?;
            loop {
                let mut older = std::mem::replace(&mut elder, start("idle", detach)?);
                thread::sleep(Duration::from_millis(20));
                let _ = older.kill();
                older.wait()?;
            }
        }
        "detached" => drop(start("idle", detach)?),
        "orphaned" => drop(start("middle", |command| command)?.wait()?),
        "forking" => drop(start("breeder", detach)?),
        "breaking-away" => drop(start("idle", break_away).or_else(|_| start("idle", detach))?),
        _ => drop(start("idle", |command| command)?),
    }
    let expected = if role == "orphaned" || role == "forking" { 3 } else { 2 };
    while fs::read_to_string(pid_file)?.lines().count() < expected {
        thread::sleep(Duration::from_millis(5));
    }
    for line in io::stdin().lines() {
        if line?.contains(r#""initialize""#) {
            println!(r#"{{"id":1,"result":{{}}}}"#);
        }
    }
    if role == "deaf" {
        thread::sleep(LIFETIME);
    }
    Ok(())
}

/// A process that is still starting when its parent ends may not get any further.
fn wait_until_listed(pid: u32, pid_file: &str) -> io::Result<()> {
    while !fs::read_to_string(pid_file)?.lines().any(|line| line == pid.to_string()) {
        thread::sleep(Duration::from_millis(5));
    }
    Ok(())
}

/// The guardian's Job allows no breakaway.
fn daemonize(command: &mut Command) -> &mut Command {
    if cfg!(windows) { detach(command) } else { break_away(command) }
}

#[cfg(windows)]
fn detach(command: &mut Command) -> &mut Command {
    use windows_sys::Win32::System::Threading::{CREATE_NEW_PROCESS_GROUP, DETACHED_PROCESS};
    std::os::windows::process::CommandExt::creation_flags(command, DETACHED_PROCESS | CREATE_NEW_PROCESS_GROUP)
}

#[cfg(windows)]
fn break_away(command: &mut Command) -> &mut Command {
    std::os::windows::process::CommandExt::creation_flags(
        command,
        windows_sys::Win32::System::Threading::CREATE_BREAKAWAY_FROM_JOB,
    )
}

#[cfg(unix)]
fn detach(command: &mut Command) -> &mut Command {
    std::os::unix::process::CommandExt::process_group(command, 0)
}

#[cfg(unix)]
fn break_away(command: &mut Command) -> &mut Command {
    // SAFETY: `setsid` is async-signal-safe.
    unsafe { std::os::unix::process::CommandExt::pre_exec(command, || Ok(rustix::process::setsid().map(drop)?)) }
}
