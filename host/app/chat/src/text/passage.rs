//! Passages of a message's plain text: choosing one, anchoring it and finding it again.

use std::cmp::Reverse;
use std::ops::Range;

use ratatui::style::Style;
use ratatui::text::Span;
use sideroom_view::Anchor;
use unicode_segmentation::UnicodeSegmentation;

const CONTEXT_CHARACTERS: usize = 60;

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

pub fn anchor(message: &str, plain: &str, passage: Range<usize>) -> Anchor {
    let (before, exact, after) =
        (&plain[..passage.start], &plain[passage.clone()], &plain[passage.end..]);
    let context = before.char_indices().rev().take(CONTEXT_CHARACTERS).last();
    Anchor {
        message_id: Some(message.into()),
        exact: exact.into(),
        prefix: Some(before[context.map_or(0, |(start, _)| start)..].into()),
        suffix: Some(after.chars().take(CONTEXT_CHARACTERS).collect()),
        occurrence: u32::try_from(before.matches(exact).count() + 1).ok(),
        start_offset: u32::try_from(before.encode_utf16().count()).ok(),
    }
}

/// The exact text, or else regardless of white space, which each client renders in its own way.
/// What stands around it outranks its `occurrence`.
pub fn locate(anchor: &Anchor, plain: &str) -> Option<Range<usize>> {
    let exact = anchor.exact.as_str();
    if exact.trim().is_empty() {
        return None;
    }
    let mut found: Vec<_> =
        plain.match_indices(exact).map(|(at, _)| at..at + exact.len()).collect();
    if found.is_empty() {
        found = loose_matches(exact, plain);
    }
    let [prefix, suffix] = [&anchor.prefix, &anchor.suffix].map(|it| it.as_deref().unwrap_or(""));
    let rank = |(index, range): &(usize, Range<usize>)| {
        let before = ink(&plain[..range.start]).rev().zip(ink(prefix).rev());
        let after = ink(&plain[range.end..]).zip(ink(suffix));
        let agrees = |(one, other): &(char, char)| one == other;
        let context = before.take_while(agrees).count() + after.take_while(agrees).count();
        (context, anchor.occurrence == u32::try_from(index + 1).ok(), Reverse(*index))
    };
    found.into_iter().enumerate().max_by_key(rank).map(|(_, range)| range)
}

fn ink(text: &str) -> impl DoubleEndedIterator<Item = char> {
    text.chars().filter(|letter| !letter.is_whitespace())
}

fn loose_matches(exact: &str, plain: &str) -> Vec<Range<usize>> {
    let (needle, haystack): (String, String) = (ink(exact).collect(), ink(plain).collect());
    let letters = plain.char_indices().filter(|(_, letter)| !letter.is_whitespace());
    let origins: Vec<_> = letters.flat_map(|(at, letter)| at..at + letter.len_utf8()).collect();
    let original = |(at, _)| origins[at]..origins[at + needle.len() - 1] + 1;
    haystack.match_indices(&needle).map(original).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const TEXT: &str = "🙂 缓存 the cache. Then the cache! Last, the cache?";

    #[test]
    fn the_second_of_three_equal_phrases_stays_the_second() {
        let start = TEXT.find("the cache!").unwrap();
        let second = anchor("7", TEXT, start..start + 9);
        assert_eq!((second.occurrence, second.start_offset), (Some(2), Some(22)));
        let miscounted = Anchor { occurrence: Some(3), ..second.clone() };
        let bare = Anchor { prefix: None, suffix: None, ..second.clone() };
        let respaced = Anchor { exact: "the\n cache".into(), ..second.clone() };
        for anchor in [second, miscounted, bare, respaced] {
            assert_eq!(locate(&anchor, TEXT), Some(start..start + 9), "{anchor:?}");
        }
    }
}
