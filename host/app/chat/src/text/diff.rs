//! Coloured differences.

use ratatui::style::Style;
use ratatui::text::Span;
use similar::TextDiff;

use crate::theme;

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

/// A span for each line. The texts are pieces of a file, so it has no line numbers.
pub fn between(old: &str, new: &str) -> Vec<Span<'static>> {
    let (old, new): (Vec<_>, Vec<_>) = (old.lines().collect(), new.lines().collect());
    let patience = std::time::Duration::from_millis(50);
    let diff = TextDiff::configure().timeout(patience).diff_slices(&old, &new);
    let mut lines = Vec::new();
    for hunk in diff.grouped_ops(2) {
        if !lines.is_empty() {
            lines.push(Span::styled("⋮", theme::MUTED));
        }
        for change in hunk.iter().flat_map(|op| diff.iter_changes(op)) {
            let line = format!("{} {}", change.tag(), change.value());
            let style = style_of(&line);
            lines.push(Span::styled(line, style));
        }
    }
    lines
}
