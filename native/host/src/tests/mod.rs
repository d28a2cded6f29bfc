//! Tests of the core as a whole.

mod layers;
pub mod typescript;
