//! Ends a plugin's running calls when it is disabled or removed.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use tokio::sync::watch;

/// How long a stopped call may take to end. It ends when it is next polled, which is up to its caller.
const PATIENCE: Duration = Duration::from_secs(5);

/// All versions of a plugin share one, so it also reaches a call that began before a reload.
#[derive(Default)]
pub(crate) struct Switch {
    is_off: AtomicBool,
    stops: watch::Sender<()>,
}

/// A call counts as running while it holds this.
pub(crate) struct Running<'a>(&'a Switch, watch::Receiver<()>);

impl Switch {
    pub fn set(&self, is_on: bool) {
        self.is_off.store(!is_on, SeqCst);
        if !is_on {
            self.stops.send_replace(());
        }
    }

    pub fn is_off(&self) -> bool {
        self.is_off.load(SeqCst)
    }

    pub fn enter(&self) -> Running<'_> {
        Running(self, self.stops.subscribe())
    }

    pub async fn calls_ended(&self) {
        let _ = tokio::time::timeout(PATIENCE, self.stops.closed()).await;
    }
}

impl Running<'_> {
    /// Returns once the switch has been turned off, even if it is on again by then.
    pub async fn stopped(&mut self) {
        if !self.0.is_off() {
            let _ = self.1.changed().await;
        }
    }
}
