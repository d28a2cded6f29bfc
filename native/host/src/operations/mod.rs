//! The steps of each call. They put requests in order; the rules are in `state` and the layers below it.

mod account;
mod archive;
mod bridge;
mod call;
mod calls;
mod commands;
mod config;
mod ephemeral;
mod eviction_notes;
mod folders;
mod follow_ups;
mod fork;
mod full_disk;
mod goals;
mod guard;
mod home;
mod identify;
mod indexing;
mod inspect;
mod instructions;
mod lasting;
mod lifecycle;
mod login;
mod modes;
mod notes;
mod open;
mod own_approvals;
mod policy;
mod queue;
mod renewal;
mod replay;
mod requests;
mod revert;
mod settings;
mod sign_in;
mod stop;
mod thread_requests;
mod turns;
mod unload;
mod unsubscribe;
mod watch;

pub use call::Call;
#[cfg(test)]
pub use calls::declare_calls;
pub use calls::run;
pub use follow_ups::start_follow_up;
