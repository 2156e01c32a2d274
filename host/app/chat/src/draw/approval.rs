//! An approval or a plugin's question, above the composer of its conversation.

use ratatui::Frame;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};
use ratatui::text::{Line, Span};
use sideroom_agent::Shown;
use sideroom_api::AnswerForm;
use sideroom_core::terminal::spelled_out;

use super::{caption, frame_in, put, rows};
use crate::app::{App, Mode, Pane};
use crate::text::{Lines, diff, paragraph, width_of, wrap_exactly};
use crate::theme;
use crate::words::fill;

/// Of a longer text, a card that does not have the keys lays out only the start.
const PREVIEW_LINES: usize = 200;

pub struct Card {
    title: String,
    body: Lines,
    /// Lines that were not laid out.
    skipped: usize,
    /// Empty unless it has the keys.
    keys: Lines,
    others: usize,
}

impl Card {
    pub fn of(app: &App, pane: &Pane, width: u16) -> Option<Self> {
        let (words, waiting) = (app.words, app.approvals_in(pane));
        let is_answered = |id: &str| matches!(&app.mode, Mode::Approval { id: it, .. } if it == id);
        let request = waiting.iter().find(|it| is_answered(&it.id)).or(waiting.first())?;
        let (has_keys, width) = (is_answered(&request.id), width.saturating_sub(4).into());
        let title = spelled_out(&request.title);

        let mut body = Vec::new();
        if Some(&request.session) != pane.session.as_ref() {
            body.extend(paragraph(words.approval_elsewhere, theme::WARNING, width));
        }
        if width_of(&title) > width {
            body.extend(paragraph(&title, theme::STRONG, width));
        }
        let mut source = request.shown.text().split_terminator('\n');
        for line in source.by_ref().take(if has_keys { usize::MAX } else { PREVIEW_LINES }) {
            let is_diff = matches!(request.shown, Shown::Diff(_));
            let style = if is_diff { diff::style_of(line) } else { theme::STRONG };
            body.extend(wrap_exactly(&[Span::styled(spelled_out(line), style)], width));
        }
        let reasons = request.reasons.iter();
        body.extend(reasons.flat_map(|it| paragraph(&spelled_out(it), theme::MUTED, width)));

        let strong = |keys| paragraph(keys, theme::WARNING.bold(), width);
        let keys = match request.form {
            _ if !has_keys => Vec::new(),
            None => [
                strong(words.approval_keys),
                paragraph(words.approval_lasting_keys, theme::WARNING, width),
            ]
            .concat(),
            // The first row is the field's.
            Some(AnswerForm::Input) => [vec![Line::default()], strong(words.input_keys)].concat(),
            Some(_) => strong(words.confirm_keys),
        };
        Some(Self { title, body, skipped: source.count(), keys, others: waiting.len() - 1 })
    }

    pub fn has_keys(&self) -> bool {
        !self.keys.is_empty()
    }

    pub fn rows(&self) -> u16 {
        rows(&self.body).saturating_add(rows(&self.keys) + 2)
    }

    pub fn draw(&self, frame: &mut Frame, app: &mut App, area: Rect) {
        let (words, style) = (app.words, theme::WARNING);
        let mut block = frame_in(style).title(caption(&self.title, style.bold(), area));
        let inner = block.inner(area);
        // What is asked matters more than the list of keys.
        let room = (inner.height / 2).max(inner.height.saturating_sub(rows(&self.body)));
        let key_rows = if rows(&self.keys) <= room { rows(&self.keys) } else { room.min(1) };
        let [body, keys] = Layout::vertical([Fill(1), Length(key_rows)]).areas(inner);
        let hidden = self.body.len().saturating_sub(body.height.into());
        let top = match &mut app.mode {
            Mode::Approval { scroll, .. } if self.has_keys() => {
                *scroll = hidden.min(*scroll);
                *scroll
            }
            _ => 0,
        };
        let notes = [
            (!self.has_keys()).then(|| words.approval_hint.into()),
            (hidden > 0).then(|| fill(words.approval_hidden, hidden + self.skipped)),
            (self.others > 0).then(|| fill(words.approvals_waiting, self.others)),
        ];
        let notes: Vec<String> = notes.into_iter().flatten().collect();
        if !notes.is_empty() {
            block = block.title_bottom(caption(&notes.join(" · "), style.bold(), area));
        }
        frame.render_widget(block, area);
        put(frame, body, &self.body[top..]);
        put(frame, keys, &self.keys);
        if let Some(field) = app.answer_field().filter(|_| self.has_keys()) {
            app.composer(&field).draw(frame, Rect { height: keys.height.min(1), ..keys }, true);
        }
    }
}
