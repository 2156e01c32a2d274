//! Keeps what a host tells its clients.

use parking_lot::Mutex;
use serde_json::{Value, json};
use sideroom_protocol::{Frame, Observer, Update};
use tokio::sync::Notify;

#[derive(Default)]
pub struct Recorder {
    pub record: Mutex<Record>,
    pub approval_requested: Notify,
    updated: Notify,
}

#[derive(Default)]
pub struct Record {
    pub updates: Vec<Update>,
    /// What the plugin has sent to clients, each as `{type, data}`.
    pub frames: Vec<Value>,
    /// Why calls into the plugin did not return.
    pub crashes: Vec<String>,
}

impl Recorder {
    pub fn take(&self) -> Record {
        std::mem::take(&mut self.record.lock())
    }

    /// Until the record holds such an update.
    pub async fn wait_for(&self, is_awaited: impl Fn(&Update) -> bool) {
        while !self.record.lock().updates.iter().any(&is_awaited) {
            self.updated.notified().await;
        }
    }
}

impl Observer for Recorder {
    fn update(&self, update: Update) {
        if matches!(update, Update::ApprovalRequested(_)) {
            self.approval_requested.notify_one();
        }
        let mut record = self.record.lock();
        if update.is_about_views() {
            record.frames.push(json!(update));
        }
        record.updates.push(update);
        self.updated.notify_one();
    }

    fn frame(&self, frame: Frame) {
        self.record.lock().frames.push(json!(frame));
    }
}
