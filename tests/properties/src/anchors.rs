//! The terminal's anchors. The page's have their properties in host/web/tests/anchors.test.ts.

use sideroom_chat::anchors::{anchor, locate};
use sideroom_view::Anchor;

use crate::Input;

const WORDS: [&str; 6] = ["a", "aa", "ab ", "the cache ", "🙂", ". "];

pub fn check(input: &mut Input) {
    // Repeats longer than an anchor's context leave only the occurrence to go by.
    let repeats = input.text(3, &WORDS).repeat(input.up_to(80));
    let plain = [input.text(20, &WORDS), repeats, input.text(20, &WORDS)].concat();
    a_passage_is_found_again(input, &plain);
    any_anchor_finds_its_own_words_or_nothing(input, &plain);
}

fn a_passage_is_found_again(input: &mut Input, plain: &str) {
    let passage = input.span(plain, 30);
    let selected = &plain[passage.clone()];
    let Some(anchor) = anchor("1", plain, passage.clone()) else {
        return assert_eq!(selected.trim(), "");
    };
    let start = passage.end - selected.trim_start().len();
    let trimmed = start..start + selected.trim().len();
    assert_eq!(locate(&anchor, plain), Some(trimmed), "{anchor:?} in {plain:?}");

    let respaced = plain.replace(char::is_whitespace, "\n  ");
    let found = locate(&anchor, &respaced).map(|found| collapsed(&respaced[found]));
    assert_eq!(found, Some(collapsed(&anchor.exact)), "{anchor:?} in {respaced:?}");
}

/// A plugin can send any anchor.
fn any_anchor_finds_its_own_words_or_nothing(input: &mut Input, plain: &str) {
    let anchor = Anchor {
        message_id: None,
        exact: input.text(3, &WORDS),
        prefix: input.flag().then(|| input.text(5, &WORDS)),
        suffix: input.flag().then(|| input.text(5, &WORDS)),
        occurrence: input.pick(&[None, Some(0), Some(1), Some(2), Some(u32::MAX)]),
        start_offset: input.pick(&[None, Some(0), Some(7), Some(u32::MAX)]),
    };
    let words = collapsed(&anchor.exact);
    let expected =
        Some(words).filter(|words| !words.is_empty() && collapsed(plain).contains(words));
    let found = locate(&anchor, plain).map(|found| collapsed(&plain[found]));
    assert_eq!(found, expected, "{anchor:?} in {plain:?}");
}

fn collapsed(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}
