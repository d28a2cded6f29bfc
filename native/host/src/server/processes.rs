//! Looks at the server's processes, on a thread where that may take its time.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use codex_guardian::KILL_PATIENCE;
use tokio::sync::Mutex;

use super::Connection;
use crate::base::{Code, Error, Key, Reason, Result};
use crate::owners::{Ended, Fact, Owned, Owners};
use crate::state::Server;

/// How long the news of a guardian's death can take.
const GUARDIAN_NEWS: Duration = Duration::from_millis(100);
const MAX_LOOKS: usize = 4;
const LONGEST_POLL: Duration = Duration::from_millis(50);

/// The owners of the latest server's processes, with that server's generation. Looks take turns.
#[derive(Default)]
pub struct Processes(Arc<Mutex<Option<(u64, Owners)>>>);

impl Connection {
    /// The whole tree, parents first. It is empty before the server has started and after it has ended.
    pub async fn processes(&self) -> Result<Vec<Owned>> {
        self.with_owners(Owners::look).await
    }

    /// Kills the processes whose rights have ended, and returns those that were still alive.
    pub async fn sweep(&self) -> Result<Vec<Owned>> {
        self.with_owners(Owners::sweep).await
    }

    /// Marks these of a thread's processes for `sweep`.
    pub fn end_rights(&self, thread: Key, what: Ended) {
        self.host.update(|state| {
            if self.server(state).is_some() {
                state.note(Fact::Ended { thread, what });
            }
        });
    }

    /// Returns when the process table shows none of the thread's processes whose rights have ended.
    pub async fn confirm_ended(&self, thread: Key) -> Result<()> {
        let mut problem = Error::panicked();
        let sweep_until_none_is_left = async {
            let mut pause = Duration::from_millis(1);
            loop {
                problem = match self.sweep().await {
                    Ok(alive) if !alive.iter().any(|process| process.could_be.contains(&thread)) => return,
                    Ok(alive) => survived(alive.iter().filter(|process| process.could_be.contains(&thread))),
                    Err(error) => error,
                };
                tokio::time::sleep(pause).await;
                pause = (2 * pause).min(LONGEST_POLL);
            }
        };
        if self.host.within(KILL_PATIENCE, sweep_until_none_is_left).await.is_some() {
            return Ok(());
        }
        // The elevated Windows sandbox runs commands as another user. We may not end those, but the Job can.
        if problem.code == Code::ProcessSurvived && self.read(|server| server.is_windows) {
            let message = "Codex was restarted, since a process of a stopped command could be ended in no other way.";
            self.stop(Reason::Failed, Some(Error::new(Code::ServerExited, message)));
        }
        // A server that is stopping takes its whole tree along.
        if self.read(|server| server.info().is_some()) {
            return Err(problem);
        }
        let report = &self.ended().await.report;
        if report.as_ref().is_none_or(|report| report.survivors.is_empty()) { Ok(()) } else { Err(problem) }
    }

    async fn with_owners(&self, work: fn(&mut Owners) -> io::Result<Vec<Owned>>) -> Result<Vec<Owned>> {
        let mut latest = self.host.processes.0.clone().lock_owned().await;
        let known = self.update_quietly(|server| Some((server.guardian_pid?, server.pid?, server.take_facts())));
        let Some((guardian_pid, server_pid, facts)) = known.flatten() else { return Ok(Vec::new()) };
        let (generation, system) = (self.generation(), self.host.system.clone());
        let look = move || {
            latest.take_if(|(earlier, _)| *earlier != generation);
            let (_, owners) = latest.get_or_insert_with(|| (generation, system.owners(guardian_pid, server_pid)));
            facts.into_iter().for_each(|(time, fact)| owners.note(time, fact));
            // A look is interrupted if the tree keeps changing under it.
            let is_interrupted =
                |look: &io::Result<_>| look.as_ref().is_err_and(|error| error.kind() == io::ErrorKind::Interrupted);
            let settled = std::iter::repeat_with(|| work(owners)).take(MAX_LOOKS).find(|look| !is_interrupted(look));
            settled.unwrap_or(Err(io::ErrorKind::Interrupted.into())).map_err(|error| {
                let message = format!("Could not read the process table: {error}. Check the ulimits, and try again.");
                Error::new(Code::Overloaded, message)
            })
        };
        let seen = self.host.blocking(look).await;
        if seen.is_ok() {
            return seen;
        }
        // The tree is out of sight once its guardian is gone. The server is then about to be stopped.
        self.host.within(GUARDIAN_NEWS, self.until(Server::is_stopping)).await;
        if self.read(|server| !server.is_stopping()) { seen } else { self.while_alive(std::future::pending()).await }
    }
}

fn survived<'a>(processes: impl Iterator<Item = &'a Owned>) -> Error {
    let pids: Vec<String> = processes.map(|process| process.pid.to_string()).collect();
    let message = format!(
        "The thread's work was stopped, but these of its processes could not be killed: {}. They may run as another \
         user, as after sudo. inspect() shows them; the user has to end them.",
        pids.join(", ")
    );
    Error::new(Code::ProcessSurvived, message)
}
