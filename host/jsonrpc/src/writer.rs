//! Writes messages whole and in order, without making the sender wait.

use serde::Serialize;
use serde_json::json;
use tokio::io::{AsyncWrite, AsyncWriteExt};
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};

use crate::ReadError;

/// The sending end of a pipe. An empty line in its queue ends the writing.
#[derive(Clone)]
pub struct Writer(UnboundedSender<Vec<u8>>);

impl Writer {
    /// Also returns the task that writes. It ends when the pipe breaks or no writer is left.
    pub fn new(mut output: impl AsyncWrite + Unpin) -> (Self, impl Future<Output = ()>) {
        let (queue, mut queued) = unbounded_channel::<Vec<u8>>();
        let writing = async move {
            while let Some(line) = queued.recv().await.filter(|line| !line.is_empty()) {
                if output.write_all(&line).await.is_err() || output.flush().await.is_err() {
                    break;
                }
            }
        };
        (Self(queue), writing)
    }

    /// Queues a message. A broken pipe is no error here, since the reading side reports it.
    pub fn send(&self, message: &impl Serialize) -> serde_json::Result<()> {
        let mut line = serde_json::to_vec(message)?;
        line.push(b'\n');
        let _ = self.0.send(line);
        Ok(())
    }

    /// Answers a line that holds no message, and therefore has no id.
    pub fn reject(&self, error: &ReadError) {
        let error = json!({ "code": error.code(), "message": error.to_string() });
        let _ = self.send(&json!({ "jsonrpc": "2.0", "id": null, "error": error }));
    }

    /// Ends the writing after the messages that are already queued.
    pub(crate) fn close(&self) {
        let _ = self.0.send(Vec::new());
    }
}
