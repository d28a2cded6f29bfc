//! What is known of each bound thread, what it may do, and who owns each thread id.

mod binding;
mod input;
mod registry;
mod rights;
mod spec;
mod thread;
mod turn;
mod turns;
mod usage;
mod work;

pub use binding::{Binding, ThreadRef};
pub use input::Input;
pub use registry::Registry;
pub use rights::{Lock, Rights, SentWith};
pub use spec::{Origin, Spec, ThreadOptions};
pub use thread::{History, Thread};
pub use turn::{Turn, TurnResult};
pub use turns::{Sighting, Turns};
pub use usage::{AgentMeters, Meter, Usage};
pub use work::Work;
