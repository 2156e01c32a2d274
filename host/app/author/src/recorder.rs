//! Keeps what a host tells its clients.

use parking_lot::Mutex;
use sideroom_agent::{Observer, Update};
use tokio::sync::Notify;

#[derive(Default)]
pub struct Recorder {
    pub record: Mutex<Record>,
    pub approval_requested: Notify,
}

#[derive(Default)]
pub struct Record {
    pub updates: Vec<Update>,
    /// Each with its type and its JSON.
    pub frames: Vec<(String, String)>,
    /// Why calls into the plugin did not return.
    pub crashes: Vec<String>,
}

impl Recorder {
    pub fn take(&self) -> Record {
        std::mem::take(&mut self.record.lock())
    }
}

impl Observer for Recorder {
    fn update(&self, update: Update) {
        if matches!(update, Update::ApprovalRequested(_)) {
            self.approval_requested.notify_one();
        }
        self.record.lock().updates.push(update);
    }

    fn frame(&self, kind: &str, data: String) {
        self.record.lock().frames.push((kind.into(), data));
    }
}
