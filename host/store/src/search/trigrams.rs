//! The terms of the index. Each run of three characters is one, so that any part of a word is found,
//! also in scripts that have no spaces. Pure.
//!
//! SQLite's own trigram tokenizer cannot find one or two characters, which many Chinese words have.

use std::collections::HashSet;

/// Enough to make a long search's candidates few. Each is checked against the whole search anyway.
const MOST_SEARCHED: usize = 24;

/// The terms of a folded text, for FTS5's `ascii` tokenizer.
pub fn of_text(folded: &str) -> String {
    // With the padding, the last two characters start a term too.
    let letters: Vec<_> = folded.chars().chain([' ', ' ']).map(as_word_character).collect();
    let mut seen = HashSet::new();
    let distinct = letters.windows(3).filter(|trigram| seen.insert(*trigram));
    distinct.flat_map(|trigram| trigram.iter().chain([&' '])).collect()
}

/// An FTS5 query that every text which holds the folded search matches.
pub fn query(folded: &str) -> String {
    let letters: Vec<_> = folded.chars().map(as_word_character).collect();
    if letters.len() < 3 {
        return format!("\"{}\"*", String::from_iter(letters));
    }
    // Each term costs a walk along its list, and every second one still covers every letter but the last.
    let trigrams = letters.windows(3).step_by(letters.len().div_ceil(MOST_SEARCHED).max(2));
    trigrams.map(|trigram| format!("\"{}\" ", String::from_iter(trigram))).collect()
}

/// The tokenizer splits at ASCII's spaces and punctuation, and a query gives some of those a meaning.
/// So they move to the private use area.
fn as_word_character(letter: char) -> char {
    match letter.is_ascii() && !letter.is_ascii_alphanumeric() {
        true => char::from_u32(0xe000 + u32::from(letter)).unwrap_or(letter),
        false => letter,
    }
}
