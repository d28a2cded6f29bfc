//! Tests of the core as a whole. Those of its operations run with no process, on a paused clock, against a model of Codex.

mod app;
mod codex;
mod generated;
mod layers;
mod lifecycle;
mod method_list;
mod races;
mod system;
pub mod typescript;
