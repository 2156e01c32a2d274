//! Writes text that a model, a tool or a plugin may have chosen. A reader that has gone away is no
//! reason to drop a turn, so failed writes are ignored.

use std::borrow::Cow;
use std::io::{Write, stderr, stdout};

use serde::Serialize;
use sideroom_api::{FileDiff, FileDiffKind, Level};

/// Drops what a terminal would obey: control characters but for line feeds and tabs, and the marks
/// that reorder text.
pub fn inert(text: &str) -> Cow<'_, str> {
    if text.contains(is_active) { text.replace(is_active, "").into() } else { text.into() }
}

/// Spells such characters out instead, for text that the user must judge as it is.
pub fn spelled_out(text: &str) -> String {
    let spell = |letter: char| {
        if is_active(letter) { letter.escape_default().to_string() } else { letter.into() }
    };
    text.chars().map(spell).collect()
}

pub fn on_one_line(text: &str, characters: usize) -> String {
    let mut letters =
        text.trim().chars().map(|letter| if letter.is_whitespace() { ' ' } else { letter });
    let line: String = letters.by_ref().take(characters).collect();
    if letters.next().is_some() { line + "…" } else { line }
}

/// A line that names the file and counts the change, then the start of its hunks.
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

/// To stdout, with no line break.
pub fn stream(text: &str) {
    let mut out = stdout().lock();
    let _ = out.write_all(inert(text).as_bytes()).and_then(|()| out.flush());
}

/// A line on stdout.
pub fn answer(text: &str) {
    stream(&format!("{text}\n"));
}

/// A line on stderr.
pub fn progress(text: &str) {
    let _ = stderr().write_all(inert(&format!("{text}\n")).as_bytes());
}

/// Its later lines are indented, so that a plugin's cannot pass for one of the host's.
pub fn notice(plugin: Option<&str>, level: Level, text: &str) {
    let level = match level {
        Level::Info => "",
        Level::Warning => "warning: ",
        Level::Error => "error: ",
    };
    let plugin = plugin.map(|name| format!("[{name}] ")).unwrap_or_default();
    progress(&format!("{level}{plugin}{}", text.replace('\n', "\n  ")));
}

/// A line of JSON on stdout. JSON may hold some such characters unescaped, so they are escaped here.
pub fn json(value: &impl Serialize) {
    let mut line = String::new();
    for letter in serde_json::to_string(value).expect("our types have a JSON form").chars() {
        match letter {
            // Only between the tokens of a plugin's own JSON.
            '\n' | '\r' => line.push(' '),
            _ if is_active(letter) => line += &format!("\\u{:04x}", letter as u32),
            _ => line.push(letter),
        }
    }
    answer(&line);
}

fn is_active(letter: char) -> bool {
    (letter.is_control() && !matches!(letter, '\n' | '\t'))
        || matches!(letter, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}
