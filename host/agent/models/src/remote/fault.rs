//! What went wrong with one attempt.

use std::time::Duration;

use serde_json::Value;
use sideroom_net::root_cause;

use crate::ErrorKind;

/// Few servers have a code for an overflow, so it is known by their wording.
const OVERFLOW_PHRASES: &[&str] = &[
    "context_length_exceeded",
    "context length",
    "context window",
    "context_window_exceeded",
    "context size",
    "context limit",
    "prompt is too long",
    "input is too long",
    "maximum prompt length",
    "input token count",
    "prompt too long",
    "prompt exceeds max length",
    "prompt token count",
    "reduce the length of the messages",
    "maximum allowed input length",
    "range of input length",
    "model token limit",
    "maximum model length",
    "request_too_large",
];

/// These come with a 400 or a 429, but neither another request nor a short wait helps.
const NO_CREDIT_PHRASES: &[&str] = &[
    "insufficient_quota",
    "billing_error",
    "enforced_spend_limit_reached",
    "credit balance is too low",
    "api usage limits",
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
    #[error("the context window filled up before the reply ended")]
    WindowFull,
}

/// An error that the server reported, as its response or inside its stream.
#[derive(Debug, Default)]
pub(crate) struct ApiError {
    pub status: Option<u16>,
    pub retry_after: Option<Duration>,
    /// The header `x-should-retry`, which outranks the status.
    pub should_retry: Option<bool>,
    /// The error's `type` and codes.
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
            Self::WindowFull => ErrorKind::ContextOverflow,
            Self::NoTls(_) => ErrorKind::Setup,
            Self::Broken(_) | Self::Stalled | Self::Endless => ErrorKind::Unavailable,
        }
    }

    /// Whether the request was refused for the thinking that it did or did not send back.
    pub fn is_about_thinking(&self) -> bool {
        let Some(text) = self.refusal(|status| matches!(status, Some(400 | 404))) else {
            return false;
        };
        ["reasoning_content", "encrypted content", "encrypted_content", "'rs_"]
            .iter()
            .any(|it| text.contains(it))
            || text.contains("thinking") && text.contains("block")
    }

    /// Whether this model or account cannot have its reasoning summarised or encrypted.
    pub fn is_about_extras(&self) -> bool {
        let phrases =
            ["reasoning summaries", "reasoning.summary", "encrypted content is not supported"];
        let text = self.refusal(|status| status == Some(400));
        text.is_some_and(|text| phrases.iter().any(|it| text.contains(it)))
    }

    pub fn is_about_call_ids(&self) -> bool {
        // Where a chat template refuses them, the status is whatever its server makes of that.
        self.refusal(|_| true).is_some_and(|text| text.contains("tool call id"))
    }

    pub fn is_about_images(&self) -> bool {
        // llama.cpp refuses an image with a 500, and OpenRouter with a 404.
        let text =
            self.refusal(|status| matches!(status, None | Some(400 | 404 | 415 | 422 | 500)));
        text.is_some_and(|text| text.contains("image") || text.contains("multimodal"))
    }

    fn refusal(&self, has_status: impl Fn(Option<u16>) -> bool) -> Option<String> {
        let Self::Api(error) = self else { return None };
        let may_be_repaired =
            !matches!(error.kind(), ErrorKind::ContextOverflow | ErrorKind::RateLimited);
        (may_be_repaired && has_status(error.status)).then(|| error.text())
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

impl ApiError {
    /// Reads `{"error": {"message": …}}`, `{"error": "…"}` or `{"message": …}`, alone or in a
    /// list. Anything else is its own message.
    pub fn parse(body: &str) -> Self {
        let json: Value = serde_json::from_str(body).unwrap_or_default();
        let json = json.get(0).unwrap_or(&json);
        let error = json.get("error").unwrap_or(json);
        let message = error["message"].as_str().or(error.as_str()).unwrap_or(body);
        // OpenRouter's own message is only "Provider returned error".
        let upstream = error["metadata"]["raw"].as_str().map(|raw| format!(": {raw}"));
        Self {
            status: error["code"].as_u64().and_then(|code| code.try_into().ok()),
            retry_after: None,
            should_retry: None,
            codes: format!(
                "{} {} {}",
                error["type"], error["code"], error["details"]["error_code"]
            ),
            message: message.to_owned() + upstream.as_deref().unwrap_or_default(),
        }
    }

    pub fn is_out_of_credit(&self) -> bool {
        let text = self.text();
        self.status == Some(402) || NO_CREDIT_PHRASES.iter().any(|it| text.contains(it))
    }

    fn text(&self) -> String {
        format!("{} {}", self.codes, self.message).to_lowercase()
    }

    fn kind(&self) -> ErrorKind {
        let text = self.text();
        let has_code = |code| self.codes.contains(code);
        match self.status {
            _ if self.is_out_of_credit() => ErrorKind::Rejected,
            Some(401 | 403) => ErrorKind::Unauthorized,
            None if has_code("authentication_error") || has_code("permission_error") => {
                ErrorKind::Unauthorized
            }
            Some(429) => ErrorKind::RateLimited,
            None if has_code("rate_limit") => ErrorKind::RateLimited,
            Some(413) => ErrorKind::ContextOverflow,
            _ if OVERFLOW_PHRASES.iter().any(|it| text.contains(it)) => ErrorKind::ContextOverflow,
            Some(200..=399 | 404 | 405) => ErrorKind::Setup,
            Some(408 | 409 | 500..) => ErrorKind::Unavailable,
            Some(_) => ErrorKind::Rejected,
            None if ["invalid_", "image", "policy"].into_iter().any(has_code) => {
                ErrorKind::Rejected
            }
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
