//! JSON-RPC as Codex speaks it: one object per line, and no `jsonrpc` member.

mod deltas;
mod framer;
mod message;
mod requests;
mod stderr_tail;

pub use deltas::Delta;
pub use framer::{Framer, TooLarge};
pub use message::{Message, NoResult, Notification, Request, decode};
pub use requests::{Lane, Requests};
pub use stderr_tail::StderrTail;
