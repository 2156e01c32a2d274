//! Notices, for the model and for the user.

use sideroom_api::{Audience, Author, Level, Message, PluginId, Result, Role};

use crate::log::{Batch, Entry, MessageEntry};
use crate::{LocalAgent, Update};

impl LocalAgent {
    /// Shows text to whoever watches this process. Without a plugin, it is the host's own.
    pub fn show_notice(
        &self,
        plugin: Option<&PluginId>,
        to: Option<Audience>,
        level: Level,
        text: &str,
    ) {
        let (session, workspace) = match to {
            Some(Audience::Session(id)) => (Some(id), None),
            Some(Audience::Workspace(path)) => (None, Some(path.display().to_string())),
            None => (None, None),
        };
        if level != Level::Info && session.as_ref().is_some_and(|id| self.has_warned(id, text)) {
            return;
        }
        let (plugin, text) = (plugin.map(|plugin| plugin.name().into()), text.into());
        let notice = Update::Notice { session, workspace, plugin, level, text, is_listed: false };
        self.observer.update(notice);
    }

    /// Leaves the host's own text for the model to read at its next step.
    pub fn note_for_model(&self, session: &str, text: &str) -> Result<()> {
        self.log.post_notice(&the_host(), &Audience::Session(session.into()), None, text)
    }

    /// A disabled plugin's notices are dropped with the rest of it.
    pub(crate) fn deliver_notices(&self, session: &str, batch: &mut Batch) -> Result<()> {
        for notice in self.log.take_notices(session, batch)? {
            if notice.plugin == the_host() {
                batch.push(Author::Host, Entry::text(Role::Notice, notice.text));
            } else if self.plugins.is_enabled(&notice.plugin) {
                let entry = notice_entry(&notice.plugin, notice.key.as_deref(), &notice.text);
                batch.push(Author::Plugin(notice.plugin), entry);
            }
        }
        Ok(())
    }

    /// Whether the running turn has shown this already.
    fn has_warned(&self, session: &str, text: &str) -> bool {
        self.slots.with(session, |slot| {
            slot.turn_mut().is_some_and(|turn| !turn.warnings.insert(text.into()))
        })
    }
}

/// The model reads it in the user's place, so it says who wrote it.
pub fn notice_entry(plugin: &PluginId, key: Option<&str>, text: &str) -> Entry {
    let name = plugin.name();
    let message =
        Message::from_text(Role::Notice, format!("[Notice from the plugin {name}]\n{text}"));
    Entry::Message(MessageEntry { key: key.map(|key| format!("{name}:{key}")), ..message.into() })
}

/// What the host keeps like a plugin, it keeps under this name, which no plugin can have.
pub fn the_host() -> PluginId {
    PluginId::new("Sideroom", "host")
}
