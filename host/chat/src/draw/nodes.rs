//! Lays out a panel's nodes, all but its conversations, as one sheet of lines.

use ratatui::style::Style;
use ratatui::text::{Line, Span};
use sideroom_protocol::view::{FieldKind, Form, Node};

use crate::app::App;
use crate::text::{
    Fold, Lines, clip, excerpt, markdown, paragraph, prefixed, styled_lines, width_of,
};
use crate::theme;
use crate::views::Panel;

const QUOTE_ROWS: usize = 3;

pub struct Sheet<'a> {
    pub lines: Lines,
    pub spots: Vec<Spot>,
    app: &'a App,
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

impl<'a> Sheet<'a> {
    pub fn of(app: &'a App, panel: &'a Panel, width: usize) -> Self {
        let (lines, spots, focus) = (Vec::new(), Vec::new(), app.focused_key());
        let mut sheet =
            Self { lines, spots, app, panel, focus, width, next: 0, is_line_open: false };
        sheet.stack(&panel.nodes, Line::default());
        sheet
    }

    /// `divider` goes between those that show anything.
    fn stack(&mut self, nodes: &[Node], divider: Line<'static>) {
        let start = self.lines.len();
        for node in nodes {
            let is_divided = self.lines.len() > start;
            self.lines.extend(is_divided.then(|| divider.clone()));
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
                let quote = excerpt(&source, Fold::Head(QUOTE_ROWS), room, self.app.words);
                self.control_block(prefixed(Span::styled("▎ ", theme::ACCENT), quote), 0);
            }
            Node::Row { children } => children.iter().for_each(|child| self.add(child)),
            Node::List { children } => {
                self.stack(children, Span::styled("┈".repeat(self.width), theme::MUTED).into())
            }
            Node::Form(form) => self.form(form),
            Node::Conversation(_) => self.next += 1,
            Node::Unknown => {}
        }
    }

    fn form(&mut self, form: &Form) {
        for field in &form.fields {
            self.is_line_open = false;
            if field.kind == FieldKind::Checkbox {
                let is_ticked = self.app.ticked.contains(&self.panel.controls[self.next].key);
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
