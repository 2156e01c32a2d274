//! Editing, taking back and resuming queued messages.

use crossterm::event::{KeyCode, KeyEvent};
use sideroom_api::{Agent, Error};

use super::{App, Mode, Pane};

impl App {
    pub(super) fn on_queue_key(&mut self, entry: &str, key: KeyEvent) {
        self.mode = Mode::Typing;
        let Some(pane) = self.focused_pane() else { return };
        let queue = self.focused_conversation().map(|it| it.queue.clone()).unwrap_or_default();
        let Some(index) = queue.iter().position(|waiting| waiting.id == entry) else { return };
        match key.code {
            KeyCode::Up if index == 0 => self.step_in_composer(&pane.draft, true),
            KeyCode::Up => self.mode = Mode::Queue(queue[index - 1].id.clone()),
            KeyCode::Down => {
                self.mode =
                    queue.get(index + 1).map_or(Mode::Typing, |it| Mode::Queue(it.id.clone()))
            }
            KeyCode::Enter => {
                let composer = self.composer(&pane.draft);
                composer.take_back(&queue[index].text);
                composer.rewrites = Some(entry.into());
            }
            KeyCode::Delete | KeyCode::Backspace => self.cancel_queued(&pane, entry),
            _ => self.on_typing_key(key),
        }
    }

    pub(super) fn resume_queue(&mut self, pane: &Pane) {
        let held = self.conversation(pane.session.as_deref()).filter(|it| !it.queue.is_empty());
        if let Some(session) = held.map(|it| it.summary.id.clone()) {
            self.or_complain(self.host.agent.resume(&session));
        }
    }

    pub(super) fn rewrite_queued(&mut self, pane: &Pane, entry: &str) {
        let text = self.composer(&pane.draft).text();
        let session = pane.session.as_deref().unwrap_or_default();
        let edited = self.host.agent.edit_queued(session, entry, text);
        let composer = self.composer(&pane.draft);
        match &edited {
            Ok(_) => {
                composer.rewrites = None;
                composer.take();
            }
            // It has been delivered meanwhile, so the new text is an ordinary draft.
            Err(Error::NotFound(_)) => composer.rewrites = None,
            Err(_) => {}
        }
        self.or_complain(edited);
    }

    fn cancel_queued(&mut self, pane: &Pane, entry: &str) {
        let Some(session) = &pane.session else { return };
        if let Some(taken) = self.or_complain(self.host.agent.cancel_queued(session, entry)) {
            self.composer(&pane.draft).take_back(&taken.text);
        }
    }
}
