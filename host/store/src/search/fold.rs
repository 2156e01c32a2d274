//! Gives one spelling to texts that a searcher would call the same. Pure.

use std::ops::Range;

use unicode_normalization::char::decompose_compatible;

/// What `İ` leaves behind when it is decomposed.
const DOT_ABOVE: char = '\u{307}';

/// The text without its case, in compatibility decomposition, with one space for each run of white space.
pub fn fold(text: &str) -> String {
    let mut folded = String::with_capacity(text.len());
    text.chars().for_each(|letter| push_folded(&mut folded, letter));
    folded
}

/// Where `text` first holds what folds to `wanted`.
pub fn find(text: &str, wanted: &str) -> Option<Range<usize>> {
    let start = fold(text).find(wanted)?;
    let (mut folded, mut found) = (String::new(), 0..text.len());
    for (at, letter) in text.char_indices() {
        if folded.len() <= start {
            found.start = at;
        }
        push_folded(&mut folded, letter);
        if folded.len() >= start + wanted.len() {
            found.end = at + letter.len_utf8();
            break;
        }
    }
    Some(found)
}

fn push_folded(folded: &mut String, letter: char) {
    if letter.is_whitespace() || letter.is_control() {
        if !folded.ends_with(' ') {
            folded.push(' ');
        }
    } else if letter.is_ascii() {
        folded.push(letter.to_ascii_lowercase());
    } else {
        // Going by the upper case joins `ß` to `ss`, and `ς` to `σ`.
        decompose_compatible(letter, |part| {
            let lower =
                part.to_lowercase().flat_map(char::to_uppercase).flat_map(char::to_lowercase);
            folded.extend(lower.filter(|it| *it != DOT_ABOVE));
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_text_is_found_as_it_was_written_however_the_search_is_typed() {
        for (text, typed, found) in [
            ("Die Überweisung ist da", "überweisung", "Überweisung"),
            ("Die U\u{308}berweisung", "ÜBERW", "U\u{308}berw"),
            ("in der Straße 5", "STRASSE", "Straße"),
            ("ΟΔΟΣ", "οδος", "ΟΔΟΣ"),
            ("İstanbul", "istanbul", "İstanbul"),
            ("清空缓存。", "缓存", "缓存"),
            ("ＡＰＩ key", "api", "ＡＰＩ"),
            ("a  one\n\n two b", "one two", "one\n\n two"),
        ] {
            assert_eq!(find(text, &fold(typed)).map(|at| &text[at]), Some(found));
        }
        assert_eq!(find("мой", &fold("мои ")), None);
    }
}
