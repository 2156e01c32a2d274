//! Refusals: what an agent answers a plugin, and what a plugin answers a user.

use serde::{Deserialize, Serialize};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why an agent did not do what it was asked. Each text gives the cause and the fix.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error("{0}")]
    Invalid(String),
    #[error("{0}")]
    Denied(String),
    #[error("{0}")]
    NotFound(String),
    /// The request is sound, but not in the state that its target is in.
    #[error("{0}")]
    Conflict(String),
    #[error("{0}")]
    TooLarge(String),
    #[error("{0}")]
    TooMany(String),
    #[error("{0}")]
    TimedOut(String),
    #[error("{0}")]
    Other(String),
}

/// A failed command or remote, in the shape that HTTP clients get.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[error("{message}")]
pub struct Failure {
    pub status: u16,
    pub code: String,
    pub message: String,
}

impl Failure {
    pub fn new(status: u16, code: impl Into<String>, message: impl Into<String>) -> Self {
        Self { status, code: code.into(), message: message.into() }
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        match error {
            Error::Invalid(message) => Self::new(400, "invalid", message),
            Error::Denied(message) => Self::new(403, "denied", message),
            Error::NotFound(message) => Self::new(404, "not-found", message),
            Error::Conflict(message) => Self::new(409, "conflict", message),
            Error::TooLarge(message) => Self::new(413, "too-large", message),
            Error::TooMany(message) => Self::new(429, "too-many", message),
            Error::TimedOut(message) => Self::new(504, "timed-out", message),
            Error::Other(message) => Self::new(500, "failed", message),
        }
    }
}
