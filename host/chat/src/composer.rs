//! The text that the user is writing, in a conversation or in a form's field.

use std::path::Path;

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use ratatui::Frame;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::widgets::Widget;
use ratatui_textarea::{CursorMove, TextArea, WrapMode};
use sideroom_protocol::text::inert;
use sideroom_protocol::{WaitingId, WhenBusy};
use tempfile::TempPath;

use crate::theme;
use crate::words::{Words, fill};

/// A longer paste shows as a label, so that editing around it stays quick.
const UNFOLDED_PASTE_BYTES: usize = 4000;

pub struct Composer {
    editor: TextArea<'static>,
    /// Labels, and what they stand for.
    pastes: Vec<(String, String)>,
    /// Kept to the end, since the history can bring their mentions back.
    images: Vec<TempPath>,
    /// The width that `editor` has wrapped its text to.
    width: u16,
    /// The entry of the history that it shows, and the draft that has given way to it.
    recalled: Option<(usize, String)>,
    pub when_busy: WhenBusy,
    /// The id of the queued message that it rewrites.
    pub rewrites: Option<WaitingId>,
}

impl Default for Composer {
    fn default() -> Self {
        let mut editor = TextArea::default();
        editor.set_wrap_mode(WrapMode::WordOrGlyph);
        editor.set_cursor_line_style(theme::PLAIN);
        // The terminal's own cursor is used, since an input method opens its window there.
        editor.set_cursor_style(theme::PLAIN);
        editor.set_selection_style(theme::CHOSEN);
        let when_busy = WhenBusy::Steer;
        Self {
            editor,
            pastes: Vec::new(),
            images: Vec::new(),
            width: 0,
            recalled: None,
            when_busy,
            rewrites: None,
        }
    }
}

impl Composer {
    pub fn is_empty(&self) -> bool {
        self.editor.is_empty()
    }

    /// With its pastes in place.
    pub fn text(&self) -> String {
        let unfold = |text: String, (label, paste): &(String, String)| text.replace(label, paste);
        self.pastes.iter().rev().fold(self.shown_text(), unfold)
    }

    /// With a label for each long paste.
    pub fn shown_text(&self) -> String {
        self.editor.lines().join("\n")
    }

    /// On the cursor's line.
    pub fn before_cursor(&self) -> &str {
        let (lines, cursor) = (self.editor.lines(), self.editor.cursor());
        let line = &lines[cursor.0];
        &line[..line.char_indices().nth(cursor.1).map_or(line.len(), |(end, _)| end)]
    }

    pub fn is_only(&self, line: &str) -> bool {
        self.editor.lines() == [line]
    }

    pub fn replace_before_cursor(&mut self, old: &str, new: &str) {
        if self.before_cursor().ends_with(old) {
            old.chars().for_each(|_| _ = self.editor.delete_char());
            self.editor.insert_str(inert(new));
        }
    }

    pub fn set_text(&mut self, text: &str) {
        let fold = |text: String, (label, paste): &(String, String)| text.replace(paste, label);
        let shown = self.pastes.iter().fold(inert(text).into_owned(), fold);
        self.editor.cancel_selection();
        self.editor.clear();
        self.editor.insert_str(shown);
        self.recalled = None;
    }

    pub fn take(&mut self) -> String {
        let text = self.text();
        self.set_text("");
        text
    }

    /// Puts text that was not delivered before what has been typed since.
    pub fn take_back(&mut self, text: &str) {
        let typed = self.text();
        self.set_text(&if typed.is_empty() { text.into() } else { format!("{text}\n{typed}") });
    }

    pub fn paste(&mut self, text: &str, words: &Words) {
        // Terminals send a pasted line feed as a carriage return.
        let text = inert(&text.replace("\r\n", "\n").replace('\r', "\n")).into_owned();
        self.recalled = None;
        if text.len() <= UNFOLDED_PASTE_BYTES {
            self.editor.insert_str(text);
            return;
        }
        let size = fill(words.lines, text.lines().count());
        let label = format!("[{} {}: {size}]", words.pasted, self.pastes.len() + 1);
        self.editor.insert_str(&label);
        self.pastes.push((label, text));
    }

    /// Apart from the word before it, or it would be none.
    pub fn mention(&mut self, path: &Path, words: &Words) {
        let is_apart = self.before_cursor().chars().next_back().is_none_or(char::is_whitespace);
        let gap = if is_apart { "" } else { " " };
        self.paste(&format!("{gap}@\"{}\" ", path.display()), words);
    }

    pub fn paste_image(&mut self, file: TempPath, words: &Words) {
        self.mention(&file, words);
        self.images.push(file);
    }

    pub fn new_line(&mut self) {
        self.editor.insert_newline();
    }

    /// Turns a backslash before the cursor into a line break. Returns whether there was one.
    pub fn continue_line(&mut self) -> bool {
        let is_continued = self.before_cursor().ends_with('\\');
        self.replace_before_cursor("\\", "\n");
        is_continued
    }

    /// Returns whether the text has changed.
    pub fn edit(&mut self, key: KeyEvent) -> bool {
        let has_changed = match (key.code, key.modifiers) {
            // As in a shell.
            (KeyCode::Char('u'), KeyModifiers::CONTROL) => self.editor.delete_line_by_head(),
            (KeyCode::Char('_' | '7' | '/'), KeyModifiers::CONTROL) => self.editor.undo(),
            _ => self.editor.input(key),
        };
        if has_changed {
            self.recalled = None;
        }
        has_changed
    }

    /// Moves a row up or down; past the first or the last, through the history.
    pub fn step(&mut self, up: bool, history: &[String]) {
        let before = self.editor.cursor();
        self.editor.cancel_selection();
        self.editor.move_cursor(if up { CursorMove::Up } else { CursorMove::Down });
        if self.editor.cursor() != before || self.rewrites.is_some() {
            return;
        }
        let (index, draft) = self.recalled.clone().unwrap_or_else(|| (history.len(), self.text()));
        let next =
            if up { index.checked_sub(1) } else { self.recalled.as_ref().map(|_| index + 1) };
        let Some(next) = next else { return };
        self.set_text(history.get(next).unwrap_or(&draft));
        self.recalled = (next < history.len()).then_some((next, draft));
    }

    /// All that would be lost on leaving: the text, and a draft that waits behind the history.
    pub fn unsent(&self) -> String {
        self.recalled.as_ref().map_or_else(|| self.text(), |(_, draft)| draft.clone())
    }

    pub fn rows(&mut self, width: u16) -> u16 {
        // The editor learns its width only by being drawn, and tells its height only by its cursor.
        if std::mem::replace(&mut self.width, width) != width {
            let area = Rect::new(0, 0, width, 1);
            self.editor.render(area, &mut Buffer::empty(area));
        }
        let mut probe = self.editor.clone();
        probe.move_cursor(CursorMove::Bottom);
        probe.move_cursor(CursorMove::End);
        u16::try_from(probe.screen_cursor().row + 1).unwrap_or(u16::MAX)
    }

    pub fn draw(&self, frame: &mut Frame, area: Rect, has_cursor: bool) {
        if area.is_empty() {
            return;
        }
        frame.render_widget(&self.editor, area);
        if has_cursor {
            let cursor = self.editor.screen_cursor();
            let row = cursor.row.saturating_sub(self.editor.scroll_offset().0.into());
            let x = area.x + cursor.col.min(area.width.into()) as u16;
            frame.set_cursor_position((x, area.y + row.min(usize::from(area.height) - 1) as u16));
        }
    }
}
