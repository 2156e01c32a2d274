//! Describes a passage of a message's plain text, and finds it again.

use std::cmp::Reverse;
use std::ops::Range;

use sideroom_view::Anchor;

const CONTEXT_CHARACTERS: usize = 60;

pub fn anchor(message: &str, plain: &str, passage: Range<usize>) -> Anchor {
    let (before, exact, after) =
        (&plain[..passage.start], &plain[passage.clone()], &plain[passage.end..]);
    let context = before.char_indices().rev().take(CONTEXT_CHARACTERS).last();
    Anchor {
        message_id: Some(message.into()),
        exact: exact.into(),
        prefix: Some(before[context.map_or(0, |(start, _)| start)..].into()),
        suffix: Some(after.chars().take(CONTEXT_CHARACTERS).collect()),
        occurrence: u32::try_from(
            starts_of(exact, plain).take_while(|at| *at <= passage.start).count(),
        )
        .ok(),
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
    let mut found: Vec<_> = starts_of(exact, plain).map(|at| at..at + exact.len()).collect();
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

/// Those that overlap count too, as they do in the page.
fn starts_of(words: &str, text: &str) -> impl Iterator<Item = usize> {
    let step = words.chars().next().map_or(1, char::len_utf8);
    std::iter::successors(text.find(words), move |at| {
        Some(at + step + text.get(at + step..)?.find(words)?)
    })
}

fn ink(text: &str) -> impl DoubleEndedIterator<Item = char> {
    text.chars().filter(|letter| !letter.is_whitespace())
}

fn loose_matches(exact: &str, plain: &str) -> Vec<Range<usize>> {
    let (needle, haystack): (String, String) = (ink(exact).collect(), ink(plain).collect());
    let letters = plain.char_indices().filter(|(_, letter)| !letter.is_whitespace());
    let origins: Vec<_> = letters.flat_map(|(at, letter)| at..at + letter.len_utf8()).collect();
    let original = |at: usize| origins[at]..origins[at + needle.len() - 1] + 1;
    starts_of(&needle, &haystack).map(original).collect()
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
