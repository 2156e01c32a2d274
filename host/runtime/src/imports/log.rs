use super::State;
use crate::bindings::host::log::Host;
use crate::bindings::host::types::Level;

impl Host for State {
    fn write(&mut self, level: Level, text: String) {
        let level = match level {
            Level::Info => "info",
            Level::Warning => "warning",
            Level::Error => "error",
        };
        self.log_line(&format!("{level}: {text}"));
    }
}
