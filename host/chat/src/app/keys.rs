//! What keys do. docs/chat.md and `words.rs` list them.

use crossterm::event::{Event, KeyCode, KeyEvent, KeyEventKind, KeyModifiers};
use sideroom_protocol::{Level, WhenBusy};

use super::act::interaction;
use super::modes::ROWS_PER_PAGE;
use super::{App, Mode, Pane, Request};
use crate::completion::Completion;
use crate::composer::Composer;
use crate::views::{Control, Offer};

const CTRL: KeyModifiers = KeyModifiers::CONTROL;
const NONE: KeyModifiers = KeyModifiers::NONE;

impl App {
    pub(super) fn on_input(&mut self, input: Event) {
        if self.gesture.is_echo(&input) {
            return;
        }
        match input {
            Event::Key(key) if key.kind != KeyEventKind::Release => self.on_key(key),
            Event::Paste(text) => self.on_paste(&text),
            Event::Mouse(mouse) => self.on_mouse(mouse),
            _ => {}
        }
        self.load_what_is_near();
    }

    fn on_key(&mut self, key: KeyEvent) {
        self.toast.take_if(|toast| toast.level == Level::Error || self.is_about_to_quit);
        let is_repeat = std::mem::take(&mut self.is_about_to_quit);
        let is_typing = matches!(self.mode, Mode::Typing);
        match (key.code, key.modifiers) {
            (KeyCode::Char('c'), CTRL) if is_typing => self.interrupt(is_repeat),
            (KeyCode::Char('c'), CTRL) => _ = self.set_mode(Mode::Typing),
            (KeyCode::Char('l'), CTRL) => self.requests.push(Request::Repaint),
            (KeyCode::Char('z'), CTRL) => self.requests.push(Request::Suspend),
            (KeyCode::Char('g'), CTRL) => self.go_to_approval(),
            (KeyCode::Char('p'), CTRL) => self.next_panel(),
            (KeyCode::Char('x'), CTRL) => self.close_panel(),
            (KeyCode::Char('o'), CTRL) => {
                if let Some(transcript) = self.focused_transcript() {
                    transcript.toggle_folds()
                }
            }
            _ if !is_typing => self.on_key_in_mode(key),
            (KeyCode::Char('d'), CTRL) if self.is_draft_empty() => {
                // A turn is not ended by one key that is also an editing key.
                let is_idle = !self.is_running();
                self.quit(is_repeat || is_idle)
            }
            _ => self.on_typing_key(key),
        }
    }

    pub(super) fn on_typing_key(&mut self, key: KeyEvent) {
        if self.on_suggestion_key(key) {
            return;
        }
        let is_pressed = |(letter, _): &&(char, Offer)| {
            (key.code, key.modifiers) == (KeyCode::Char(*letter), KeyModifiers::ALT)
        };
        if let Some((_, shortcut)) = self.views.shortcuts.iter().find(is_pressed) {
            // A toggle is pressed twice on purpose, so this is no gesture that acts only once.
            let (plugin, action) = (shortcut.plugin.clone(), shortcut.action.clone());
            return self.act(plugin, interaction(action), |_, _| {});
        }
        match (key.code, key.modifiers) {
            (KeyCode::F(1), _) => self.mode = Mode::Help { scroll: 0 },
            (KeyCode::Char('r'), CTRL) => self.start_picking(),
            (KeyCode::Tab, _) => self.move_focus(true),
            (KeyCode::BackTab, _) => self.move_focus(false),
            _ => match (self.focused_pane(), self.focused_control().cloned()) {
                (Some(pane), _) => self.on_pane_key(pane, key),
                (None, Some(control)) => self.on_control_key(control, key),
                (None, None) => {}
            },
        }
    }

    pub(super) fn step_in_composer(&mut self, key: &str, up: bool) {
        self.composers.entry(key.into()).or_default().step(up, &self.history);
    }

    fn on_pane_key(&mut self, pane: Pane, key: KeyEvent) {
        let last_queued =
            self.focused_conversation().and_then(|it| Some(it.queue.last()?.id.clone()));
        let composer = self.composer(&pane.draft);
        match (key.code, key.modifiers) {
            (KeyCode::Enter, NONE) => {
                if !composer.continue_line() {
                    self.submit(pane)
                }
            }
            (KeyCode::Enter, _) | (KeyCode::Char('j'), CTRL) => composer.new_line(),
            (KeyCode::Char('s'), CTRL) => {
                let steers = composer.when_busy == WhenBusy::Steer;
                composer.when_busy = if steers { WhenBusy::Queue } else { WhenBusy::Steer };
            }
            (KeyCode::Esc, _) if composer.rewrites.is_some() => self.clear_draft(&pane.draft),
            (KeyCode::Esc, _) => {
                if !self.stop() {
                    self.set_focus(None)
                }
            }
            (KeyCode::Up, NONE) => match last_queued {
                Some(entry) if composer.is_empty() => self.mode = Mode::Queue(entry),
                _ => self.step_in_composer(&pane.draft, true),
            },
            (KeyCode::Down, NONE) => self.step_in_composer(&pane.draft, false),
            (KeyCode::Char('v'), CTRL) if pane.is_main() => self.paste_image(pane.draft),
            (KeyCode::F(2), _) if pane.has_model_picker => self.choose_model(&pane),
            (KeyCode::PageUp | KeyCode::PageDown, _) | (KeyCode::Home | KeyCode::End, CTRL) => {
                self.scroll_with(key.code)
            }
            _ => self.edit(key),
        }
    }

    fn on_control_key(&mut self, control: Control, key: KeyEvent) {
        let takes_text = control.takes_text();
        match key.code {
            KeyCode::Esc => self.set_focus(None),
            KeyCode::Enter => self.activate(control),
            KeyCode::Char(' ') if !takes_text => self.activate(control),
            KeyCode::Up => self.move_focus(false),
            KeyCode::Down => self.move_focus(true),
            KeyCode::Left if !takes_text => self.move_focus(false),
            KeyCode::Right if !takes_text => self.move_focus(true),
            KeyCode::PageUp => self.scroll_panel(-ROWS_PER_PAGE),
            KeyCode::PageDown => self.scroll_panel(ROWS_PER_PAGE),
            KeyCode::Char(_) => self.edit(key),
            _ if takes_text => self.edit(key),
            _ => {}
        }
    }

    fn edit(&mut self, key: KeyEvent) {
        let draft = self.focus_for_text();
        if self.composer(&draft).edit(key) {
            self.suggest();
        }
    }

    fn interrupt(&mut self, is_repeat: bool) {
        if !self.is_draft_empty() {
            let draft = self.focus_for_text();
            self.clear_draft(&draft);
        } else if is_repeat || !self.stop() {
            self.quit(is_repeat);
        } else {
            // A turn that is slow to stop must not keep the user here.
            self.is_about_to_quit = true;
        }
    }

    fn quit(&mut self, is_sure: bool) {
        if is_sure {
            return self.requests.push(Request::Quit);
        }
        self.is_about_to_quit = true;
        self.show_toast(Level::Info, self.words.quit_again);
    }

    /// The history keeps what is cleared.
    fn clear_draft(&mut self, key: &str) {
        let composer = self.composer(key);
        composer.rewrites = None;
        let text = composer.take();
        self.remember(&text);
        self.completion = Completion::default();
    }

    fn is_draft_empty(&self) -> bool {
        self.composers.get(self.focused_key()).is_none_or(Composer::is_empty)
    }
}
