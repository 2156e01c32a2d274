//! What went wrong with one attempt.

use sideroom_net::body::BodyError;
use sideroom_net::root_cause;

use crate::ErrorKind;
use crate::api_error::ApiError;

/// Ends a server that never stops. A token takes about 250 bytes of a stream.
pub(crate) const STREAM_MIB: usize = 256;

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
    #[error("the reply passed {STREAM_MIB} MiB")]
    Endless,
    #[error("the context window filled up before the reply ended")]
    WindowFull,
    #[error("an image of the conversation cannot be read: {0}")]
    LostImage(sideroom_api::Error),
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
            Self::NoTls(_) | Self::LostImage(_) => ErrorKind::Setup,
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

    /// Whether this model lacks the effort that was asked for, or has none at all.
    pub fn is_about_effort(&self) -> bool {
        let phrases = ["effort", "thinking.type", "adaptive thinking", "support thinking"];
        let text = self.refusal(|status| matches!(status, Some(400 | 422)));
        text.is_some_and(|text| phrases.iter().any(|it| text.contains(it)))
    }

    /// Whether the server wants `max_completion_tokens`, as Azure's reasoning models do.
    pub fn is_about_limit_name(&self) -> bool {
        self.refusal(|status| status == Some(400))
            .is_some_and(|it| it.contains("max_completion_tokens"))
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

impl From<BodyError> for Fault {
    fn from(error: BodyError) -> Self {
        match error {
            BodyError::TooLarge => Self::Endless,
            BodyError::Network(error) => error.into(),
        }
    }
}
