//! Every request that needs the app's word gets exactly one reply, and without a clear yes it is a no.

mod broker;
mod decision;
mod own_tools;
mod question;

pub use broker::{Asker, Broker, Prompt};
pub use decision::Decision;
pub use own_tools::{SessionCaches, check_own_request};
use question::Kind;
pub use question::{Answer, Context, Question, Topic};
