//! What went wrong with one attempt.

use std::error::Error;
use std::time::Duration;

use serde_json::Value;

use crate::ErrorKind;

/// Few servers have a code for an overflow, so it is known by their wording.
const OVERFLOW_PHRASES: [&str; 9] = [
    "context_length_exceeded",
    "context length",
    "context window",
    "context size",
    "context limit",
    "prompt is too long",
    "input is too long",
    "maximum prompt length",
    "input token count",
];

/// Its text may quote a server, so users see it only through `explain`.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Fault {
    #[error("{0}")]
    Api(ApiError),
    #[error("cannot connect: {0}")]
    Unreachable(String),
    #[error("cannot set up TLS: {0}")]
    NoTls(String),
    #[error("the reply broke off: {0}")]
    Broken(String),
    #[error("the reply stalled")]
    Stalled,
    #[error("the reply passed {} MiB", super::stream::STREAM_MIB)]
    Endless,
}

/// An error that the server reported, as its response or inside its stream.
#[derive(Debug, Default)]
pub(crate) struct ApiError {
    pub status: Option<u16>,
    pub retry_after: Option<Duration>,
    /// The error's `type` and `code`.
    pub codes: String,
    pub message: String,
}

impl Fault {
    pub fn unreadable(error: serde_json::Error) -> Self {
        Self::Broken(format!("an event is not in the expected format ({error})"))
    }

    pub fn kind(&self) -> ErrorKind {
        match self {
            Self::Api(error) => error.kind(),
            Self::Unreachable(_) => ErrorKind::Unreachable,
            Self::NoTls(_) => ErrorKind::Setup,
            Self::Broken(_) | Self::Stalled | Self::Endless => ErrorKind::Unavailable,
        }
    }

    /// Whether the request was refused for the thinking that it did or did not send back.
    pub fn is_about_thinking(&self) -> bool {
        let Self::Api(ApiError { status: Some(400), message, .. }) = self else { return false };
        message.contains("reasoning_content")
            || message.contains("thinking") && message.contains("block")
    }
}

impl From<reqwest::Error> for Fault {
    fn from(error: reqwest::Error) -> Self {
        if error.is_connect() {
            Self::Unreachable(root_cause(&error))
        } else if error.is_timeout() {
            Self::Stalled
        } else {
            Self::Broken(root_cause(&error.without_url()))
        }
    }
}

pub(super) fn root_cause(mut error: &dyn Error) -> String {
    while let Some(source) = error.source() {
        error = source;
    }
    error.to_string()
}

impl ApiError {
    /// Reads `{"error": {"message": …}}`, `{"error": "…"}` or `{"message": …}`. Anything else is
    /// its own message.
    pub fn parse(body: &str) -> Self {
        let json: Value = serde_json::from_str(body).unwrap_or_default();
        let error = json.get("error").unwrap_or(&json);
        let message = error["message"].as_str().or(error.as_str()).unwrap_or(body);
        Self {
            status: error["code"].as_u64().and_then(|code| code.try_into().ok()),
            retry_after: None,
            codes: format!("{} {}", error["type"], error["code"]),
            message: message.into(),
        }
    }

    pub fn is_out_of_credit(&self) -> bool {
        self.status == Some(402) || self.codes.contains("insufficient_quota")
    }

    fn kind(&self) -> ErrorKind {
        let text = format!("{} {}", self.codes, self.message).to_lowercase();
        let has_code = |code| self.codes.contains(code);
        match self.status {
            _ if self.is_out_of_credit() => ErrorKind::Rejected,
            Some(401 | 403) => ErrorKind::Unauthorized,
            Some(429) => ErrorKind::RateLimited,
            Some(413) => ErrorKind::ContextOverflow,
            _ if OVERFLOW_PHRASES.iter().any(|it| text.contains(it)) => ErrorKind::ContextOverflow,
            Some(200..=399 | 404 | 405) => ErrorKind::Setup,
            Some(408 | 409 | 500..) => ErrorKind::Unavailable,
            Some(_) => ErrorKind::Rejected,
            None if has_code("rate_limit") => ErrorKind::RateLimited,
            None if has_code("invalid_request") => ErrorKind::Rejected,
            None => ErrorKind::Unavailable,
        }
    }
}

impl std::fmt::Display for ApiError {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.status {
            Some(200..300) => f.write_str("the answer is not an event stream")?,
            Some(status) => write!(f, "HTTP {status}")?,
            None => f.write_str("the server reported an error")?,
        }
        match self.message.trim() {
            "" => Ok(()),
            message => write!(f, ": {message}"),
        }
    }
}
