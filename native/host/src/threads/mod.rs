//! What is known of each bound thread, what it may do, and who owns each thread id.

mod binding;
mod input;
mod open_items;
mod options;
mod queue;
mod registry;
mod rights;
mod settings;
mod spec;
mod thread;
mod turn;
mod turns;
mod usage;
mod work;

pub use binding::{Binding, ThreadRef};
pub use input::Input;
pub use open_items::{OpenItem, OpenItems};
pub use options::{How, ThreadOptions};
pub use queue::Queue;
pub use registry::Registry;
pub use rights::{Lock, Rights, SentWith};
pub use settings::Settings;
pub use spec::{Origin, Spec};
pub use thread::{History, Thread};
pub use turn::{Turn, TurnResult};
pub use turns::{Sighting, Turns};
pub use usage::{AgentMeters, Meter, Usage};
pub use work::Work;
