//! Long output: what is shown, what is kept, and how the rest is fetched.

mod buffer;
mod store;

use std::fmt::Display;

use buffer::Buffer;
pub use store::Outputs;

/// Left free for notes, so that a result and its notes together stay within a limit.
const NOTE_BYTES: usize = 2048;

/// How much content fits beside the notes. Never less than one character, so paging advances.
pub fn room_within(limit: usize) -> usize {
    limit.saturating_sub(NOTE_BYTES).max(limit / 2).max(4)
}

/// Adds a note on a line of its own.
pub fn push_note(text: &mut String, note: impl Display) {
    text.push_str(&note_after(text, note));
}

fn note_after(text: &str, note: impl Display) -> String {
    let gap = if text.is_empty() || text.ends_with('\n') { "" } else { "\n" };
    format!("{gap}[{note}]")
}

/// As in "1 line" and "2 lines".
pub fn counted(count: impl TryInto<u64>, noun: &str) -> String {
    match count.try_into().unwrap_or(u64::MAX) {
        1 => format!("1 {noun}"),
        count => format!("{count} {noun}s"),
    }
}
