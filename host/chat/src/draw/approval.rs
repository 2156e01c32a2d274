//! An approval or a plugin's question, above the composer of its conversation.

use std::ops::Range;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use ratatui::Frame;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};
use ratatui::text::{Line, Span};
use sideroom_protocol::text::spelled_out;
use sideroom_protocol::{AnswerForm, ApprovalRequest, ExtraAccess, Rule, Shown};

use super::{caption, frame_in, put, rows};
use crate::app::{App, Mode, Pane, Step};
use crate::text::{Lines, diff, hang, paragraph, width_of, wrap_exactly};
use crate::theme;
use crate::words::{Words, fill};

/// Of a longer text, a card that does not have the keys lays out only the start.
const PREVIEW_LINES: usize = 200;
const POINTER: &str = "❯ ";
const POINTER_COLUMNS: u16 = 2;

pub struct Card {
    title: String,
    body: Lines,
    /// Lines that were not laid out.
    skipped: usize,
    /// Empty unless it has the keys.
    keys: Lines,
    answer: Answer,
    others: usize,
    /// Until a question expires.
    seconds_left: Option<u64>,
}

/// A question's choices, or room for its field.
#[derive(Default)]
struct Answer {
    lines: Lines,
    /// The rows of the choice that Enter would take.
    chosen: Range<usize>,
    /// Which of how many that is.
    place: Option<String>,
}

impl Card {
    pub fn of(app: &mut App, pane: &Pane, width: u16) -> Option<Self> {
        let (words, waiting) = (app.words, app.approvals_in(pane));
        let answering = match &app.mode {
            Mode::Answering(it) => waiting.iter().find(|request| request.id == it.id).zip(Some(it)),
            _ => None,
        };
        let request = *answering.map(|(request, _)| request).or(waiting.first())?;
        let (columns, title) = (width.saturating_sub(4), spelled_out(&request.title));
        let width = usize::from(columns);

        let mut body = Vec::new();
        if Some(&request.session) != pane.session.as_ref() {
            body.extend(paragraph(words.approval_elsewhere, theme::WARNING, width));
        }
        if width_of(&title) > width {
            body.extend(paragraph(&title, theme::STRONG, width));
        }
        let mut source = request.shown.text().split_terminator('\n');
        let most = if answering.is_some() { usize::MAX } else { PREVIEW_LINES };
        body.extend(source.by_ref().take(most).flat_map(|line| shown(request, line, width)));
        let reasons = request.reasons.iter();
        body.extend(reasons.flat_map(|it| paragraph(&spelled_out(it), theme::MUTED, width)));

        let (skipped, others) = (source.count(), waiting.len() - 1);
        let seconds_left = request.expires_at.map(seconds_until);
        let keys =
            answering.map(|(_, it)| keys(request, it.step, words, width)).unwrap_or_default();
        let answer = match (&request.form, answering, app.answer_field()) {
            (Some(AnswerForm::Choose { choices }), Some((_, answering)), _) => {
                Answer::among(choices, answering.chosen, width)
            }
            (_, Some(_), Some(field)) => {
                Answer::field(app.composer(&field).rows(columns.saturating_sub(POINTER_COLUMNS)))
            }
            _ => Answer::default(),
        };
        Some(Self { title, body, skipped, keys, answer, others, seconds_left })
    }

    pub fn has_keys(&self) -> bool {
        !self.keys.is_empty()
    }

    pub fn rows(&self) -> u16 {
        rows(&self.body)
            .saturating_add(rows(&self.answer.lines))
            .saturating_add(rows(&self.keys) + 2)
    }

    pub fn draw(&self, frame: &mut Frame, app: &mut App, area: Rect) {
        let style = theme::WARNING;
        let mut block = frame_in(style).title(caption(&self.title, style.bold(), area));
        let [body, answer, keys] = self.divide(block.inner(area));
        let hidden = self.body.len().saturating_sub(body.height.into());
        let top = match &mut app.mode {
            Mode::Answering(answering) if self.has_keys() => {
                answering.page = body.height.max(1) as isize;
                answering.scroll = answering.scroll.min(hidden);
                answering.scroll
            }
            _ => 0,
        };
        let notes = self.notes(app.words, hidden, answer.height < rows(&self.answer.lines));
        if !notes.is_empty() {
            block = block.title_bottom(caption(&notes, style.bold(), area));
        }
        frame.render_widget(block, area);
        put(frame, body, &self.body[top..]);
        put(frame, answer, self.answer.in_view(answer.height.into()));
        put(frame, keys, &self.keys);
        if let Some(field) = app.answer_field().filter(|_| self.has_keys()) {
            let [_, place] = Layout::horizontal([Length(POINTER_COLUMNS), Fill(1)]).areas(answer);
            app.composer(&field).draw(frame, place, true);
        }
    }

    /// What is asked matters most, then a row of the answer, then the list of keys.
    fn divide(&self, inner: Rect) -> [Rect; 3] {
        let (answer_rows, key_rows) = (rows(&self.answer.lines), rows(&self.keys));
        let room = (inner.height / 2).max(inner.height.saturating_sub(rows(&self.body)));
        let spare = room.saturating_sub(answer_rows.min(1));
        let key_rows = if key_rows <= spare { key_rows } else { spare.min(1) };
        let answer_rows = answer_rows.min(room - key_rows);
        Layout::vertical([Fill(1), Length(answer_rows), Length(key_rows)]).areas(inner)
    }

    fn notes(&self, words: &Words, hidden: usize, is_answer_cut: bool) -> String {
        let scroll_keys = if self.has_keys() { " (PgUp, PgDn)" } else { "" };
        let out_of_view = fill(words.approval_hidden, hidden + self.skipped);
        let notes = [
            (!self.has_keys()).then(|| words.approval_hint.into()),
            self.seconds_left.map(|seconds| fill(words.expires_in, seconds)),
            self.answer.place.clone().filter(|_| is_answer_cut),
            (hidden > 0).then(|| format!("{out_of_view}{scroll_keys}")),
            (self.others > 0).then(|| fill(words.approvals_waiting, self.others)),
        ];
        notes.into_iter().flatten().collect::<Vec<_>>().join(" · ")
    }
}

impl Answer {
    fn among(choices: &[String], chosen: usize, width: usize) -> Self {
        let mut answer =
            Self { place: Some(format!("{}/{}", chosen + 1, choices.len())), ..Self::default() };
        let width = width.saturating_sub(POINTER_COLUMNS.into());
        for (index, choice) in choices.iter().enumerate() {
            let (pointer, style) = if index == chosen {
                (POINTER, theme::ACCENT.bold())
            } else {
                ("· ", theme::PLAIN)
            };
            let lines =
                hang(Span::styled(pointer, style), paragraph(&spelled_out(choice), style, width));
            if index == chosen {
                answer.chosen = answer.lines.len()..answer.lines.len() + lines.len();
            }
            answer.lines.extend(lines);
        }
        answer
    }

    fn field(rows: u16) -> Self {
        let lines =
            hang(Span::styled(POINTER, theme::ACCENT.bold()), vec![Line::default(); rows.into()]);
        Self { lines, ..Self::default() }
    }

    /// With the chosen rows in the middle.
    fn in_view(&self, height: usize) -> &[Line<'static>] {
        let top = self.chosen.start.saturating_sub(height.saturating_sub(self.chosen.len()) / 2);
        &self.lines[top.min(self.lines.len().saturating_sub(height))..]
    }
}

fn seconds_until(timestamp: u64) -> u64 {
    let left = (UNIX_EPOCH + Duration::from_millis(timestamp)).duration_since(SystemTime::now());
    left.unwrap_or_default().as_secs_f64().ceil() as u64
}

/// A question is prose. In all else, each space may matter.
fn shown(request: &ApprovalRequest, line: &str, width: usize) -> Lines {
    let text = spelled_out(line);
    match request.shown {
        Shown::Question(_) => paragraph(&text, theme::STRONG, width),
        Shown::Diff(_) => wrap_exactly(&[Span::styled(text, diff::style_of(line))], width),
        _ => wrap_exactly(&[Span::styled(text, theme::STRONG)], width),
    }
}

fn keys(request: &ApprovalRequest, step: Step, words: &Words, width: usize) -> Lines {
    let (main, more): (&str, Vec<String>) = match (&request.form, &request.rule, step) {
        (Some(AnswerForm::Confirm), ..) => (words.confirm_keys, vec![]),
        (Some(AnswerForm::Choose { .. }), ..) => (words.choose_keys, vec![]),
        (Some(AnswerForm::Input), ..) => (words.input_keys, vec![]),
        (None, _, Step::Reason) => (words.reason_keys, vec![]),
        (None, Some(Rule::Host { .. }), _) => {
            (words.connection_keys, vec![words.host_lasting_keys.into()])
        }
        (None, Some(Rule::Port { .. }), _) => {
            (words.connection_keys, vec![words.port_lasting_keys.into()])
        }
        (None, Some(Rule::Command { prefix, access }), _) => {
            let with_access = match access {
                ExtraAccess::Network => words.prefix_with_network,
                ExtraAccess::Write => words.prefix_with_write,
                ExtraAccess::Unconfined => words.prefix_unconfined,
            };
            let rule = fill(with_access, spelled_out(prefix));
            match step {
                Step::Prefix => (words.prefix_lasting_keys, vec![rule]),
                _ => (
                    words.approval_keys,
                    vec![words.command_lasting_keys.into(), format!("{rule}{}", words.prefix_key)],
                ),
            }
        }
        (None, ..) => (words.approval_keys, vec![words.approval_lasting_keys.into()]),
    };
    let mut lines = paragraph(main, theme::WARNING.bold(), width);
    lines.extend(more.iter().flat_map(|it| paragraph(it, theme::WARNING, width)));
    lines
}
