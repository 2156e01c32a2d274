//! Holds the host and the terminal to the cases in tests/vectors, which the page must pass too.

use std::ops::Range;

use serde_json::{Value, json};
use sideroom_chat::{anchors, markdown, mention_at_end, plugin_word_at_end};
use sideroom_core::slash::shell_line;
use sideroom_protocol::text::spelled_out;
use sideroom_view::Anchor;

fn cases(file: &str, group: &str) -> Vec<Value> {
    let path = format!("{}/../vectors/{file}.json", env!("CARGO_MANIFEST_DIR"));
    let mut groups: Value = serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
    serde_json::from_value(groups[group].take()).unwrap()
}

fn text(case: &Value) -> &str {
    case["text"].as_str().unwrap()
}

fn anchor(case: &Value) -> Option<Anchor> {
    serde_json::from_value(case["anchor"].clone()).unwrap()
}

/// Gives a case's text without its brackets, and the passage that they marked.
fn passage(case: &Value) -> (String, Option<Range<usize>>) {
    let marked = text(case);
    let range = marked.find('[').zip(marked.find(']')).map(|(start, end)| start..end - 1);
    (marked.replace(['[', ']'], ""), range)
}

#[test]
fn a_passage_gets_its_anchor() {
    for case in cases("anchors", "making") {
        let (plain, range) = passage(&case);
        assert_eq!(anchors::anchor("1", &plain, range.unwrap()), anchor(&case), "{case}");
    }
}

#[test]
fn an_anchor_finds_its_passage() {
    for case in cases("anchors", "finding") {
        let (plain, range) = passage(&case);
        assert_eq!(anchors::locate(&anchor(&case).unwrap(), &plain), range, "{case}");
    }
}

#[test]
fn an_anchor_that_names_no_message_finds_one() {
    for case in cases("anchors", "holders") {
        let texts: Vec<String> = serde_json::from_value(case["texts"].clone()).unwrap();
        let holder = anchors::holder(&anchor(&case).unwrap(), texts.into_iter().enumerate().rev());
        assert_eq!(json!(holder), case["holder"], "{case}");
    }
}

#[test]
fn anchors_count_in_the_rendered_text() {
    for case in cases("markdown", "rendered") {
        assert_eq!(markdown::plain(case["markdown"].as_str().unwrap()), text(&case), "{case}");
    }
}

#[test]
fn invisible_characters_are_spelled_out_unless_they_shape_a_word_or_an_emoji() {
    for case in cases("invisible", "spelled") {
        assert_eq!(spelled_out(text(&case)), case["shown"], "{}", case["why"]);
    }
    for case in cases("invisible", "kept") {
        assert_eq!(spelled_out(text(&case)), text(&case), "{}", case["why"]);
    }
}

#[test]
fn shell_commands_and_mentions_are_told_from_other_text() {
    for case in cases("typing", "shellCommands") {
        assert_eq!(shell_line(text(&case)).is_some(), case["isCommand"], "{case}");
    }
    for case in cases("typing", "mentions") {
        assert_eq!(json!(mention_at_end(text(&case))), case["mention"], "{case}");
    }
}

#[test]
fn a_word_that_plugins_complete_is_told_from_other_text() {
    for case in cases("typing", "pluginWords") {
        assert_eq!(json!(plugin_word_at_end(text(&case))), case["word"], "{case}");
    }
}
