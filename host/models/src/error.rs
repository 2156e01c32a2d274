//! Why there is no reply.

/// Its text gives the cause and the fix, on one line if a server wrote part of it, and never a key.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct ModelError {
    kind: ErrorKind,
    message: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ErrorKind {
    /// A name, key or URL is missing or wrong.
    Setup,
    /// The provider did not accept the key.
    Unauthorized,
    RateLimited,
    /// The history is too long for the model.
    ContextOverflow,
    /// The provider will not serve this request, however often it is sent.
    Rejected,
    /// No connection could be made.
    Unreachable,
    /// The server failed, or its stream broke or stalled.
    Unavailable,
}

impl ModelError {
    pub(crate) fn new(kind: ErrorKind, message: String) -> Self {
        Self { kind, message }
    }

    pub(crate) fn setup(message: String) -> Self {
        Self::new(ErrorKind::Setup, message)
    }

    pub fn kind(&self) -> ErrorKind {
        self.kind
    }
}
