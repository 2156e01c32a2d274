//! Going to another session, and leaving the chat.

use std::time::{Duration, UNIX_EPOCH};

use sideroom_protocol::SessionId;
use sideroom_terminal as terminal;

use super::App;
use crate::composer::Composer;
use crate::conversation::Conversation;
use crate::views::Views;

impl App {
    /// Makes it the main conversation. A turn of the one before goes on.
    pub(super) fn open_session(&mut self, id: &SessionId) {
        let followed = Conversation::follow(&self.host, &self.events, id, true);
        let Some(conversation) = self.or_complain(followed) else { return };
        if UNIX_EPOCH + Duration::from_millis(conversation.summary.created_at) > self.started {
            self.created.push(id.clone());
        }
        self.close_panel();
        self.main = conversation;
        self.sides.remove(id);
        self.views = Views::default();
        self.render_views();
    }

    /// Prints what the user would otherwise lose: unsent text, and the way back to the session.
    pub async fn take_leave(&mut self) {
        let drafts = self.composers.values().map(Composer::unsent);
        let fleeting = self.sides.values().filter(|side| side.conversation.summary.ephemeral);
        let queued = fleeting.flat_map(|it| self.host.inbox().queue(&it.conversation.summary.id));
        let queued = queued.flatten().map(|waiting| waiting.text);
        for text in self.sending.iter().cloned().chain(queued).chain(drafts) {
            if !text.trim().is_empty() {
                terminal::answer(&format!("{}\n{text}\n", self.words.unsent));
            }
        }
        for session in &self.created {
            // One that cannot be deleted does no harm.
            let _ = self.host.sessions().discard_if_unused(session).await;
        }
        let id = &self.main.summary.id;
        if self.host.sessions().summary(id).is_ok() {
            terminal::answer(&format!("{} sideroom chat --session {id}", self.words.resume_with));
        }
    }
}
