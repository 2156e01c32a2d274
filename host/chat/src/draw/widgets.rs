//! The plugins' widgets, above and below the main composer.

use ratatui::Frame;
use ratatui::layout::{Margin, Rect};
use ratatui::widgets::{Block, Borders};
use sideroom_protocol::view::WidgetPosition;

use super::{Sheet, caption, put, rows};
use crate::app::{App, Target};
use crate::text::width_of;
use crate::theme;

/// Of one widget, with its title.
const MOST_ROWS: u16 = 10;

/// A widget that has room on the screen.
pub struct Placed {
    /// Its index among the panels.
    panel: usize,
    position: WidgetPosition,
    rows: u16,
}

/// Lays the widgets out, and shares `room` rows among them. One that is open as a panel gets none.
pub fn place(app: &mut App, width: u16, mut room: u16) -> Vec<Placed> {
    let (width, mut placed) = (usize::from(width.saturating_sub(4)), Vec::new());
    for (index, panel) in app.views.panels.iter_mut().enumerate() {
        let Some(mut widget) = panel.widget.take() else { continue };
        let laid_out = widget.sheet.take().filter(|(earlier, _)| *earlier == width);
        let (_, sheet) =
            laid_out.unwrap_or_else(|| (width, Sheet::compact(app.words, panel, width)));
        if app.shown_panel.as_ref() != Some(&panel.id) {
            let rows = rows(&sheet.lines).saturating_add(1).min(MOST_ROWS);
            placed.push(Placed { panel: index, position: widget.position, rows });
        }
        widget.sheet = Some((width, sheet));
        panel.widget = Some(widget);
    }
    // Each keeps its title, if there is room for that.
    let mut later = rows(&placed);
    for widget in &mut placed {
        later = later.saturating_sub(1);
        widget.rows = widget.rows.min(room.saturating_sub(later).max(1)).min(room);
        room -= widget.rows;
    }
    placed
}

pub fn rows_at(position: WidgetPosition, placed: &[Placed]) -> u16 {
    placed.iter().filter(|it| it.position == position).map(|it| it.rows).sum()
}

pub fn draw(frame: &mut Frame, app: &mut App, placed: &[Placed], at: WidgetPosition, area: Rect) {
    let mut y = area.y;
    for widget in placed.iter().filter(|it| it.position == at && it.rows > 0) {
        draw_one(
            frame,
            app,
            widget.panel,
            Rect { y, height: widget.rows, ..area }.intersection(area),
        );
        y += widget.rows;
    }
}

fn draw_one(frame: &mut Frame, app: &mut App, index: usize, area: Rect) {
    let panel = &app.views.panels[index];
    let Some((_, sheet)) = panel.widget.as_ref().and_then(|it| it.sheet.as_ref()) else { return };
    let area = area.inner(Margin::new(1, 0));
    // The plugin's name is the host's word, whatever the title claims.
    let title = format!("[{}] {}", panel.id.plugin, panel.title);
    let mut block = Block::new().borders(Borders::TOP).border_style(theme::MUTED);
    block = block.title(caption(&title, theme::MUTED, area));
    let inner = block.inner(area).inner(Margin::new(1, 0));
    let hint = match rows(&sheet.lines) > inner.height {
        true => Some(app.words.widget_cut),
        false => panel.controls.first().map(|_| app.words.widget_reach_hint),
    };
    if let Some(hint) = hint.filter(|it| width_of(&title) + width_of(it) + 6 <= area.width.into()) {
        block = block.title(caption(hint, theme::MUTED, area).right_aligned());
    }
    frame.render_widget(block, area);
    put(frame, inner, &sheet.lines);

    app.targets.push((area, Target::Tab(panel.id.clone())));
    for spot in sheet.spots.iter().filter(|spot| spot.row < inner.height.into()) {
        let (x, y) = (inner.x + spot.column as u16, inner.y + spot.row as u16);
        let place = Rect::new(x, y, spot.columns as u16, spot.rows as u16).intersection(inner);
        let control = panel.controls[spot.control].clone();
        app.targets.push((place, Target::InWidget(panel.id.clone(), control)));
    }
}
