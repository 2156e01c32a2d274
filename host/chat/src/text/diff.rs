//! Coloured differences.

use ratatui::style::Style;
use ratatui::text::Span;
use sideroom_protocol::{FileDiff, FileDiffKind};

use crate::theme;
use crate::words::Words;

pub fn style_of(line: &str) -> Style {
    match line.chars().next() {
        Some('+') => theme::GOOD,
        Some('-') => theme::DANGER,
        Some('@' | '\\') => theme::MUTED,
        _ => theme::PLAIN,
    }
}

/// Whether a command's output is to be coloured as one.
pub fn is_unified(text: &str) -> bool {
    text.starts_with("diff ") && text.contains("\n@@ ")
}

/// The file's name, and the size of its change.
pub fn heading(diff: &FileDiff, words: &Words) -> String {
    let kind = match diff.kind {
        FileDiffKind::Created => words.created,
        FileDiffKind::Modified => "",
        FileDiffKind::Deleted => words.deleted,
    };
    format!("{}  +{} −{} {kind}", diff.path, diff.added, diff.removed)
}

/// A span for each line of the hunks.
pub fn lines(diff: &FileDiff, words: &Words) -> Vec<Span<'static>> {
    let span = |line: &str| match line.split_at_checked(1) {
        Some((sign @ ("+" | "-" | " "), text)) => {
            Span::styled(format!("{sign} {text}"), style_of(line))
        }
        _ => Span::styled(line.to_owned(), theme::MUTED),
    };
    let rest = diff.is_cut.then(|| Span::styled(words.diff_cut, theme::MUTED));
    diff.hunks.lines().map(span).chain(rest).collect()
}
