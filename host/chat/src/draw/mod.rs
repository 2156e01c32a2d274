//! The picture: a header, the main conversation beside a panel, and a status line.

mod approval;
mod bars;
mod nodes;
mod overlay;
mod pane;
mod panel;
mod widgets;

use std::borrow::Cow;

use ratatui::Frame;
use ratatui::buffer::Buffer;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, BorderType, Padding};
use sideroom_protocol::text::inert;

pub use self::nodes::Sheet;
use crate::app::App;
use crate::text::{clip, paragraph};
use crate::theme;

/// Below this width, the panel lies under the conversation.
const SIDE_BY_SIDE_COLUMNS: u16 = 96;

pub fn draw(frame: &mut Frame, app: &mut App) {
    let area = frame.area();
    app.targets.clear();
    app.editor_area = Rect::ZERO;
    app.expire_toast();
    if area.width < 20 || area.height < 8 {
        return put(frame, area, &paragraph(app.words.too_small, theme::PLAIN, area.width.into()));
    }
    let mut footer = bars::footer(app, usize::from(area.width) - 2);
    footer.truncate(usize::from(area.height) / 3);
    let [top, body, bottom] =
        Layout::vertical([Length(1), Fill(1), Length(rows(&footer))]).areas(area);
    bars::header(frame, app, top);
    put(frame, Rect { x: 1, width: bottom.width - 1, ..bottom }, &footer);

    let [main, beside] = match app.panel() {
        None => [body, Rect::ZERO],
        Some(_) if area.width >= SIDE_BY_SIDE_COLUMNS => {
            Layout::horizontal([Fill(11), Fill(9)]).areas(body)
        }
        Some(_) => {
            // Rows are scarce, so most go to the half that has the keys.
            let share = body.height / if app.is_panel_in_use() { 3 } else { 2 };
            let most = panel::most_rows(app, body.width).unwrap_or(u16::MAX);
            Layout::vertical([Fill(1), Length(most.min(body.height - share))]).areas(body)
        }
    };
    pane::draw(frame, app, &app.main_pane(), main);
    panel::draw(frame, app, beside);
    overlay::draw(frame, app, body);
    disarm(frame.buffer_mut());
}

/// As many of the lines as fit.
fn put(frame: &mut Frame, area: Rect, lines: &[Line<'_>]) {
    for (row, line) in area.rows().zip(lines) {
        frame.buffer_mut().set_line(row.x, row.y, line, row.width);
    }
}

fn rows<T>(lines: &[T]) -> u16 {
    u16::try_from(lines.len()).unwrap_or(u16::MAX)
}

fn frame_in(style: Style) -> Block<'static> {
    let block = Block::bordered().border_type(BorderType::Rounded);
    block.border_style(style).padding(Padding::horizontal(1))
}

/// For the border of a box as wide as `area`.
fn caption(text: &str, style: Style, area: Rect) -> Line<'static> {
    let text = clip(text, area.width.saturating_sub(4).into());
    Span::styled(format!(" {text} "), Style::reset().patch(style)).into()
}

/// The last guard: whatever way a text took, no cell holds what a terminal would obey.
fn disarm(buffer: &mut Buffer) {
    for cell in &mut buffer.content {
        if let Cow::Owned(harmless) = inert(cell.symbol()) {
            cell.set_symbol(if harmless.is_empty() { " " } else { &harmless });
        }
    }
}
