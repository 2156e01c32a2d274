//! What guests print or log. It stays in memory, and only its end is kept.

use std::collections::VecDeque;
use std::io;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};

use bytes::Bytes;
use parking_lot::Mutex;
use tokio::io::AsyncWrite;
use wasmtime_wasi::cli::{IsTerminal, StdoutStream};
use wasmtime_wasi::p2::{OutputStream, Pollable, StreamResult};

/// Enough for a panic's text or a short traceback.
const LAST_WORDS_BYTES: usize = 4096;

pub(crate) struct Ring {
    bytes: Mutex<VecDeque<u8>>,
    capacity: usize,
}

impl Ring {
    pub fn new(capacity: usize) -> Arc<Self> {
        Arc::new(Self { bytes: Mutex::default(), capacity })
    }

    pub fn push(&self, new: &[u8]) {
        let new = &new[new.len().saturating_sub(self.capacity)..];
        let mut bytes = self.bytes.lock();
        let excess = (bytes.len() + new.len()).saturating_sub(self.capacity);
        bytes.drain(..excess);
        bytes.extend(new);
    }

    pub fn clear(&self) {
        self.bytes.lock().clear();
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(self.bytes.lock().make_contiguous()).into_owned()
    }
}

/// An instance's standard output and error.
#[derive(Clone)]
pub(crate) struct Output {
    log: Arc<Ring>,
    /// What the current call printed, to join to its trap.
    pub last_words: Arc<Ring>,
}

impl Output {
    pub fn new(log: Arc<Ring>) -> Self {
        Self { log, last_words: Ring::new(LAST_WORDS_BYTES) }
    }

    fn push(&self, bytes: &[u8]) {
        self.log.push(bytes);
        self.last_words.push(bytes);
    }
}

impl IsTerminal for Output {
    fn is_terminal(&self) -> bool {
        false
    }
}

impl StdoutStream for Output {
    fn async_stream(&self) -> Box<dyn AsyncWrite + Send + Sync> {
        Box::new(self.clone())
    }

    /// The default writes from a task, which could come after the trap.
    fn p2_stream(&self) -> Box<dyn OutputStream> {
        Box::new(self.clone())
    }
}

#[async_trait::async_trait]
impl Pollable for Output {
    async fn ready(&mut self) {}
}

impl OutputStream for Output {
    fn write(&mut self, bytes: Bytes) -> StreamResult<()> {
        self.push(&bytes);
        Ok(())
    }

    fn flush(&mut self) -> StreamResult<()> {
        Ok(())
    }

    fn check_write(&mut self) -> StreamResult<usize> {
        Ok(1 << 16)
    }
}

impl AsyncWrite for Output {
    fn poll_write(self: Pin<&mut Self>, _: &mut Context, bytes: &[u8]) -> Poll<io::Result<usize>> {
        self.push(bytes);
        Poll::Ready(Ok(bytes.len()))
    }

    fn poll_flush(self: Pin<&mut Self>, _: &mut Context) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }

    fn poll_shutdown(self: Pin<&mut Self>, _: &mut Context) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }
}
