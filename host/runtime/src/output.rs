//! What guests print or log. Only its end is kept.

use std::collections::VecDeque;
use std::io;
use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::task::{Context, Poll};

use bytes::Bytes;
use parking_lot::Mutex;
use sideroom_api::PluginId;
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
    fn new(capacity: usize) -> Self {
        Self { bytes: Mutex::default(), capacity }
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

/// Gets what goes into each plugin's log, but for what a call for an ephemeral session wrote.
pub type LogSink = Arc<dyn Fn(&PluginId, &[u8]) + Send + Sync>;

/// It outlasts reloads.
pub(crate) struct PluginLog {
    plugin: PluginId,
    pub ring: Ring,
    /// What the sink did not get.
    pub private: Ring,
    sink: Option<LogSink>,
}

impl PluginLog {
    pub fn new(plugin: PluginId, capacity: usize, sink: Option<LogSink>) -> Arc<Self> {
        Arc::new(Self { plugin, ring: Ring::new(capacity), private: Ring::new(capacity), sink })
    }

    /// What is private stays in memory.
    pub fn push(&self, bytes: &[u8], is_private: bool) {
        self.ring.push(bytes);
        if is_private {
            self.private.push(bytes);
        } else if let Some(sink) = &self.sink {
            sink(&self.plugin, bytes);
        }
    }
}

/// An instance's standard output and error.
#[derive(Clone)]
pub(crate) struct Output {
    log: Arc<PluginLog>,
    /// What the current call printed, to join to its trap.
    pub last_words: Arc<Ring>,
    /// It stays set, as a guest's buffer may hold a private call's text until a later call.
    is_private: Arc<AtomicBool>,
}

impl Output {
    pub fn new(log: Arc<PluginLog>, is_private: bool) -> Self {
        let last_words = Arc::new(Ring::new(LAST_WORDS_BYTES));
        Self { log, last_words, is_private: Arc::new(is_private.into()) }
    }

    pub fn begin_call(&self, is_private: bool) {
        self.last_words.clear();
        self.is_private.fetch_or(is_private, Relaxed);
    }

    fn push(&self, bytes: &[u8]) {
        self.log.push(bytes, self.is_private.load(Relaxed));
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
