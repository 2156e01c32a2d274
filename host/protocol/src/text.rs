//! Makes text that a model, a tool or a plugin may have chosen safe to show.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::{FileDiff, FileDiffKind};

/// Drops what a terminal would obey: control characters but for line feeds and tabs, and the marks
/// that reorder text.
pub fn inert(text: &str) -> Cow<'_, str> {
    if text.contains(is_active) { text.replace(is_active, "").into() } else { text.into() }
}

/// Matches a sequence in which invisible characters only shape what is seen, or else captures a
/// character that cannot be seen for what it is. `DI` is Unicode's Default_Ignorable_Code_Point.
const INVISIBLE: &str = r"(?x)
    # A region's flag, a keycap, and any other emoji.
      \u{1f3f4} [\u{e0061}-\u{e007a}]{5} \u{e007f}
    | [\#*0-9] \u{fe0f} \u{20e3}
    | \p{Extended_Pictographic} [\p{Emoji_Modifier}\u{fe0e}\u{fe0f}]?
      (?: \u{200d} \p{Extended_Pictographic} [\p{Emoji_Modifier}\u{fe0e}\u{fe0f}]? )*
    # A joiner in Persian, and one after an Indic virama.
    | \p{Join_Control} [\p{sc=Arabic}&&\p{L}]
    | [\p{Mn}--\p{sc=Inherited}--\p{DI}] \p{Join_Control}
    # An ideograph's variant, and the wide spaces of Chinese and Japanese.
    | \u{3000}{0,2} \p{Ideographic} \p{Variation_Selector}
    | \u{3000}{1,2} [[\p{L}\p{P}]--\p{ASCII}--\p{DI}]
    | ( [[\p{Cc}\p{Cf}\p{Z}\p{DI}]--[\t\n\x20]] )";

/// Writes each invisible or direction-changing character as an escape, for text that the user must
/// judge as it is. The page does the same, and tests/vectors/invisible.json holds both to the rule.
pub fn spelled_out(text: &str) -> String {
    static PATTERN: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(INVISIBLE).expect("the pattern is valid"));
    // Most text needs no pattern, which takes a while to compile.
    if text.is_ascii() && !text.contains(is_active) {
        return text.into();
    }
    let spell = |found: &Captures<'_>| match found.get(1) {
        Some(letter) => letter.as_str().escape_default().to_string(),
        None => found[0].to_owned(),
    };
    PATTERN.replace_all(text, spell).into()
}

/// Joins a text's lines, and cuts it after so many characters.
pub fn on_one_line(text: &str, characters: usize) -> String {
    let mut letters =
        text.trim().chars().map(|letter| if letter.is_whitespace() { ' ' } else { letter });
    let line: String = letters.by_ref().take(characters).collect();
    if letters.next().is_some() { line + "…" } else { line }
}

/// Describes a change: a line that names the file and counts its lines, then the start of its hunks.
pub fn diff_text(diff: &FileDiff, most_lines: usize) -> String {
    let FileDiff { path, kind, added, removed, hunks, is_cut } = diff;
    let verb = match kind {
        FileDiffKind::Created => "Created",
        FileDiffKind::Modified => "Changed",
        FileDiffKind::Deleted => "Deleted",
    };
    let mut lines = hunks.lines();
    let shown: String = lines.by_ref().take(most_lines).flat_map(|line| ["\n", line]).collect();
    let rest = if *is_cut || lines.next().is_some() { "\n… not all is shown" } else { "" };
    format!("{verb} {} (+{added} −{removed}){shown}{rest}", on_one_line(path, usize::MAX))
}

/// Whether a terminal would obey this character, or reorder text for it.
pub fn is_active(letter: char) -> bool {
    (letter.is_control() && !matches!(letter, '\n' | '\t'))
        || matches!(letter, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}
