//! Reads what the app passes, with errors that name the field.

use std::time::Duration;

use serde::de::{DeserializeOwned, Error as _};
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use super::{Error, Result};

pub fn parse<T: DeserializeOwned>(json: &str) -> Result<T> {
    serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_str(json)).map_err(|error| {
        let detail = error.inner().to_string();
        // The position is within JSON that the app never saw.
        let detail = detail.rsplit_once(" at line ").map_or(detail.as_str(), |(detail, _)| detail);
        match error.path().to_string().as_str() {
            "." => Error::invalid(format!("Invalid arguments: {detail}.")),
            path => Error::invalid(format!("Invalid {path}: {detail}.")),
        }
    })
}

/// A number of milliseconds, or `"Infinity"`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Millis(pub Duration);

/// Long enough to mean never, and short enough to add to any instant.
pub const FOREVER: Duration = Duration::from_secs(30 * 365 * 24 * 3600);

impl<'de> Deserialize<'de> for Millis {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        let value = Value::deserialize(deserializer)?;
        match value.as_f64() {
            Some(ms) if ms >= 0.0 => Ok(Self(Duration::from_secs_f64((ms / 1000.0).min(FOREVER.as_secs_f64())))),
            None if value == "Infinity" => Ok(Self(FOREVER)),
            _ => Err(D::Error::custom(format!("expected milliseconds, zero or more, but got {value}"))),
        }
    }
}
