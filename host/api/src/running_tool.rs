//! A tool call while it runs. See wit/running-tool.wit.

use std::sync::atomic::AtomicBool;

use parking_lot::Mutex;

use crate::OnText;

#[derive(Default)]
pub struct RunningTool {
    /// The id that the model gave the call.
    pub call_id: Option<String>,
    pub on_progress: Option<OnText>,
    /// The bytes of the images that the tool has attached. The agent checks them.
    pub images: Mutex<Vec<Vec<u8>>>,
    pub ends_turn: AtomicBool,
}
