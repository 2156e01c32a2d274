//! Passages of a message's plain text: choosing one and highlighting it.

use std::ops::Range;

use ratatui::style::Style;
use ratatui::text::Span;
use unicode_segmentation::UnicodeSegmentation;

pub type Highlight = (Range<usize>, Style);

/// Splits `text`, which starts at `offset`, where a highlight starts or ends.
pub fn highlighted(
    text: &str,
    offset: usize,
    base: Style,
    highlights: &[Highlight],
) -> Vec<Span<'static>> {
    let edges = highlights.iter().flat_map(|(range, _)| [range.start, range.end]);
    let inside = edges.map(|edge| edge.saturating_sub(offset).min(text.len()));
    let mut cuts: Vec<_> = inside.chain([0, text.len()]).collect();
    cuts.sort_unstable();
    cuts.dedup();
    let piece = |cut: &[usize]| {
        let over = highlights.iter().filter(|(range, _)| range.contains(&(offset + cut[0])));
        let style = over.fold(base, |all, (_, one)| all.patch(*one));
        Span::styled(text[cut[0]..cut[1]].to_owned(), style)
    };
    cuts.windows(2).map(piece).collect()
}

pub fn sentences(plain: &str) -> Vec<Range<usize>> {
    let trimmed = |(start, text): (usize, &str)| {
        start + text.len() - text.trim_start().len()..start + text.trim_end().len()
    };
    plain.split_sentence_bound_indices().map(trimmed).filter(|it| !it.is_empty()).collect()
}
