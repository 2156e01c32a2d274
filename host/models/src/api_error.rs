//! What a server says when it refuses or fails, and what kind of failure that is.

use std::fmt;
use std::time::Duration;

use serde_json::Value;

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

const WAIT_PHRASES: [&str; 3] = ["try again in ", "retry in ", "retry after "];

/// An error that the server reported, as its response or inside its stream.
#[derive(Debug, Default)]
pub(crate) struct ApiError {
    pub status: Option<u16>,
    pub retry_after: Option<Duration>,
    /// The header `x-should-retry`, which outranks the status.
    pub should_retry: Option<bool>,
    /// The error's `type` and codes.
    pub codes: String,
    /// The member of the request that it blames.
    pub param: String,
    pub message: String,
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
            retry_after: wait_in(error, message),
            should_retry: None,
            codes: format!(
                "{} {} {}",
                error["type"], error["code"], error["details"]["error_code"]
            ),
            param: error["param"].as_str().unwrap_or_default().into(),
            message: message.to_owned() + upstream.as_deref().unwrap_or_default(),
        }
    }

    pub fn is_out_of_credit(&self) -> bool {
        let text = self.text();
        self.status == Some(402) || NO_CREDIT_PHRASES.iter().any(|it| text.contains(it))
    }

    /// All that the server said, in small letters.
    pub fn text(&self) -> String {
        format!("{} {} {}", self.codes, self.param, self.message).to_lowercase()
    }

    pub fn kind(&self) -> ErrorKind {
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
            // Groq's word for a call that the model wrote badly. Another try often works.
            _ if has_code("tool_use_failed") => ErrorKind::Unavailable,
            Some(413) => ErrorKind::ContextOverflow,
            _ if OVERFLOW_PHRASES.iter().any(|it| text.contains(it)) => ErrorKind::ContextOverflow,
            Some(200..=399 | 404 | 405) => ErrorKind::Setup,
            Some(408 | 409 | 500..) => ErrorKind::Unavailable,
            Some(_) => ErrorKind::Rejected,
            None if ["invalid_", "image", "policy", "data_residency"].into_iter().any(has_code) => {
                ErrorKind::Rejected
            }
            None => ErrorKind::Unavailable,
        }
    }
}

/// The wait that an error's body asks for: Google's `retryDelay`, or words such as "try again in 1m2.5s".
fn wait_in(error: &Value, message: &str) -> Option<Duration> {
    let mut details = error["details"].as_array().into_iter().flatten();
    let message = message.to_lowercase();
    let in_words = || WAIT_PHRASES.iter().find_map(|it| Some(message.split_once(it)?.1));
    duration_at_start(details.find_map(|it| it["retryDelay"].as_str()).or_else(in_words)?)
}

fn duration_at_start(mut text: &str) -> Option<Duration> {
    let mut seconds = None;
    loop {
        let digits = text.find(|it: char| !it.is_ascii_digit() && it != '.').unwrap_or(text.len());
        let Ok(number) = text[..digits].parse::<f64>() else { break };
        let rest = text[digits..].trim_start();
        let (unit, after) =
            rest.split_at(rest.find(|it: char| !it.is_ascii_alphabetic()).unwrap_or(rest.len()));
        let scale = match unit {
            "ms" => 0.001,
            "s" | "second" | "seconds" => 1.0,
            "m" | "minute" | "minutes" => 60.0,
            "h" | "hour" | "hours" => 3600.0,
            _ => break,
        };
        (seconds, text) = (Some(seconds.unwrap_or(0.0) + number * scale), after);
    }
    Duration::try_from_secs_f64(seconds?).ok()
}

impl fmt::Display for ApiError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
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
