//! Breaks styled text into rows, by the cells that it takes. Control characters end here.

use ratatui::buffer::CellWidth;
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use sideroom_protocol::text::inert;
use unicode_segmentation::UnicodeSegmentation;

use super::Lines;

const TAB: &str = "    ";
/// Chinese starts no line with these.
const CLOSERS: &str = "，。、；：！？）》」』】";

struct Glyph<'a> {
    text: &'a str,
    style: Style,
    width: usize,
}

pub fn width_of(text: &str) -> usize {
    inert(text).graphemes(true).map(cells).sum()
}

/// On one line, ending in an ellipsis if it does not fit.
pub fn clip(text: &str, width: usize) -> String {
    let start = &text[..text.floor_char_boundary(width.saturating_add(1).saturating_mul(32))];
    let line = inert(start.trim()).replace(['\n', '\t'], " ");
    if start.len() == text.len() && width_of(&line) <= width {
        return line;
    }
    let mut used = 1;
    let fits = |glyph: &&str| {
        used += cells(glyph);
        used <= width
    };
    line.graphemes(true).take_while(fits).chain(["…"]).collect()
}

/// Breaks at spaces and around wide characters, or anywhere in a word that is too long.
pub fn wrap(spans: &[Span<'_>], width: usize) -> Lines {
    break_up(spans, width, true)
}

/// Fills each row, and drops no space.
pub fn wrap_exactly(spans: &[Span<'_>], width: usize) -> Lines {
    break_up(spans, width, false)
}

fn cells(glyph: &str) -> usize {
    if glyph.contains(char::is_control) { 0 } else { glyph.cell_width().into() }
}

fn break_up(spans: &[Span<'_>], width: usize, by_words: bool) -> Lines {
    let texts: Vec<_> = spans.iter().map(|span| inert(&span.content).replace('\t', TAB)).collect();
    let glyphs = texts.iter().zip(spans).flat_map(|(text, span)| {
        text.graphemes(true).map(|text| Glyph { text, style: span.style, width: cells(text) })
    });
    let glyphs: Vec<_> = glyphs.collect();
    let mut lines = Vec::new();
    for mut rest in glyphs.split(|glyph| glyph.text == "\n") {
        loop {
            let (row, after) = rest.split_at(row_length(rest, width, by_words));
            lines.push(line_of(row));
            let spaces = after.iter().take_while(|glyph| by_words && glyph.text == " ").count();
            rest = &after[spaces..];
            if rest.is_empty() {
                break;
            }
        }
    }
    lines
}

fn row_length(glyphs: &[Glyph<'_>], width: usize, by_words: bool) -> usize {
    let mut used = 0;
    let Some(overflow) = glyphs.iter().position(|glyph| {
        used += glyph.width;
        used > width
    }) else {
        return glyphs.len();
    };
    let indentation = glyphs[..overflow].iter().take_while(|glyph| glyph.text == " ").count();
    let may_break = |&at: &usize| {
        let pair = [&glyphs[at - 1], &glyphs[at]];
        pair.iter().any(|glyph| glyph.text == " " || glyph.width > 1)
            && !CLOSERS.contains(glyphs[at].text)
    };
    let between_words = by_words.then(|| (indentation + 1..=overflow).rev().find(may_break));
    between_words.flatten().unwrap_or(overflow.max(1))
}

fn line_of(glyphs: &[Glyph<'_>]) -> Line<'static> {
    let runs = glyphs.chunk_by(|one, next| one.style == next.style);
    runs.map(|run| Span::styled(run.iter().map(|it| it.text).collect::<String>(), run[0].style))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(text: &str, width: usize, expected: &[&str]) {
        let rows: Vec<_> = wrap(&[text.into()], width).iter().map(Line::to_string).collect();
        assert_eq!(rows, expected);
    }

    #[test]
    fn rows_break_between_words_and_inside_only_long_ones() {
        check("one two three", 7, &["one two", "three"]);
        check("  abcdefgh\n\nx", 6, &["  abcd", "efgh", "", "x"]);
    }

    #[test]
    fn wide_characters_take_two_cells_and_stay_whole() {
        check("你好世界", 5, &["你好", "世界"]);
        check("你好，世界", 4, &["你", "好，", "世界"]);
        check("👩‍💻👩‍💻", 0, &["👩‍💻", "👩‍💻"]);
        assert_eq!(clip("你好世界", 6), "你好…");
    }

    #[test]
    fn control_characters_are_dropped() {
        check("a\x1b[2J\u{9b}\u{202e}b\r\n\tc", 20, &["a[2Jb", "    c"]);
    }
}
