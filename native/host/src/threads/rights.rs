//! The one answer to "what may this thread do now".
//!
//! Three things change it. A call that takes rights away does so the moment it is made. Codex's messages say what has
//! happened. Loading, unloading, and changing the mode or the policy are steps of operations, and need the thread's [`Lock`].

use std::sync::Arc;

use tokio::sync::{Mutex, OwnedMutexGuard};

use super::Turns;
use crate::base::{Error, Result};
use crate::permissions::{Echo, Mode, Policy};

#[derive(Debug)]
pub struct Rights {
    mode: Mode,
    presence: Presence,
    turns: Turns,
    /// How many calls that restrict the mode have been made and are not finished.
    restrictions: usize,
    is_released: bool,
    lock: Arc<Mutex<()>>,
}

/// Shows that no other operation is changing the thread. Operations get it in the order in which they ask.
#[derive(Debug)]
pub struct Lock(OwnedMutexGuard<()>);

/// Where the thread is on the current server.
#[derive(Debug)]
enum Presence {
    Unloaded,
    /// The request that opens it has been sent, with this policy.
    Opening(Policy),
    Loaded(PolicyState),
    /// It may do nothing more, and has to leave the server. `breach` is set if Codex did not keep its mode.
    Unloading {
        breach: Option<Error>,
    },
}

#[derive(Debug)]
enum PolicyState {
    Confirmed(Confirmed),
    /// `earlier` holds again if Codex refuses the request.
    Awaiting {
        sent: Policy,
        with: SentWith,
        earlier: Confirmed,
    },
}

#[derive(Debug, Clone)]
struct Confirmed {
    /// What any further echo has to fit.
    sent: Policy,
    /// Its sandbox can be narrower.
    adopted: Policy,
}

/// The kind of request that carries a policy.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum SentWith {
    Turn,
    SettingsUpdate,
}

impl Rights {
    pub fn new(mode: Mode) -> Self {
        let (presence, turns) = (Presence::Unloaded, Turns::default());
        Self { mode, presence, turns, restrictions: 0, is_released: false, lock: Arc::default() }
    }

    /// Asked when a prompt opens, and again when it is answered. `turn_id` is the thread's turn to which it is owed.
    pub fn may_grant(&self, turn_id: Option<&str>) -> bool {
        let is_present = match &self.presence {
            Presence::Loaded(_) => true,
            // An MCP server can ask as it starts. No turn has been checked yet.
            Presence::Opening(_) => turn_id.is_none(),
            Presence::Unloaded | Presence::Unloading { .. } => false,
        };
        is_present
            && !self.is_released
            && self.restrictions == 0
            && turn_id.is_none_or(|turn_id| !self.turns.was_stopped(turn_id))
    }

    pub fn mode(&self) -> Mode {
        self.mode
    }

    pub fn turns(&self) -> &Turns {
        &self.turns
    }

    pub fn turns_mut(&mut self) -> &mut Turns {
        &mut self.turns
    }

    pub fn is_released(&self) -> bool {
        self.is_released
    }

    pub fn is_unloaded(&self) -> bool {
        matches!(self.presence, Presence::Unloaded)
    }

    pub fn is_opening(&self) -> bool {
        matches!(self.presence, Presence::Opening(_))
    }

    pub fn is_loaded(&self) -> bool {
        matches!(self.presence, Presence::Loaded(_))
    }

    pub fn is_unloading(&self) -> bool {
        matches!(self.presence, Presence::Unloading { .. })
    }

    pub fn breach(&self) -> Option<&Error> {
        match &self.presence {
            Presence::Unloading { breach } => breach.as_ref(),
            _ => None,
        }
    }

    /// The last policy that the server was sent, if it has the thread.
    pub fn sent_policy(&self) -> Option<&Policy> {
        match &self.presence {
            Presence::Opening(sent)
            | Presence::Loaded(PolicyState::Confirmed(Confirmed { sent, .. }) | PolicyState::Awaiting { sent, .. }) => {
                Some(sent)
            }
            Presence::Unloaded | Presence::Unloading { .. } => None,
        }
    }

    /// Set from a change of policy until Codex has echoed it.
    pub fn awaited_echo(&self) -> Option<SentWith> {
        match self.presence {
            Presence::Loaded(PolicyState::Awaiting { with, .. }) => Some(with),
            _ => None,
        }
    }

    pub fn lock(&self) -> impl Future<Output = Lock> + use<> {
        let lock = self.lock.clone();
        async move { Lock(lock.lock_owned().await) }
    }
}

/// What a call takes away at once.
impl Rights {
    pub fn release(&mut self) {
        self.is_released = true;
    }

    /// Nothing is granted until `end_restriction`.
    pub fn begin_restriction(&mut self) {
        self.restrictions += 1;
    }

    pub fn end_restriction(&mut self) {
        self.restrictions -= 1;
    }

    /// True if the thread was on the server, and now has to be unloaded. The first breach stands.
    pub fn revoke(&mut self, breach: Option<Error>) -> bool {
        let is_present = matches!(self.presence, Presence::Opening(_) | Presence::Loaded(_));
        if is_present {
            self.presence = Presence::Unloading { breach };
        }
        is_present
    }
}

/// What Codex says. An error is a breach, for the caller to `revoke`.
impl Rights {
    /// The reply to the request that opens the thread. `check` compares it with what was sent.
    pub fn opened(&mut self, check: impl FnOnce(&Policy) -> Result<Policy>) -> Result<()> {
        if let Presence::Opening(sent) = &self.presence {
            let confirmed = Confirmed { adopted: check(sent)?, sent: sent.clone() };
            self.presence = Presence::Loaded(PolicyState::Confirmed(confirmed));
        }
        Ok(())
    }

    pub fn echoed(&mut self, echo: &Echo) -> Result<()> {
        let Some(sent) = self.sent_policy().cloned() else { return Ok(()) };
        let adopted = echo.check(&sent)?;
        if let Presence::Loaded(policy) = &mut self.presence {
            *policy = PolicyState::Confirmed(Confirmed { sent, adopted });
        }
        Ok(())
    }

    pub fn policy_refused(&mut self) {
        if let Presence::Loaded(PolicyState::Awaiting { earlier, .. }) = &self.presence {
            self.presence = Presence::Loaded(PolicyState::Confirmed(earlier.clone()));
        }
    }

    /// The server's whole process tree has ended.
    pub fn server_ended(&mut self) {
        self.presence = Presence::Unloaded;
        self.turns.reset();
    }
}

/// The steps of operations.
impl Rights {
    fn check_own(&self, lock: &Lock) {
        assert!(Arc::ptr_eq(&self.lock, OwnedMutexGuard::mutex(&lock.0)), "another thread's lock");
    }

    /// Returns the earlier mode.
    pub fn set_mode(&mut self, lock: &Lock, mode: Mode) -> Mode {
        self.check_own(lock);
        std::mem::replace(&mut self.mode, mode)
    }

    pub fn begin_opening(&mut self, lock: &Lock, sent: Policy) {
        self.check_own(lock);
        debug_assert!(self.is_unloaded());
        self.presence = Presence::Opening(sent);
    }

    /// An echo is awaited only if the policy is new to the server.
    pub fn send_policy(&mut self, lock: &Lock, sent: Policy, with: SentWith) {
        self.check_own(lock);
        let Presence::Loaded(state) = &mut self.presence else { return };
        *state = match state {
            PolicyState::Confirmed(Confirmed { sent: earlier, adopted })
                if sent.is_same_on_wire(earlier) || sent.is_same_on_wire(adopted) =>
            {
                PolicyState::Confirmed(Confirmed { sent, adopted: adopted.clone() })
            }
            PolicyState::Confirmed(earlier) | PolicyState::Awaiting { earlier, .. } => {
                PolicyState::Awaiting { sent, with, earlier: earlier.clone() }
            }
        };
    }

    /// Codex has confirmed that it does not have the thread.
    pub fn finish_unloading(&mut self, lock: &Lock) {
        self.check_own(lock);
        self.server_ended();
    }
}
