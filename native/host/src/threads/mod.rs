//! What is known of each bound thread, and who owns each thread id.

mod binding;
mod input;
mod registry;
mod spec;
mod thread;
mod turn;
mod usage;
mod work;

pub use binding::{Binding, ThreadRef};
pub use input::Input;
pub use registry::Registry;
pub use spec::{Origin, Spec, ThreadOptions};
pub use thread::{Claim, Goal, History, Live, Thread};
pub use turn::{Item, Turn, TurnResult};
pub use usage::{Meter, Usage};
pub use work::Scope;
