//! Going to another session, and leaving the chat.

use std::time::{Duration, UNIX_EPOCH};

use sideroom_api::Agent;
use sideroom_core::terminal;

use super::App;
use crate::composer::Composer;
use crate::conversation::Conversation;
use crate::views::Views;

impl App {
    /// Makes it the main conversation. A turn of the one before goes on.
    pub(super) fn open_session(&mut self, id: &str) {
        let followed = Conversation::follow(&self.host, &self.events, id, true);
        let Some(conversation) = self.or_complain(followed) else { return };
        if UNIX_EPOCH + Duration::from_millis(conversation.summary.created_at) > self.started {
            self.created.extend(self.host.agent.header(id));
        }
        self.close_panel();
        self.main = conversation;
        self.sides.remove(id);
        self.views = Views::default();
        self.render_views();
    }

    /// Prints what the user would otherwise lose: unsent text, and the way back to the session.
    pub fn take_leave(&mut self) {
        let drafts = self.composers.values().map(Composer::unsent);
        let fleeting = self.sides.values().filter(|side| side.conversation.summary.ephemeral);
        let queued = fleeting.flat_map(|it| self.host.agent.queue(&it.conversation.summary.id));
        let queued = queued.flatten().map(|waiting| waiting.text);
        for text in self.sending.iter().cloned().chain(queued).chain(drafts) {
            if !text.trim().is_empty() {
                terminal::answer(&format!("{}\n{text}\n", self.words.unsent));
            }
        }
        let agent = &self.host.agent;
        for unused in self.created.iter().filter(|it| agent.is_used(it) == Ok(false)) {
            // One that cannot be deleted does no harm.
            let _ = agent.delete(&unused.id);
        }
        let id = &self.main.summary.id;
        if agent.header(id).is_ok() {
            terminal::answer(&format!("{} sideroom chat --session {id}", self.words.resume_with));
        }
    }
}
