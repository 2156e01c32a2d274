//! The lines of a view's tables, code, bars and styled text.

use pulldown_cmark::Alignment;
use ratatui::style::{Modifier, Style};
use ratatui::text::Span;
use sideroom_protocol::view;

use super::table::Table;
use super::{Lines, clip, width_of, wrap, wrap_exactly};
use crate::theme;

const WIDEST_BAR: usize = 20;

/// A row with too few cells is filled up, and one with too many is cut.
pub fn table(columns: &[String], rows: &[Vec<String>], width: usize) -> Lines {
    let row = |cells: &[String], style| -> Vec<_> {
        let cell = |index: usize| cells.get(index).cloned().unwrap_or_default();
        (0..columns.len()).map(|index| vec![Span::styled(cell(index), style)]).collect()
    };
    let mut all = vec![row(columns, theme::STRONG)];
    all.extend(rows.iter().map(|cells| row(cells, theme::PLAIN)));
    Table { alignments: vec![Alignment::None; columns.len()], rows: all }.lines(width)
}

/// Keeps every space, and styles each line on its own.
pub fn verbatim(text: &str, style_of: fn(&str) -> Style, width: usize) -> Lines {
    text.lines().flat_map(|it| wrap_exactly(&[Span::styled(it, style_of(it))], width)).collect()
}

pub fn progress(label: &str, done: u64, total: u64, width: usize) -> Lines {
    let (done, bar) = (done.min(total), WIDEST_BAR.min(width / 3));
    let full = (u128::from(done) * bar as u128).checked_div(total.into()).unwrap_or(0) as usize;
    let count = format!(" {done}/{total} ");
    let label = clip(label, width.saturating_sub(bar + width_of(&count)));
    let spans = vec![
        Span::styled("━".repeat(full), theme::ACCENT),
        Span::styled("─".repeat(bar - full) + &count, theme::MUTED),
        Span::raw(label),
    ];
    vec![spans.into()]
}

pub fn styled(lines: &[Vec<view::Span>], width: usize) -> Lines {
    let line = |spans: &Vec<view::Span>| wrap(&Vec::from_iter(spans.iter().map(span)), width);
    lines.iter().flat_map(line).collect()
}

fn span(span: &view::Span) -> Span<'_> {
    let mut modifier = Modifier::empty();
    modifier.set(Modifier::BOLD, span.bold);
    modifier.set(Modifier::ITALIC, span.italic);
    modifier.set(Modifier::CROSSED_OUT, span.struck);
    Span::styled(span.text.as_str(), theme::of_tone(span.tone).add_modifier(modifier))
}
