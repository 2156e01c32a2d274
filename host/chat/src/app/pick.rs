//! What keys do with a picked message.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use sideroom_protocol::Level;
use sideroom_protocol::text::inert;
use sideroom_protocol::view::Interaction;

use super::act::interaction;
use super::{App, Mode, Request};
use crate::views::{Offer, Panel};

impl App {
    /// What the digits do with the picked message: the selection actions, then its marks. For a card,
    /// they press its buttons.
    pub fn offers(&self) -> Vec<Offer> {
        let transcript = &self.main.transcript;
        if transcript.picked_anchor().is_none() {
            let drawing = transcript.picked().and_then(|item| item.drawing());
            return drawing.into_iter().flat_map(Panel::offers).take(9).collect();
        }
        let marks = transcript.picked_marks().map(|mark| Offer {
            plugin: mark.plugin.clone(),
            label: format!("⚑ {}", mark.label),
            action: mark.action.clone(),
            confirm: None,
        });
        self.views.selection_actions.iter().cloned().chain(marks).take(9).collect()
    }

    pub(super) fn start_picking(&mut self) {
        if self.focused_pane().is_none() {
            self.set_focus(None);
        }
        self.set_mode(Mode::Typing);
        if self.focused_transcript().is_some_and(|transcript| transcript.start_picking()) {
            self.mode = Mode::Picking;
        }
    }

    pub(super) fn on_picking_key(&mut self, key: KeyEvent) {
        let Some(transcript) = self.focused_transcript() else { return };
        let stretches = key.modifiers.contains(KeyModifiers::SHIFT);
        match key.code {
            KeyCode::Up => transcript.pick_neighbour(-1),
            KeyCode::Down => transcript.pick_neighbour(1),
            KeyCode::PageUp | KeyCode::PageDown => self.scroll_with(key.code),
            KeyCode::Left => transcript.pick_sentence(false, stretches),
            KeyCode::Right => transcript.pick_sentence(true, stretches),
            KeyCode::Enter | KeyCode::Char(' ') => transcript.toggle_picked(),
            KeyCode::Char('c') => {
                let text = transcript.picked_text().unwrap_or_default();
                // It may well be pasted into a terminal.
                self.requests.push(Request::Copy(inert(&text).into()));
                self.show_toast(Level::Info, self.words.copied);
                self.set_mode(Mode::Typing);
            }
            KeyCode::Char(digit @ '1'..='9') => self.take_offer(digit as usize - '1' as usize),
            _ => {}
        }
    }

    fn take_offer(&mut self, index: usize) {
        let Some(offer) = self.offers().into_iter().nth(index) else { return };
        let Some(anchor) = self.main.transcript.picked_anchor() else { return self.press(offer) };
        let selection = (index < self.views.selection_actions.len()).then_some(anchor);
        self.act(offer.plugin, Interaction { selection, ..interaction(offer.action) }, |_, _| {});
    }
}
