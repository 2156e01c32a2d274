//! Turns text into styled lines of a given width.

pub mod anchors;
pub mod diff;
pub mod markdown;
pub mod passage;
pub mod rich;
mod table;
mod wrap;

use ratatui::style::Style;
use ratatui::text::{Line, Span};

pub use self::wrap::{clip, width_of, wrap, wrap_exactly};
use crate::theme;
use crate::words::{Words, fill};

pub type Lines = Vec<Line<'static>>;

/// How many rows of a long text to show.
#[derive(Clone, Copy)]
pub enum Fold {
    Open,
    Head(usize),
    Tail(usize),
}

pub fn paragraph(text: &str, style: Style, width: usize) -> Lines {
    wrap(&[Span::styled(text, style)], width)
}

/// A line that is indented, or has a second column, goes on beneath that.
pub fn in_columns(line: &str, style: Style, width: usize) -> Lines {
    let rest = line.split_once("  ").map_or(line, |(_, rest)| rest.trim_start_matches(' '));
    let start = Span::styled(&line[..line.len() - rest.len()], style);
    match &wrap_exactly(&[start], width / 2)[..] {
        [start] => {
            let rest = paragraph(rest, style, width - start.width().min(width));
            hang(Span::styled(start.to_string(), style), rest)
        }
        _ => paragraph(line, style, width),
    }
}

/// Each line of `text` as a span.
pub fn styled_lines(text: &str, style: Style) -> Vec<Span<'_>> {
    text.lines().map(|line| Span::styled(line, style)).collect()
}

/// Puts `marker` before the first line, and as much space before the others.
pub fn hang(marker: Span<'static>, mut lines: Lines) -> Lines {
    let space = Span::raw(" ".repeat(marker.width()));
    for (row, line) in lines.iter_mut().enumerate() {
        line.spans.insert(0, if row == 0 { marker.clone() } else { space.clone() });
    }
    lines
}

pub fn prefixed(prefix: Span<'static>, mut lines: Lines) -> Lines {
    lines.iter_mut().for_each(|line| line.spans.insert(0, prefix.clone()));
    lines
}

/// Wraps only the lines that will show, and says how many are left out.
pub fn excerpt(source: &[Span<'_>], fold: Fold, width: usize, words: &Words) -> Lines {
    let (limit, is_tail) = match fold {
        Fold::Open => (usize::MAX, false),
        Fold::Head(limit) => (limit, false),
        Fold::Tail(limit) => (limit, true),
    };
    let most_bytes = limit.saturating_add(1).saturating_mul(width.max(1) * 4);
    let (mut shown, mut rows, mut whole) = (Vec::new(), 0, 0);
    while whole < source.len() && rows < limit {
        let line = &source[if is_tail { source.len() - 1 - whole } else { whole }];
        let start = &line.content[..line.content.floor_char_boundary(most_bytes)];
        let mut wrapped = paragraph(start, line.style, width);
        let fits = wrapped.len() <= limit - rows;
        wrapped.truncate(limit - rows);
        rows += wrapped.len();
        whole += usize::from(fits);
        shown.push(wrapped);
    }
    if whole < source.len() {
        shown.push(paragraph(&fill(words.more_lines, source.len() - whole), theme::MUTED, width));
    }
    if is_tail {
        shown.reverse();
    }
    shown.concat()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(line: &str, expected: &[&str]) {
        let lines = in_columns(line, theme::PLAIN, 14);
        let rows: Vec<_> = lines.iter().map(|it| it.to_string().trim_end().to_owned()).collect();
        assert_eq!(rows, expected);
    }

    #[test]
    fn a_line_wraps_beneath_its_second_column_if_that_leaves_room() {
        check("/go   one two three", &["/go   one two", "      three"]);
        check("  one two three", &["  one two", "  three"]);
        check("/a-long-one  and more", &["/a-long-one", "and more"]);
    }
}
