//! Slow file work: off the async threads, and stoppable.

use std::io::{self, Read};

use tokio_util::sync::CancellationToken;

pub const STOPPED: &str = "it was stopped";

pub async fn run<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, String> + Send + 'static,
) -> Result<T, String> {
    let ended = tokio::task::spawn_blocking(work).await;
    ended.unwrap_or_else(|error| Err(format!("The tool ended abnormally: {error}.")))
}

/// The token that `work` gets is also cancelled when this future is dropped.
pub async fn run_stoppable<T: Send + 'static>(
    stop: &CancellationToken,
    work: impl FnOnce(&CancellationToken) -> Result<T, String> + Send + 'static,
) -> Result<T, String> {
    let stop = stop.child_token();
    let _stop_on_drop = stop.clone().drop_guard();
    run(move || work(&stop)).await
}

/// A reader that fails once the token is cancelled, however long the file is.
pub struct Stoppable<'a, R>(pub R, pub &'a CancellationToken);

impl<R: Read> Read for Stoppable<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.1.is_cancelled() { Err(io::Error::other(STOPPED)) } else { self.0.read(buffer) }
    }
}
