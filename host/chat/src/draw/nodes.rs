//! Lays out a panel's nodes, all but its conversations, as one sheet of lines.

use std::collections::HashSet;

use ratatui::style::Style;
use ratatui::text::{Line, Span};
use sideroom_protocol::view::{FieldKind, Form, Node, Select};

use crate::app::App;
use crate::text::{
    Fold, Lines, clip, diff, excerpt, markdown, paragraph, prefixed, rich, styled_lines, width_of,
};
use crate::theme;
use crate::views::Panel;
use crate::words::Words;

const QUOTE_ROWS: usize = 3;

pub struct Sheet {
    pub lines: Lines,
    pub spots: Vec<Spot>,
}

struct Writer<'a> {
    lines: Lines,
    spots: Vec<Spot>,
    words: &'a Words,
    /// The keys of the checkboxes that are ticked.
    ticked: &'a HashSet<String>,
    panel: &'a Panel,
    /// The key of the control that has the focus.
    focus: &'a str,
    width: usize,
    /// The index of the next control, since they come in the order of the nodes.
    next: usize,
    /// Whether more may go on the last line.
    is_line_open: bool,
}

/// Where a control lies on the sheet.
pub struct Spot {
    pub control: usize,
    pub row: usize,
    pub rows: usize,
    pub column: usize,
    pub columns: usize,
}

impl Sheet {
    pub fn of(app: &App, panel: &Panel, width: usize) -> Self {
        let writer = Writer::new(app.words, &app.ticked, panel, app.focused_key(), width);
        writer.write(Some(Line::default()))
    }

    /// For a widget or a card: with no gaps, and nothing ticked or in focus.
    pub fn compact(words: &Words, panel: &Panel, width: usize) -> Self {
        Writer::new(words, &HashSet::new(), panel, "", width).write(None)
    }
}

impl<'a> Writer<'a> {
    fn new(
        words: &'a Words,
        ticked: &'a HashSet<String>,
        panel: &'a Panel,
        focus: &'a str,
        width: usize,
    ) -> Self {
        let (lines, spots) = Default::default();
        Self { lines, spots, words, ticked, panel, focus, width, next: 0, is_line_open: false }
    }

    fn write(mut self, gap: Option<Line<'static>>) -> Sheet {
        self.stack(&self.panel.nodes, gap);
        Sheet { lines: self.lines, spots: self.spots }
    }

    /// `divider` goes between those that show anything.
    fn stack(&mut self, nodes: &[Node], divider: Option<Line<'static>>) {
        let start = self.lines.len();
        for node in nodes {
            let is_divided = divider.is_some() && self.lines.len() > start;
            self.lines.extend(divider.clone().filter(|_| is_divided));
            let before = self.lines.len();
            self.is_line_open = false;
            self.add(node);
            if is_divided && self.lines.len() == before {
                self.lines.pop();
            }
        }
        self.is_line_open = false;
    }

    fn add(&mut self, node: &Node) {
        match node {
            Node::Text { text, tone } if text.contains('\n') || width_of(text) > self.width => {
                self.block(paragraph(text, theme::of_tone(*tone), self.width))
            }
            Node::Text { text, tone } => _ = self.inline(text, theme::of_tone(*tone)),
            Node::Badge { text, tone } => {
                _ = self.inline(&format!("({text})"), theme::of_tone(*tone))
            }
            Node::Markdown { text } => self.block(markdown::render(text, self.width, &[])),
            Node::Button(button) => self.button(&button.label, theme::of_tone(button.tone)),
            Node::Quote { anchor } => {
                let source = styled_lines(&anchor.exact, self.focused(theme::PLAIN.italic()));
                let room = self.width.saturating_sub(2);
                let quote = excerpt(&source, Fold::Head(QUOTE_ROWS), room, self.words);
                self.control_block(prefixed(Span::styled("▎ ", theme::ACCENT), quote), 0);
            }
            Node::Row { children } => children.iter().for_each(|child| self.add(child)),
            Node::List { children } => {
                let divider = Span::styled("┈".repeat(self.width), theme::MUTED);
                self.stack(children, Some(divider.into()))
            }
            Node::Form(form) => self.form(form),
            Node::Conversation(_) => self.next += 1,
            Node::Table { columns, rows } => self.block(rich::table(columns, rows, self.width)),
            Node::Diff { text } => self.block(rich::verbatim(text, diff::style_of, self.width)),
            Node::Code { text, .. } => {
                self.block(rich::verbatim(text, |_| theme::CODE, self.width))
            }
            Node::Progress { label, done, total } => {
                self.block(rich::progress(label, *done, *total, self.width))
            }
            Node::Select(select) => self.select(select),
            Node::Lines { lines } => self.block(rich::styled(lines, self.width)),
            Node::Unknown => {}
        }
    }

    fn select(&mut self, Select { label, choices, value, .. }: &Select) {
        let picked = choices.iter().find(|choice| Some(&choice.value) == value.as_ref());
        let picked = picked.map_or("…", |choice| &choice.label);
        self.button(&format!("{label}: {picked} ▾"), theme::PLAIN);
    }

    fn form(&mut self, form: &Form) {
        for field in &form.fields {
            self.is_line_open = false;
            if field.kind == FieldKind::Checkbox {
                let is_ticked = self.ticked.contains(&self.panel.controls[self.next].key);
                let mark = if is_ticked { 'x' } else { ' ' };
                self.chip(&format!("[{mark}] {}", field.label), theme::PLAIN);
            } else {
                let label = format!("{}: ", clip(&field.label, self.width / 3));
                let column = width_of(&label);
                let blank =
                    Span::styled(" ".repeat(self.width.saturating_sub(column)), theme::LINK);
                let style = if self.has_focus() { theme::ACCENT.bold() } else { theme::PLAIN };
                self.control_block(vec![vec![Span::styled(label, style), blank].into()], column);
            }
        }
        self.is_line_open = false;
        self.button(&form.submit, theme::ACCENT);
    }

    fn button(&mut self, label: &str, style: Style) {
        self.chip(&format!("[{}]", clip(label, self.width.saturating_sub(2))), style.bold());
    }

    fn chip(&mut self, text: &str, style: Style) {
        let (column, columns) = self.inline(text, self.focused(style));
        let row = self.lines.len() - 1;
        self.spots.push(Spot { control: self.next, row, rows: 1, column, columns });
        self.next += 1;
    }

    fn control_block(&mut self, lines: Lines, column: usize) {
        let (row, rows, columns) =
            (self.lines.len(), lines.len(), self.width.saturating_sub(column));
        self.spots.push(Spot { control: self.next, row, rows, column, columns });
        self.next += 1;
        self.block(lines);
    }

    fn block(&mut self, lines: Lines) {
        self.lines.extend(lines);
        self.is_line_open = false;
    }

    /// Goes on the last line if it fits there. Returns its column and width.
    fn inline(&mut self, text: &str, style: Style) -> (usize, usize) {
        let span = Span::styled(clip(text, self.width), style);
        let columns = span.width();
        let is_open = std::mem::replace(&mut self.is_line_open, true);
        match self.lines.last_mut() {
            Some(line) if is_open && line.width() + 1 + columns <= self.width => {
                line.spans.extend([" ".into(), span]);
                (line.width() - columns, columns)
            }
            _ => {
                self.lines.push(span.into());
                (0, columns)
            }
        }
    }

    fn has_focus(&self) -> bool {
        self.focus == self.panel.controls[self.next].key
    }

    fn focused(&self, style: Style) -> Style {
        if self.has_focus() { style.patch(theme::CHOSEN) } else { style }
    }
}
