use crate::{Error, Failure};

/// `?` turns a refusal of the host's into a failure with the fitting status.
pub type Result<T, E = Failure> = std::result::Result<T, E>;

impl Failure {
    pub fn new(status: u16, code: &str, message: impl Into<String>) -> Self {
        Self { status, code: code.into(), message: message.into() }
    }

    pub fn invalid(message: impl Into<String>) -> Self {
        Self::new(400, "invalid", message)
    }

    /// For the last arm of a `match` on the name of a command, remote, tool or action.
    pub fn unknown(name: &str) -> Self {
        Self::new(404, "not-found", format!("this plugin has nothing named {name}"))
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        match error {
            Error::Invalid(message) => Self::invalid(message),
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
