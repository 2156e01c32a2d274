//! Reads messages, each within a limit on its size.

use futures_util::stream::{self, BoxStream, StreamExt};
use serde_json::Value;
use sideroom_api::limit_advice;
use tokio::io::{AsyncBufRead, AsyncBufReadExt, AsyncRead, AsyncReadExt, BufReader};

/// Why a line holds no message. Reading can go on with the next line.
#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    #[error("a line is not JSON: {0}")]
    NotJson(serde_json::Error),
    #[error("a message has too many bytes: {}", limit_advice("http_body_bytes", *limit))]
    TooLarge { limit: usize },
    /// The line is JSON, but whoever took it from the [`Reader`] found no message in it.
    #[error("a message is one object, with a method, a result or an error")]
    NotAMessage,
}

impl ReadError {
    /// JSON-RPC's code for this error.
    pub(crate) fn code(&self) -> i32 {
        match self {
            Self::NotJson(_) => -32700,
            Self::TooLarge { .. } | Self::NotAMessage => -32600,
        }
    }
}

/// The receiving end of a pipe.
pub struct Reader(BoxStream<'static, Result<Value, ReadError>>);

impl Reader {
    /// `limit` is the most bytes that one message may have.
    pub fn new(input: impl AsyncRead + Send + Unpin + 'static, limit: usize) -> Self {
        let lines = stream::unfold(BufReader::new(input), move |mut input| async move {
            Some((read_line(&mut input, limit).await?, input))
        });
        Self(lines.fuse().boxed())
    }

    /// Returns the next line's JSON, or `None` at the input's end. Dropping the future loses nothing.
    pub async fn next(&mut self) -> Option<Result<Value, ReadError>> {
        self.0.next().await
    }
}

async fn read_line(
    input: &mut (impl AsyncBufRead + Unpin),
    limit: usize,
) -> Option<Result<Value, ReadError>> {
    let mut is_too_long = false;
    loop {
        let mut line = Vec::new();
        let mut bounded = (&mut *input).take((limit as u64).saturating_add(1));
        bounded.read_until(b'\n', &mut line).await.ok().filter(|length| *length > 0)?;
        if line.len() > limit && !line.ends_with(b"\n") {
            is_too_long = true;
        } else if is_too_long {
            return Some(Err(ReadError::TooLarge { limit }));
        } else if !line.trim_ascii().is_empty() {
            return Some(serde_json::from_slice(&line).map_err(ReadError::NotJson));
        }
    }
}
