//! The bounds on any download: its size, its time and its digest.

use std::fmt::Display;
use std::time::Duration;

use bytes::Bytes;
use futures_util::{Stream, StreamExt};
use sideroom_api::{Error, Limits, Result, limit_advice};
use sideroom_net::root_cause;

pub const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
pub const STALL_TIMEOUT: Duration = Duration::from_secs(60);
const WHOLE_TIMEOUT: Duration = Duration::from_secs(900);

pub async fn in_time<T>(source: &impl Display, work: impl Future<Output = Result<T>>) -> Result<T> {
    let late = |_| failed(source, format!("it took over {} s", WHOLE_TIMEOUT.as_secs()));
    tokio::time::timeout(WHOLE_TIMEOUT, work).await.map_err(late)?
}

pub fn check_size(source: &impl Display, bytes: u64, limits: &Limits) -> Result<()> {
    if bytes <= limits.component_bytes as u64 {
        return Ok(());
    }
    let advice = limit_advice("component_bytes", limits.component_bytes);
    Err(Error::TooLarge(format!("{source} is too large: {advice}")))
}

pub async fn collect<E: std::error::Error>(
    source: &impl Display,
    mut chunks: impl Stream<Item = Result<Bytes, E>> + Unpin,
    limits: &Limits,
) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    while let Some(chunk) = chunks.next().await {
        bytes.extend_from_slice(&chunk.map_err(|error| failed(source, root_cause(&error)))?);
        check_size(source, bytes.len() as u64, limits)?;
    }
    Ok(bytes)
}

pub fn verify(source: &impl Display, bytes: &[u8], expected: &str) -> Result<()> {
    match crate::digest(bytes) {
        found if found.eq_ignore_ascii_case(expected) => Ok(()),
        found => Err(Error::Conflict(format!(
            "what came from {source} has the digest {found}, not {expected}; ask its publisher which is right"
        ))),
    }
}

pub fn failed(source: &impl Display, cause: impl Display) -> Error {
    Error::Other(format!("cannot fetch {source}: {cause}; check the address and try again"))
}
