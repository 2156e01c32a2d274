//! The pipes to the program that started this process.

use std::time::Duration;

use tokio::io::{AsyncWrite, stdin, stdout};
use tokio::net::unix::pipe;
use tokio::task::JoinHandle;

use crate::{Reader, Writer};

/// How long the last messages may wait for a client that has stopped reading.
const LAST_OUTPUT: Duration = Duration::from_secs(5);

/// This process's standard output, as a pipe for messages.
pub struct Stdout {
    pub writer: Writer,
    writing: JoinHandle<()>,
}

/// Takes over stdin and stdout. `limit` is the most bytes that one incoming message may have.
pub fn stdio(limit: usize) -> (Reader, Stdout) {
    // Tokio's own `stdout` hands each write to another thread, which a pipe does not need.
    let output: Box<dyn AsyncWrite + Send + Unpin> =
        match pipe::OpenOptions::new().open_sender("/dev/stdout") {
            Ok(pipe) => Box::new(pipe),
            Err(_) => Box::new(stdout()),
        };
    let (writer, writing) = Writer::new(output);
    (Reader::new(stdin(), limit), Stdout { writer, writing: tokio::spawn(writing) })
}

impl Stdout {
    /// Waits until all that was sent is written. Later messages are dropped.
    pub async fn close(self) {
        self.writer.close();
        let _ = tokio::time::timeout(LAST_OUTPUT, self.writing).await;
    }
}
