//! Joins the state to a running server: the context that all tasks share, requests, and the pipes.

mod connection;
mod context;
mod processes;
mod pump;
mod start_queue;
mod traced_request;

pub use connection::{Connection, SendOptions};
pub use context::Context;
pub use pump::pump;
