//! Reading a response's body up to a limit, since a server may never stop.

use std::pin::pin;

use bytes::Bytes;
use futures_util::{Stream, TryStreamExt, stream};
use reqwest::Response;

#[derive(Debug, thiserror::Error)]
pub enum BodyError {
    #[error("the body is too large")]
    TooLarge,
    #[error(transparent)]
    Network(#[from] reqwest::Error),
}

/// As they come, until more than `limit` bytes have come in all.
pub fn chunks(response: Response, limit: usize) -> impl Stream<Item = Result<Bytes, BodyError>> {
    stream::try_unfold((response, limit), |(mut response, room)| async move {
        let Some(chunk) = response.chunk().await? else { return Ok(None) };
        let room = room.checked_sub(chunk.len()).ok_or(BodyError::TooLarge)?;
        Ok(Some((chunk, (response, room))))
    })
}

pub async fn whole(response: Response, limit: usize) -> Result<Vec<u8>, BodyError> {
    if response.content_length().is_some_and(|announced| announced > limit as u64) {
        return Err(BodyError::TooLarge);
    }
    let (mut chunks, mut bytes) = (pin!(chunks(response, limit)), Vec::new());
    while let Some(chunk) = chunks.try_next().await? {
        bytes.extend_from_slice(&chunk);
    }
    Ok(bytes)
}
