//! Work that may take time, done in the order in which the user asked for it.

use std::time::Duration;

use futures_util::future::BoxFuture;
use sideroom_protocol::Result;
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};

use super::App;

/// How long a slow command holds up what the user did after it.
const PATIENCE: Duration = Duration::from_secs(3);

pub(super) struct WorkQueue(UnboundedSender<BoxFuture<'static, ()>>);

impl WorkQueue {
    pub fn start() -> Self {
        let (sender, mut queue) = unbounded_channel();
        tokio::spawn(async move {
            while let Some(work) = queue.recv().await {
                let _ = tokio::time::timeout(PATIENCE, tokio::spawn(work)).await;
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
        // The receiver outlives the interface.
        let _ = self.work.0.send(Box::pin(self.followed_by(work, next)));
    }

    /// Like [`App::run`], for what must not wait behind a slow command, such as its own approval.
    pub(super) fn run_at_once<T: Send + 'static>(
        &self,
        work: impl Future<Output = T> + Send + 'static,
        next: impl FnOnce(&mut Self, T) + Send + 'static,
    ) {
        tokio::spawn(self.followed_by(work, next));
    }

    pub(super) fn complain_if_failed<T>(&mut self, outcome: Result<T>) {
        self.or_complain(outcome);
    }

    fn followed_by<T, W, N>(
        &self,
        work: W,
        next: N,
    ) -> impl Future<Output = ()> + Send + use<T, W, N>
    where
        T: Send + 'static,
        W: Future<Output = T> + Send,
        N: FnOnce(&mut Self, T) + Send + 'static,
    {
        let events = self.events.clone();
        async move {
            let result = work.await;
            events.then(move |app| next(app, result));
        }
    }
}
