//! What lies on top of the rest: suggestions, menus and the help.

use ratatui::Frame;
use ratatui::layout::Constraint::Length;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, Clear};

use super::{caption, frame_in, put, rows};
use crate::app::{App, Menu, Mode};
use crate::text::{Lines, clip, hang, paragraph, width_of};
use crate::theme;
use crate::words::Words;

const SUGGESTION_COLUMNS: u16 = 90;
const SUGGESTION_ROWS: u16 = 10;

pub fn draw(frame: &mut Frame, app: &mut App, area: Rect) {
    match &mut app.mode {
        Mode::Menu(menu) => draw_menu(frame, menu, app.words, area),
        Mode::Help { scroll } => draw_help(frame, scroll, app.words, area),
        Mode::Typing => draw_suggestions(frame, app),
        _ => {}
    }
}

/// On whichever side of the editor has more room.
fn draw_suggestions(frame: &mut Frame, app: &App) {
    let editor = app.editor_area;
    let (all, chosen) = (&app.completion.suggestions, app.completion.chosen);
    if all.is_empty() || editor.is_empty() {
        return;
    }
    let (above, below) = (editor.y, frame.area().bottom().saturating_sub(editor.bottom()));
    let height = (rows(all).min(SUGGESTION_ROWS) + 2).min(above.max(below));
    let y = if above > below { editor.y - height } else { editor.bottom() };
    let width = editor.width.max(SUGGESTION_COLUMNS).min(frame.area().right() - editor.x);
    let inner = open(frame, frame_in(theme::MUTED), Rect { y, width, height, ..editor });
    let width = usize::from(inner.width);
    let is_described = all.iter().any(|it| !it.description.is_empty());
    let widest = all.iter().map(|it| width_of(&it.label)).max().unwrap_or(0);
    let column = widest.min(if is_described { width * 2 / 5 } else { width });
    let first = (chosen + 1).saturating_sub(inner.height.into());
    let lines = all.iter().enumerate().skip(first).map(|(index, it)| {
        let style = if index == chosen { theme::CHOSEN } else { theme::PLAIN };
        let description = clip(&it.description, width.saturating_sub(column + 2));
        Line::from(vec![
            Span::styled(padded(&it.label, column), style),
            Span::styled(format!("  {description}"), theme::MUTED),
        ])
    });
    put(frame, inner, &lines.collect::<Lines>());
}

fn draw_menu(frame: &mut Frame, menu: &Menu, words: &Words, area: Rect) {
    let width = area.width.min(56);
    let room = usize::from(width - 4);
    let mut lines = paragraph(&menu.title, theme::STRONG, room);
    lines.truncate(usize::from(area.height) / 2);
    lines.push(Line::default());
    let height = rows(&lines).saturating_add(rows(&menu.options)).saturating_add(2);
    let area = area.centered(Length(width), Length(height));
    let hint = caption(words.menu_keys, theme::MUTED, area).right_aligned();
    let inner = open(frame, frame_in(theme::ACCENT).title_bottom(hint), area);
    let option_rows = usize::from(inner.height).saturating_sub(lines.len()).max(1);
    let options =
        menu.options.iter().enumerate().skip((menu.chosen + 1).saturating_sub(option_rows));
    lines.extend(options.map(|(index, option)| {
        let (mark, style) =
            if index == menu.chosen { ("❯", theme::ACCENT.bold()) } else { (" ", theme::PLAIN) };
        Span::styled(format!("{mark} {}", clip(option, room - 2)), style).into()
    }));
    put(frame, inner, &lines);
}

fn draw_help(frame: &mut Frame, scroll: &mut usize, words: &Words, area: Rect) {
    let width = area.width.min(74);
    let room = usize::from(width - 4);
    let widest = words.keys.iter().map(|(keys, _)| width_of(keys)).max().unwrap_or(0);
    let column = widest.min(room / 2) + 2;
    let entry = |(keys, does): &(&str, &str)| {
        let keys = Span::styled(padded(keys, column), theme::ACCENT);
        hang(keys, paragraph(does, theme::PLAIN, room - column))
    };
    let lines: Lines = words.keys.iter().flat_map(entry).collect();
    let area = area.centered(Length(width), Length(rows(&lines) + 2));
    let hidden = lines.len().saturating_sub(area.height.saturating_sub(2).into());
    let block = frame_in(theme::ACCENT).title(caption(words.help_title, theme::STRONG, area));
    let hint = caption(if hidden > 0 { "↑↓ · Esc" } else { "Esc" }, theme::MUTED, area);
    let inner = open(frame, block.title_bottom(hint.right_aligned()), area);
    *scroll = hidden.min(*scroll);
    put(frame, inner, &lines[*scroll..]);
}

/// Returns the room inside.
fn open(frame: &mut Frame, block: Block<'_>, area: Rect) -> Rect {
    // A wide character that reaches in from the left would cover the border.
    for row in area.rows().filter(|row| row.x > 0) {
        let cell = &mut frame.buffer_mut()[(row.x - 1, row.y)];
        if width_of(cell.symbol()) > 1 {
            cell.reset();
        }
    }
    let inner = block.inner(area);
    frame.render_widget(Clear, area);
    frame.render_widget(block, area);
    inner
}

fn padded(text: &str, width: usize) -> String {
    let text = clip(text, width);
    let spare = width.saturating_sub(width_of(&text));
    text + &" ".repeat(spare)
}
