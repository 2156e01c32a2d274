//! Describes a passage of a message's plain text, and finds it again. The page follows the same
//! rules, and tests/vectors/anchors.json holds both to them.

use std::cmp::Reverse;
use std::ops::Range;

use sideroom_protocol::view::Anchor;

const CONTEXT_CHARACTERS: usize = 60;

/// Describes a passage, without the white space at its ends. A blank passage has no anchor.
pub fn anchor(message: &str, plain: &str, passage: Range<usize>) -> Option<Anchor> {
    let selected = &plain[passage.clone()];
    let exact = Some(selected.trim()).filter(|exact| !exact.is_empty())?;
    let start = passage.end - selected.trim_start().len();
    let (before, after) = (&plain[..start], &plain[start + exact.len()..]);
    let context = before.char_indices().rev().take(CONTEXT_CHARACTERS).last();
    let occurrence = starts_of(exact, plain).take_while(|at| *at <= start).count();
    Some(Anchor {
        message_id: Some(message.into()),
        exact: exact.into(),
        prefix: Some(before[context.map_or(0, |(start, _)| start)..].into()),
        suffix: Some(after.chars().take(CONTEXT_CHARACTERS).collect()),
        occurrence: u32::try_from(occurrence).ok(),
        start_offset: u32::try_from(before.encode_utf16().count()).ok(),
    })
}

/// Finds an anchor's passage. Of several matches, it takes the one that has the prefix and the
/// suffix, then the one that `occurrence` names, then the one nearest to `start_offset`.
pub fn locate(anchor: &Anchor, plain: &str) -> Option<Range<usize>> {
    let (mut bytes, mut units) = (0, 0);
    let ranked = matches(&anchor.exact, plain).into_iter().zip(1..).map(|(range, occurrence)| {
        units += plain[bytes..range.start].encode_utf16().count();
        bytes = range.start;
        let distance = units.abs_diff(anchor.start_offset.unwrap_or(0) as usize);
        let is_named = anchor.occurrence == Some(occurrence);
        ((Reverse(fitting_sides(anchor, plain, &range)), !is_named, distance), range)
    });
    ranked.min_by_key(|(rank, _)| *rank).map(|(_, range)| range)
}

/// Chooses the message for an anchor that names none: the newest that has the passage with its
/// prefix and suffix, or else the newest that has the passage. Each comes with its plain text.
pub fn holder<Message>(
    anchor: &Anchor,
    newest_first: impl Iterator<Item = (Message, String)>,
) -> Option<Message> {
    let mut fallback = None;
    for (message, plain) in newest_first {
        let Some(range) = locate(anchor, &plain) else { continue };
        if fitting_sides(anchor, &plain, &range) == 2 {
            return Some(message);
        }
        fallback.get_or_insert(message);
    }
    fallback
}

/// Counts which of the prefix and the suffix stand beside a match, whatever their white space.
fn fitting_sides(anchor: &Anchor, plain: &str, range: &Range<usize>) -> u8 {
    let [prefix, suffix] = [&anchor.prefix, &anchor.suffix].map(|it| it.as_deref().unwrap_or(""));
    let mut before = without_spaces(&plain[..range.start]);
    let mut after = without_spaces(&plain[range.end..]);
    u8::from(without_spaces(prefix).rev().all(|letter| before.next_back() == Some(letter)))
        + u8::from(without_spaces(suffix).all(|letter| after.next() == Some(letter)))
}

fn without_spaces(text: &str) -> impl DoubleEndedIterator<Item = char> {
    text.chars().filter(|letter| !letter.is_whitespace())
}

/// Finds `exact` as it is written or, failing that, with each run of white space as one space.
fn matches(exact: &str, plain: &str) -> Vec<Range<usize>> {
    if exact.trim().is_empty() {
        return Vec::new();
    }
    let literal: Vec<_> = starts_of(exact, plain).map(|at| at..at + exact.len()).collect();
    if !literal.is_empty() {
        return literal;
    }
    let ((words, _), (text, origins)) = (collapsed(exact.trim()), collapsed(plain));
    starts_of(&words, &text).map(|at| origins[at]..origins[at + words.len() - 1] + 1).collect()
}

/// Makes each run of white space one space. It also returns where each byte came from.
fn collapsed(text: &str) -> (String, Vec<usize>) {
    let (mut result, mut origins) = (String::new(), Vec::new());
    for (at, letter) in text.char_indices() {
        let letter = if letter.is_whitespace() { ' ' } else { letter };
        if letter != ' ' || !result.ends_with(' ') {
            result.push(letter);
            origins.extend(at..at + letter.len_utf8());
        }
    }
    (result, origins)
}

/// Finds each start of `words`, also where two matches overlap.
fn starts_of(words: &str, text: &str) -> impl Iterator<Item = usize> {
    let step = words.chars().next().map_or(1, char::len_utf8);
    std::iter::successors(text.find(words), move |at| {
        Some(at + step + text.get(at + step..)?.find(words)?)
    })
}
