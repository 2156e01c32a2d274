//! The states in which keys do something else than write. Only the user enters one.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use sideroom_api::Level;
use sideroom_view::Interaction;

use super::act::interaction;
use super::{App, Request};
use crate::views::Offer;
use crate::words::Words;

const ROWS_PER_PAGE: isize = 8;

pub enum Mode {
    Typing,
    /// In the focused conversation's transcript.
    Picking,
    /// On this entry of the focused conversation's queue.
    Queue(String),
    /// Keys answer this approval, and no other that may take its place.
    Approval {
        id: String,
        scroll: usize,
    },
    Menu(Menu),
    Help {
        scroll: usize,
    },
}

type Choose = Box<dyn FnOnce(&mut App, usize, String)>;

pub struct Menu {
    pub title: String,
    pub options: Vec<String>,
    pub chosen: usize,
    choose: Choose,
}

impl Menu {
    pub fn new(
        title: String,
        options: Vec<String>,
        chosen: usize,
        choose: impl FnOnce(&mut App, usize, String) + 'static,
    ) -> Self {
        Self { title, options, chosen, choose: Box::new(choose) }
    }

    /// It starts on "No".
    pub fn confirm(question: String, words: &Words, go: impl FnOnce(&mut App) + 'static) -> Self {
        Self::new(question, vec![words.no.into(), words.yes.into()], 0, |app, chosen, _| {
            if chosen == 1 {
                go(app)
            }
        })
    }
}

impl App {
    /// What the digits do with the picked message: the selection actions, then its marks.
    pub fn offers(&self) -> Vec<Offer> {
        let transcript = &self.main.transcript;
        let Some(item) = transcript.picked().filter(|_| transcript.picked_anchor().is_some())
        else {
            return Vec::new();
        };
        let marks = self.views.marks.iter().filter(|mark| item.holds(&mark.anchor));
        let marks = marks.map(|mark| Offer {
            plugin: mark.plugin.clone(),
            label: format!("⚑ {}", mark.label),
            action: mark.action.clone(),
        });
        self.views.selection_actions.iter().cloned().chain(marks).take(9).collect()
    }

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
            Mode::Approval { id, .. } => self.approvals.iter().any(|request| request.id == *id),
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

    pub(super) fn start_picking(&mut self) {
        if self.focused_pane().is_none() {
            self.set_focus(None);
        }
        self.set_mode(Mode::Typing);
        if self.focused_transcript().is_some_and(|transcript| transcript.start_picking()) {
            self.mode = Mode::Picking;
        }
    }

    pub(super) fn on_key_in_mode(&mut self, key: KeyEvent) {
        let step = match key.code {
            KeyCode::Up => -1,
            KeyCode::Down => 1,
            KeyCode::PageUp => -ROWS_PER_PAGE,
            KeyCode::PageDown => ROWS_PER_PAGE,
            _ => 0,
        };
        let is_plain = (key.modifiers - KeyModifiers::SHIFT).is_empty();
        let field = self.answer_field();
        match &mut self.mode {
            _ if key.code == KeyCode::Esc => _ = self.set_mode(Mode::Typing),
            Mode::Approval { id, .. } if step == 0 && (is_plain || field.is_some()) => {
                let id = id.clone();
                self.on_approval_key(&id, key)
            }
            _ if !is_plain => {}
            Mode::Approval { scroll, .. } | Mode::Help { scroll } if step != 0 => {
                *scroll = scroll.saturating_add_signed(step)
            }
            Mode::Menu(menu) if step != 0 => {
                menu.chosen = menu.chosen.saturating_add_signed(step).min(menu.options.len() - 1)
            }
            Mode::Menu(_) if key.code == KeyCode::Enter => {
                if let Mode::Menu(mut menu) = self.set_mode(Mode::Typing) {
                    (menu.choose)(self, menu.chosen, menu.options.swap_remove(menu.chosen));
                }
            }
            Mode::Queue(entry) => {
                let entry = entry.clone();
                self.on_queue_key(&entry, key)
            }
            Mode::Picking => self.on_picking_key(key, step),
            Mode::Help { .. } => self.mode = Mode::Typing,
            Mode::Approval { .. } | Mode::Menu(_) | Mode::Typing => {}
        }
    }

    fn on_queue_key(&mut self, entry: &str, key: KeyEvent) {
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

    fn on_picking_key(&mut self, key: KeyEvent, step: isize) {
        let Some(transcript) = self.focused_transcript() else { return };
        let stretches = key.modifiers.contains(KeyModifiers::SHIFT);
        match key.code {
            KeyCode::Up | KeyCode::Down => transcript.pick_neighbour(step),
            KeyCode::PageUp | KeyCode::PageDown => {
                transcript.scroll(step.signum() * transcript.page())
            }
            KeyCode::Left => transcript.pick_sentence(false, stretches),
            KeyCode::Right => transcript.pick_sentence(true, stretches),
            KeyCode::Enter | KeyCode::Char(' ') => transcript.toggle_picked(),
            KeyCode::Char('c') => {
                let text = transcript.picked_text().unwrap_or_default();
                // It may well be pasted into a terminal.
                self.requests.push(Request::Copy(sideroom_core::terminal::inert(&text).into()));
                self.show_toast(Level::Info, self.words.copied);
                self.set_mode(Mode::Typing);
            }
            KeyCode::Char(digit @ '1'..='9') => self.take_offer(digit as usize - '1' as usize),
            _ => {}
        }
    }

    fn take_offer(&mut self, index: usize) {
        let Some(Offer { plugin, action, .. }) = self.offers().into_iter().nth(index) else {
            return;
        };
        let is_selection_action = index < self.views.selection_actions.len();
        let selection = self.main.transcript.picked_anchor().filter(|_| is_selection_action);
        self.act(plugin, Interaction { selection, ..interaction(action) }, |_, _| {});
    }
}
