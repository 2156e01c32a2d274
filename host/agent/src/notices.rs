//! Notices for the user, and for the model.

use std::sync::Arc;

use async_trait::async_trait;
use sideroom_api::{
    Audience, Author, Level, Message, PluginId, Plugins, Result, Role, SessionId, Signal,
    capability,
};
use sideroom_protocol::{Notice, Observer, Update};
use sideroom_store::{Batch, Entry, MessageEntry, Reader, Store};

use crate::session::LiveSessions;

pub struct Notices {
    pub(crate) store: Arc<Store>,
    pub(crate) live: Arc<LiveSessions>,
    pub(crate) observer: Arc<dyn Observer>,
}

impl Notices {
    /// Shows a notice to whoever watches this process. A turn shows each warning only once.
    pub fn show(&self, notice: Notice) {
        let is_repeated = |session: &SessionId| {
            self.live.with_turn(session, |turn| !turn.warnings.insert(notice.text.clone()))
        };
        if notice.level == Level::Info
            || notice.session.as_ref().and_then(is_repeated) != Some(true)
        {
            self.observer.update(Update::Notice(notice));
        }
    }

    /// Leaves the host's own text for the model to read at its next step.
    pub async fn note_for_model(&self, session: &SessionId, text: String) -> Result<()> {
        let to = Audience::Session(session.clone());
        capability::Notices::tell_model(self, &the_host(), to, None, text).await
    }
}

#[async_trait]
impl capability::Notices for Notices {
    async fn tell_model(
        &self,
        plugin: &PluginId,
        to: Audience,
        key: Option<String>,
        text: String,
    ) -> Result<()> {
        let plugin = plugin.clone();
        self.store
            .write(move |writer| writer.post_notice(&plugin, &to, key.as_deref(), &text))
            .await
    }
}

impl capability::Ui for Notices {
    fn tell_user(&self, plugin: &PluginId, to: Option<Audience>, level: Level, text: &str) {
        let (session, workspace) = match to {
            Some(Audience::Session(id)) => (Some(id), None),
            Some(Audience::Workspace(path)) => (None, Some(path.display().to_string())),
            None => (None, None),
        };
        let plugin = Some(plugin.name().into());
        self.show(Notice { session, workspace, plugin, ..Notice::new(level, text) });
    }

    fn send(&self, about: Option<&SessionId>, signal: Signal) {
        let send = || match signal {
            Signal::Stale(stale) => self.observer.update(Update::ViewStale(stale)),
            Signal::Show(show) => self.observer.update(Update::ViewShow(show)),
            Signal::Open(open) => self.observer.update(Update::ViewOpen(open)),
            Signal::Compose(compose) => self.observer.update(Update::ViewCompose(compose)),
            Signal::Notify(notify) => self.observer.update(Update::ViewNotify(notify)),
            Signal::Quit(session) => self.observer.update(Update::ViewQuit { session }),
            Signal::Frame(frame) => self.observer.frame(frame),
        };
        let Some(session) = about else { return send() };
        self.live.with(session, |lease| {
            if lease.as_ref().map_or_else(|| self.store.header(session).is_ok(), |it| !it.is_closed)
            {
                send();
            }
        });
    }
}

/// Adds a session's pending notices to `batch` as messages. Those of a disabled plugin are dropped.
pub fn deliver(
    store: &Reader,
    plugins: &dyn Plugins,
    session: &SessionId,
    batch: &mut Batch,
) -> Result<()> {
    for notice in store.take_notices(session, batch)? {
        if notice.plugin == the_host() {
            batch.push(Author::Host, Entry::text(Role::Notice, notice.text));
        } else if plugins.is_enabled(&notice.plugin) {
            let message = from_plugin(&notice.plugin, notice.key.as_deref(), &notice.text);
            batch.push(Author::Plugin(notice.plugin), Entry::Message(message));
        }
    }
    Ok(())
}

/// A plugin's notice as a message. It names the plugin, since the model reads it in the user's place.
pub fn from_plugin(plugin: &PluginId, key: Option<&str>, text: &str) -> MessageEntry {
    let name = plugin.name();
    let message =
        Message::from_text(Role::Notice, format!("[Notice from the plugin {name}]\n{text}"));
    MessageEntry { key: key.map(|key| format!("{name}:{key}")), ..message.into() }
}

/// The name under which the host keeps notices and storage of its own. No plugin can have it.
pub fn the_host() -> PluginId {
    PluginId::new("Sideroom", "host")
}
