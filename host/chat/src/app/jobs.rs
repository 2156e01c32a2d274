//! Work that may take time, done in the order in which the user asked for it.

use std::time::Duration;

use futures_util::future::BoxFuture;
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};

use super::App;

/// How long a slow command holds up what the user did after it.
const PATIENCE: Duration = Duration::from_secs(3);

pub(super) struct Jobs(UnboundedSender<BoxFuture<'static, ()>>);

impl Jobs {
    pub fn start() -> Self {
        let (sender, mut jobs) = unbounded_channel();
        tokio::spawn(async move {
            while let Some(job) = jobs.recv().await {
                let _ = tokio::time::timeout(PATIENCE, tokio::spawn(job)).await;
            }
        });
        Self(sender)
    }
}

impl App {
    /// Runs `work` after all that the user did before, then `next` with its result.
    pub(super) fn run<T: Send + 'static>(
        &self,
        work: impl Future<Output = T> + Send + 'static,
        next: impl FnOnce(&mut Self, T) + Send + 'static,
    ) {
        let events = self.events.clone();
        // The receiver outlives the interface.
        let _ = self.jobs.0.send(Box::pin(async move {
            let result = work.await;
            events.then(move |app| next(app, result));
        }));
    }
}
