//! Editing, taking back and resuming queued messages.

use crossterm::event::{KeyCode, KeyEvent};
use sideroom_protocol::{Error, WaitingId};

use super::{App, Mode, Pane};

impl App {
    pub(super) fn on_queue_key(&mut self, entry: &WaitingId, key: KeyEvent) {
        self.mode = Mode::Typing;
        let Some(pane) = self.focused_pane() else { return };
        let queue = self.focused_conversation().map(|it| it.queue.clone()).unwrap_or_default();
        let Some(index) = queue.iter().position(|waiting| waiting.id == *entry) else { return };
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
                composer.rewrites = Some(entry.clone());
            }
            KeyCode::Delete | KeyCode::Backspace => self.cancel_queued(pane, entry.clone()),
            _ => self.on_typing_key(key),
        }
    }

    pub(super) fn resume_queue(&mut self, pane: &Pane) {
        let held = self.conversation(pane.session.as_deref()).filter(|it| !it.queue.is_empty());
        if let Some(session) = held.map(|it| it.summary.id.clone()) {
            let host = self.host.clone();
            self.run(async move { host.inbox().resume(&session).await }, Self::complain_if_failed);
        }
    }

    pub(super) fn rewrite_queued(&mut self, pane: &Pane, entry: WaitingId) {
        let (Some(session), host) = (pane.session.clone(), self.host.clone()) else { return };
        let (draft, rewritten) = (pane.draft.clone(), entry.clone());
        let composer = self.composer(&draft);
        let text = composer.take();
        composer.rewrites = None;
        let edit =
            async move { (host.inbox().edit_queued(&session, entry, text.clone()).await, text) };
        self.run_at_once(edit, move |app, (edited, text)| {
            if let Err(refusal) = &edited {
                let composer = app.composer(&draft);
                composer.take_back(&text);
                // If it has been delivered meanwhile, the new text is an ordinary draft.
                composer.rewrites =
                    Some(rewritten).filter(|_| !matches!(refusal, Error::NotFound(_)));
            }
            app.or_complain(edited);
        });
    }

    fn cancel_queued(&mut self, pane: Pane, entry: WaitingId) {
        let (Some(session), host) = (pane.session, self.host.clone()) else { return };
        let cancel = async move { host.inbox().cancel_queued(&session, entry).await };
        self.run_at_once(cancel, move |app, taken| {
            if let Some(taken) = app.or_complain(taken) {
                app.composer(&pane.draft).take_back(&taken.text);
            }
        });
    }
}
