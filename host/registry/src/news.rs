//! Tells the user's clients about plugins.

use std::sync::Arc;

use sideroom_api::Level;
use sideroom_protocol::{Notice, Observer, Update};

#[derive(Clone)]
pub struct News(pub Arc<dyn Observer>);

impl News {
    /// Says that the list of plugins or of consents has changed.
    pub fn lists_changed(&self) {
        self.0.update(Update::PluginsChanged {});
    }

    pub fn tell(&self, level: Level, text: &str) {
        self.0.update(Update::Notice(Notice::new(level, text)));
    }

    /// Tells what the list of plugins or of consents shows too.
    pub fn tell_listed(&self, level: Level, text: String) {
        self.0.update(Update::Notice(Notice::new(level, text).listed()));
    }
}
