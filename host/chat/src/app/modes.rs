//! The states in which keys do something else than write. Only the user enters one.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use sideroom_protocol::WaitingId;

use super::{Answering, App, Menu};

pub(super) const ROWS_PER_PAGE: isize = 8;

pub enum Mode {
    Typing,
    /// In the focused conversation's transcript.
    Picking,
    /// On this entry of the focused conversation's queue.
    Queue(WaitingId),
    Answering(Answering),
    Menu(Menu),
    Help {
        scroll: usize,
    },
}

impl App {
    /// Returns the mode that was left.
    pub(super) fn set_mode(&mut self, mode: Mode) -> Mode {
        if matches!(self.mode, Mode::Picking) {
            self.main.transcript.unpick();
            self.sides.values_mut().for_each(|side| side.conversation.transcript.unpick());
        }
        std::mem::replace(&mut self.mode, mode)
    }

    /// What a mode is about can go at any time.
    pub(super) fn leave_stale_mode(&mut self) {
        let holds = match &self.mode {
            Mode::Answering(_) => self.being_answered().is_some(),
            Mode::Picking => self.focused_transcript().is_some_and(|it| it.picked().is_some()),
            Mode::Queue(entry) => {
                let entry = entry.clone();
                self.focused_conversation()
                    .is_some_and(|it| it.queue.iter().any(|it| it.id == entry))
            }
            Mode::Typing | Mode::Menu(_) | Mode::Help { .. } => true,
        };
        if !holds {
            self.set_mode(Mode::Typing);
        }
    }

    pub(super) fn on_key_in_mode(&mut self, key: KeyEvent) {
        let is_plain = (key.modifiers - KeyModifiers::SHIFT).is_empty();
        let has_field = self.answer_field().is_some();
        match &mut self.mode {
            _ if key.code == KeyCode::Esc => _ = self.set_mode(Mode::Typing),
            _ if !is_plain && !has_field => {}
            Mode::Answering(_) => self.on_answering_key(key),
            Mode::Menu(_) => self.on_menu_key(key),
            Mode::Picking => self.on_picking_key(key),
            Mode::Queue(entry) => {
                let entry = entry.clone();
                self.on_queue_key(&entry, key)
            }
            Mode::Help { scroll } => match rows_moved_by(key.code, ROWS_PER_PAGE) {
                0 => self.mode = Mode::Typing,
                rows => *scroll = scroll.saturating_add_signed(rows),
            },
            Mode::Typing => {}
        }
    }
}

pub(super) fn rows_moved_by(key: KeyCode, page: isize) -> isize {
    match key {
        KeyCode::Up => -1,
        KeyCode::Down => 1,
        KeyCode::PageUp => -page,
        KeyCode::PageDown => page,
        _ => 0,
    }
}
