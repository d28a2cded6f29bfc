//! All that a host needs of the operating system in order to run a server. Tests put an in-memory one in its place.

use std::fs::File;
use std::io;
use std::process::{Child, Command};
use std::time::{Duration, UNIX_EPOCH};

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use tokio::io::{AsyncRead, AsyncWrite};

use super::guardian::{Guardian, Pipes};
use crate::owners::Owners;

pub trait System: Send + Sync {
    /// `guardian` has the server in its orders.
    fn spawn(&self, guardian: Command) -> BoxFuture<'_, io::Result<Transport>>;
    fn owners(&self, guardian_pid: u32, server_pid: u32) -> Owners;
    /// That time, or else the present, in the unit and origin of the process table's start times.
    fn process_time(&self, ms_since_1970: Option<u64>) -> u64;
    /// Runs work that reads the disk or the process table, where it cannot hold up any server's pipes.
    fn run_blocking(&self, work: Box<dyn FnOnce() + Send>);
}

/// A started server, as the host holds it.
pub struct Transport {
    pub input: Box<dyn AsyncWrite + Send + Unpin>,
    pub output: Box<dyn AsyncRead + Send + Unpin>,
    pub errors: Box<dyn AsyncRead + Send + Unpin>,
    /// The guardian's reports, one to a line.
    pub reports: Box<dyn AsyncRead + Send + Unpin>,
    /// Dropping it starts the stop ladder.
    pub lifeline: Box<dyn Send>,
    /// The server's ends of its streams, to be dropped once the guardian has spoken.
    pub far_ends: Box<dyn Send>,
    /// A replay has no processes.
    pub guardian_pid: Option<u32>,
    /// To be awaited last.
    pub guardian_exit: BoxFuture<'static, ()>,
}

/// Where a program that does not speak to us writes.
pub struct Output {
    /// In place of our own stderr.
    pub errors: Option<File>,
    /// Its stdout goes the same way, and not to ours.
    pub follows_errors: bool,
}

pub struct RealSystem;

impl System for RealSystem {
    fn spawn(&self, guardian: Command) -> BoxFuture<'_, io::Result<Transport>> {
        async {
            let (Guardian { child, reports, lifeline }, Pipes { input, output, errors, far }) =
                Guardian::spawn(guardian).await?;
            Ok(Transport {
                input: Box::new(input),
                output: Box::new(output),
                errors: Box::new(errors),
                reports: Box::new(reports),
                lifeline: Box::new(lifeline),
                far_ends: Box::new(far),
                guardian_pid: Some(child.id()),
                guardian_exit: reap(child).boxed(),
            })
        }
        .boxed()
    }

    fn owners(&self, guardian_pid: u32, server_pid: u32) -> Owners {
        Owners::new(guardian_pid, server_pid)
    }

    fn process_time(&self, ms_since_1970: Option<u64>) -> u64 {
        let age = ms_since_1970.and_then(|ms| UNIX_EPOCH.checked_add(Duration::from_millis(ms))?.elapsed().ok());
        codex_guardian::tree::now().saturating_sub(age.unwrap_or_default().as_micros() as u64)
    }

    fn run_blocking(&self, work: Box<dyn FnOnce() + Send>) {
        tokio::task::spawn_blocking(work);
    }
}

/// The guardian is exiting by now. This polls, because SIGCHLD belongs to libuv.
pub async fn reap(mut child: Child) {
    const POLLS: u32 = 1000;
    for poll in 0..2 * POLLS {
        if !matches!(child.try_wait(), Ok(None)) {
            return;
        }
        if poll == POLLS {
            let _ = child.kill();
        }
        tokio::time::sleep(Duration::from_millis(1)).await;
    }
}
