//! A short message at the foot of the screen.

use std::time::{Duration, Instant};

use sideroom_protocol::Level;

use super::App;

const TOAST_TIME: Duration = Duration::from_secs(4);

/// An error stays until the next key.
pub struct Toast {
    pub level: Level,
    pub text: String,
    since: Instant,
}

impl App {
    pub fn expire_toast(&mut self) {
        self.toast.take_if(|it| it.level != Level::Error && it.since.elapsed() > TOAST_TIME);
    }

    pub(super) fn show_toast(&mut self, level: Level, text: impl Into<String>) {
        self.toast = Some(Toast { level, text: text.into(), since: Instant::now() });
    }

    /// Shows the error, if there is one.
    pub(super) fn or_complain<T>(&mut self, result: Result<T, impl ToString>) -> Option<T> {
        result.map_err(|error| self.show_toast(Level::Error, error.to_string())).ok()
    }
}
