//! Plays a recording back in the server's place. Apart from reading the file, there is no I/O here.

mod matching;
mod player;
mod script;

pub use player::{Player, Step};
pub use script::{End, Recording, Settings};
