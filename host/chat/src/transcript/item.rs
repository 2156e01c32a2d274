//! One thing that a transcript shows, and how it looks.

use std::ops::Range;

use ratatui::text::{Line, Span};
use sideroom_protocol::Level;
use sideroom_protocol::view::Anchor;

use super::tool::Card;
use crate::draw::Sheet;
use crate::text::passage::{self, Highlight};
use crate::text::{
    Fold, Lines, anchors, clip, diff, excerpt, hang, in_columns, markdown, paragraph, prefixed,
    styled_lines, width_of, wrap,
};
use crate::theme;
use crate::views::{Mark, Panel};
use crate::words::Words;

const MESSAGE_ROWS: usize = 20;

pub struct Item {
    pub body: Body,
    /// The id of its stored message.
    pub message: Option<String>,
    /// Small print, such as its attachments.
    pub footnotes: Vec<String>,
    /// It gives way to the message that is stored.
    pub is_streamed: bool,
    /// The user has folded or unfolded this one alone.
    pub is_toggled: bool,
    /// As last laid out.
    pub(super) lines: Option<Lines>,
}

pub enum Body {
    User(String),
    Answer(String),
    Thinking(String),
    Tool(Card),
    /// A plugin's own entry in the log, as that plugin has drawn it.
    Entry {
        id: u64,
        drawing: Box<Panel>,
    },
    /// What the host or a plugin has told the model.
    Context {
        title: String,
        text: String,
    },
    /// For the user alone, and not stored.
    Notice {
        from: Option<String>,
        level: Level,
        text: String,
    },
}

/// What an item's lines depend on.
pub struct Look<'a> {
    pub width: usize,
    pub is_unfolded: bool,
    pub marks: &'a [Mark],
    pub selected: Option<Range<usize>>,
    pub words: &'a Words,
}

impl Item {
    pub fn new(body: Body, message: Option<String>) -> Self {
        Self {
            body,
            message,
            footnotes: Vec::new(),
            is_streamed: false,
            is_toggled: false,
            lines: None,
        }
    }

    pub fn place_in_log(&self) -> Option<u64> {
        match &self.body {
            Body::Entry { id, .. } => Some(*id),
            _ => self.message.as_ref()?.parse().ok(),
        }
    }

    /// What a plugin has drawn for it.
    pub fn drawing(&self) -> Option<&Panel> {
        match &self.body {
            Body::Entry { drawing, .. } => Some(drawing),
            Body::Tool(card) => card.drawing.as_deref(),
            _ => None,
        }
    }

    /// As written, for the clipboard.
    pub fn source(&self) -> &str {
        match &self.body {
            Body::Tool(card) => &card.output,
            Body::Entry { .. } => "",
            Body::User(text)
            | Body::Answer(text)
            | Body::Thinking(text)
            | Body::Context { text, .. }
            | Body::Notice { text, .. } => text,
        }
    }

    /// The text in which passages are found, if it is prose.
    pub fn plain(&self) -> Option<String> {
        match &self.body {
            Body::User(text) => Some(text.clone()),
            Body::Answer(text) => Some(markdown::plain(text)),
            _ => None,
        }
    }

    /// Tells whether it is the prose of the message that an anchor names.
    pub fn holds(&self, anchor: &Anchor) -> bool {
        let is_prose = matches!(self.body, Body::User(_) | Body::Answer(_));
        is_prose && self.message.is_some() && self.message == anchor.message_id
    }

    /// The first is the gap above it.
    pub(super) fn lay_out(&self, look: &Look<'_>) -> Lines {
        let (words, room) = (look.words, look.width.saturating_sub(2));
        let is_open = look.is_unfolded != self.is_toggled;
        let marks: Vec<_> = look.marks.iter().filter(|mark| self.holds(&mark.anchor)).collect();
        let highlights = self.highlights(&marks, look);
        let mut lines = vec![Line::default()];
        lines.extend(match &self.body {
            Body::User(text) => {
                let lines = if highlights.is_empty() {
                    let fold = if is_open { Fold::Open } else { Fold::Head(MESSAGE_ROWS) };
                    excerpt(&styled_lines(text, theme::STRONG), fold, room, words)
                } else {
                    wrap(&passage::highlighted(text, 0, theme::STRONG, &highlights), room)
                };
                hang(Span::styled("❯ ", theme::ACCENT.bold()), lines)
            }
            Body::Answer(text) => hang("  ".into(), markdown::render(text, room, &highlights)),
            Body::Thinking(text) => foldable(words.thinking, text, self.is_streamed, is_open, room),
            Body::Context { title, text } => foldable(title, text, false, is_open, room),
            Body::Tool(card) => card.lines(look.width, is_open, words),
            Body::Entry { drawing, .. } => entry(drawing, room, words),
            Body::Notice { from, level, text } => notice(from.as_deref(), *level, text, room),
        });
        let flag = |mark: &&Mark| {
            let label = format!("  ⚑ {}", clip(&mark.label, room.saturating_sub(2)));
            Line::from(Span::styled(label, theme::MARKED.not_underlined()))
        };
        lines.extend(marks.iter().map(flag));
        if !self.footnotes.is_empty() {
            lines.extend(prefixed(
                "  ".into(),
                paragraph(&self.footnotes.join(" "), theme::MUTED, room),
            ));
        }
        lines
    }

    fn highlights(&self, marks: &[&Mark], look: &Look<'_>) -> Vec<Highlight> {
        let plain = if marks.is_empty() { None } else { self.plain() };
        let marked = marks.iter().filter_map(|it| anchors::locate(&it.anchor, plain.as_ref()?));
        let selected = look.selected.clone().map(|range| (range, theme::CHOSEN));
        marked.map(|range| (range, theme::MARKED)).chain(selected).collect()
    }
}

/// Set off under the plugin's name, so that it cannot pass for a message.
fn entry(drawing: &Panel, room: usize, words: &Words) -> Lines {
    let mut lines = paragraph(&format!("[{}]", drawing.id.plugin), theme::MUTED, room);
    lines.extend(Sheet::compact(words, drawing, room).lines);
    prefixed(Span::styled("┃ ", theme::MUTED), lines)
}

/// Indented, so that a plugin's second line cannot pass for a notice of the host's.
fn notice(from: Option<&str>, level: Level, text: &str, room: usize) -> Lines {
    let (style, is_diff) = (theme::of_level(level), diff::is_unified(text));
    // A table or a list keeps its columns if it starts below the label.
    let gap = if text.contains('\n') { '\n' } else { ' ' };
    let text = from.map_or_else(|| text.into(), |from| format!("[{from}]{gap}{text}"));
    let line = |line| in_columns(line, if is_diff { diff::style_of(line) } else { style }, room);
    let marker = if level == Level::Info { "· " } else { "! " };
    hang(Span::styled(marker, style.bold()), text.lines().flat_map(line).collect())
}

/// Folded, it shows one line: the newest while it grows, else the first.
fn foldable(title: &str, text: &str, is_growing: bool, is_open: bool, room: usize) -> Lines {
    let (text, style) = (text.trim(), theme::MUTED.italic());
    let title = clip(title, room);
    if is_open {
        let mut lines = vec![Span::styled(format!("▾ {title}"), theme::MUTED).into()];
        lines.extend(prefixed("  ".into(), paragraph(text, style, room)));
        return lines;
    }
    let glimpse = if is_growing { text.lines().next_back().unwrap_or_default() } else { text };
    let glimpse = clip(glimpse, room.saturating_sub(width_of(&title) + 2));
    vec![Line::from(vec![
        Span::styled(format!("▸ {title}  "), theme::MUTED),
        Span::styled(glimpse, style),
    ])]
}
