//! Codex gives nearly every refusal the same code, so its words are all there is to go by. No other file matches them.

use crate::base::{Code, Error, RpcError};

const METHOD_NOT_FOUND: i64 = -32601;
const OVERLOADED: i64 = -32001;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Refusal {
    /// It did nothing, and the request can be sent again.
    Overloaded,
    OutOfDescriptors,
    UnknownMethod,
    /// The server does not have the thread loaded, or has never heard of it.
    ThreadNotFound,
    /// Nothing of the thread is stored.
    NoRollout,
    ThreadArchived,
    ThreadNotArchived,
    /// It is being unloaded, and can be resumed afterwards.
    ThreadClosing,
    /// Another process has it loaded.
    ThreadLocked,
    /// This server failed to save the thread as it unloaded it, and now keeps its lock for good.
    WriterLeaked,
    /// A fork shares its source's stored history, so the source cannot be deleted.
    HasForks,
    TurnNotFound,
    /// A fork cannot end with a turn that never finished.
    TurnUnfinished,
    /// An older Codex cannot fork at a review.
    TurnNotForkable,
    NoActiveTurn,
    OtherTurnActive,
    /// There is no goal, or goals are switched off.
    NoGoal,
    /// An ephemeral thread has none.
    NoQueue,
    /// A provider that config.toml does not have.
    UnknownProvider,
    InvalidConfig,
    /// By the organisation's `requirements.toml`.
    Forbidden,
    /// A newer Codex confirms a ChatGPT login over the network, and could not.
    LoginUnconfirmed,
    LoginRejected,
    Other,
}

/// The first match counts. A shortage comes first, because its message also names what Codex was trying to read.
const PHRASES: &[(Refusal, &[&str])] = &[
    (Refusal::OutOfDescriptors, &["Too many open files", "No file descriptors available"]),
    (Refusal::NoRollout, &["no rollout found"]),
    (Refusal::ThreadArchived, &["is archived"]),
    (Refusal::ThreadNotArchived, &["no archived rollout"]),
    (Refusal::ThreadClosing, &["is closing"]),
    (Refusal::ThreadLocked, &["active writer"]),
    (Refusal::WriterLeaked, &["live local writer"]),
    (Refusal::HasForks, &["forked history still references"]),
    (Refusal::TurnNotFound, &["turn not found", "was not found in the source thread"]),
    (Refusal::TurnUnfinished, &["in-progress turn"]),
    (Refusal::TurnNotForkable, &["not a persisted canonical turn"]),
    (Refusal::NoActiveTurn, &["no active turn"]),
    (Refusal::OtherTurnActive, &["expected active turn id"]),
    (Refusal::NoGoal, &["no goal exists", "goals feature is disabled"]),
    (Refusal::NoQueue, &["does not support queued"]),
    (Refusal::LoginUnconfirmed, &["routing discovery failed", "routing discovery timed out"]),
    (Refusal::LoginRejected, &["sign in again", "routing discovery unauthorized", "missing from routing discovery"]),
    (Refusal::Forbidden, &["requirements"]),
    (Refusal::UnknownProvider, &["load configuration: Model provider", "which is no longer configured"]),
    (
        Refusal::InvalidConfig,
        &["load configuration", "read configuration", "invalid configuration", "resolve feature override"],
    ),
];

/// These are taken to mean that there is nothing to stop, so they count only as the start of the message.
const OPENINGS: &[(Refusal, &[&str])] = &[
    (Refusal::ThreadNotFound, &["thread not found", "thread not loaded", "invalid thread id", "invalid session id"]),
    (Refusal::UnknownMethod, &["unknown method"]),
];

impl Refusal {
    fn of(rpc: &RpcError) -> Self {
        let find = |table: &[(Self, &[&str])], matches: fn(&str, &str) -> bool| {
            let row = table.iter().find(|(_, phrases)| phrases.iter().any(|phrase| matches(&rpc.message, phrase)));
            row.map(|(refusal, _)| *refusal)
        };
        // The same words refuse an unknown value among the parameters. Only a method has a slash in its name.
        let unknown_variant = rpc.message.strip_prefix("Invalid request: unknown variant `");
        let names_method =
            unknown_variant.and_then(|rest| rest.split_once('`')).is_some_and(|(name, _)| name.contains('/'));
        match rpc.code {
            OVERLOADED => Self::Overloaded,
            METHOD_NOT_FOUND => Self::UnknownMethod,
            _ if names_method => Self::UnknownMethod,
            _ => find(OPENINGS, |message, phrase| message.starts_with(phrase))
                .or_else(|| find(PHRASES, |message, phrase| message.contains(phrase)))
                .unwrap_or(Self::Other),
        }
    }
}

/// For the text of a `warning`.
pub(super) fn says_saving_failed(warning: &str) -> bool {
    warning.starts_with("Failed to save the conversation")
}

/// For the summary of a `configWarning`.
pub(super) fn says_defaults_are_used(summary: &str) -> bool {
    summary.starts_with("Invalid configuration")
}

/// For the error of a Windows sandbox's set-up.
pub fn says_prompt_was_declined(error: &str) -> bool {
    error.contains("orchestrator_helper_launch_canceled")
}

/// The elevated set-up goes by the user's default permissions, and fails if those are full access.
pub fn says_profile_has_no_sandbox(error: &str) -> bool {
    error.contains("only managed permission profiles")
}

pub fn says_index_is_claimed(stderr: &str) -> bool {
    stderr.contains("state db backfill is running")
}

impl Error {
    pub(crate) fn refused(method: &str, rpc: RpcError) -> Self {
        let by_whom = if rpc.code == RpcError::OF_REPLAY { String::new() } else { format!("Codex refused {method}: ") };
        let error = Self::new(Code::ServerError, by_whom + &rpc.message);
        let error = Self { rpc: Some(Box::new(rpc)), ..error };
        match error.refusal() {
            Some(Refusal::OutOfDescriptors) => error.with_remedy(
                Code::Overloaded,
                "Codex has run out of file descriptors. Release some threads or raise `ulimit -n`, then try again.",
            ),
            Some(Refusal::Overloaded) => error.with_remedy(Code::Overloaded, "It stayed so. Make fewer calls at once."),
            Some(Refusal::InvalidConfig) => {
                error.with_remedy(Code::InvalidConfig, "Correct config.toml or the thread's config, and try again.")
            }
            Some(Refusal::UnknownProvider) => error.with_remedy(
                Code::InvalidConfig,
                "If it was renamed, forkThread() goes on with the new name as modelProvider.",
            ),
            _ => error,
        }
    }

    /// `None` if Codex did not refuse, as after a timeout.
    pub(crate) fn refusal(&self) -> Option<Refusal> {
        self.rpc.as_deref().map(Refusal::of)
    }

    pub(crate) fn is_refusal(&self, kinds: &[Refusal]) -> bool {
        self.refusal().is_some_and(|refusal| kinds.contains(&refusal))
    }

    /// Gives the refusal of a thread or a turn the code and the remedy that the app needs.
    pub(crate) fn explained(self) -> Self {
        let (code, remedy) = match self.refusal() {
            Some(Refusal::ThreadLocked) => {
                (Code::ThreadLocked, "Another process has this thread open. Release it there, or fork the thread.")
            }
            Some(Refusal::WriterLeaked) => (
                Code::ThreadLocked,
                "Codex could not save this thread, as on a full disk, and only a new server can open it. Try again when \
                 no other thread is at work, or call stop().",
            ),
            Some(Refusal::ThreadArchived) => {
                (Code::ThreadNotFound, "Restore it with host.request('thread/unarchive', { threadId }).")
            }
            Some(Refusal::NoRollout | Refusal::ThreadNotFound) => (
                Code::ThreadNotFound,
                "It was deleted, is ephemeral, never had a turn, or belongs to another codexHome.",
            ),
            Some(Refusal::HasForks) => (Code::ThreadLocked, "Delete its forks first, or leave it archived."),
            Some(Refusal::TurnNotFound) => {
                (Code::ThreadNotFound, "The thread has no such turn; thread/turns/list gives those it has.")
            }
            Some(Refusal::TurnNotForkable) => {
                (Code::ThreadNotFound, "This Codex cannot fork at a review. Leave turnId out, or name another turn.")
            }
            // Requirements can change while a server runs.
            Some(Refusal::Forbidden) => (Code::PermissionMismatch, "Choose one of allowedModes()."),
            _ => return self,
        };
        self.with_remedy(code, remedy)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn refused(message: &str) -> Error {
        Error::refused("m", RpcError { code: -32600, message: message.into(), data: None })
    }

    #[test]
    fn words_within_another_refusal_do_not_mean_that_there_is_nothing() {
        for (message, refusal) in [
            ("thread not found: 0190", Refusal::ThreadNotFound),
            ("Invalid request: unknown variant `thread/new`, expected one of `initialize`", Refusal::UnknownMethod),
            ("Invalid request: unknown variant `paused`, expected `active`", Refusal::Other),
            ("process table not found", Refusal::Other),
            ("failed to list: worker thread not found", Refusal::Other),
        ] {
            assert_eq!(refused(message).refusal(), Some(refusal), "{message}");
        }
    }

    #[test]
    fn a_shortage_is_not_taken_for_what_could_not_be_read() {
        let error =
            refused("failed to read requirements.toml: No file descriptors available (os error 24)").explained();
        assert_eq!(error.code, Code::Overloaded);
        assert!(error.message.contains("ulimit"));
    }
}
