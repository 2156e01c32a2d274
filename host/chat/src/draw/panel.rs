//! A plugin's panel: its sheet on top, which scrolls, and its conversations in the room below.

use ratatui::Frame;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Margin, Rect};
use ratatui::widgets::{Block, Borders};

use super::nodes::{Sheet, Spot};
use super::{caption, pane, put, rows};
use crate::app::{App, Mode, Pane, Target};
use crate::text::width_of;
use crate::theme;
use crate::views::Control;

/// All that a panel without conversations can use when it lies below the main one.
pub fn most_rows(app: &App, width: u16) -> Option<u16> {
    let panel = app.panel()?;
    let is_still = panel.controls.iter().all(|control| Pane::of(panel, control).is_none());
    is_still.then(|| {
        rows(&Sheet::of(app, panel, width.saturating_sub(2).into()).lines).saturating_add(2)
    })
}

pub fn draw(frame: &mut Frame, app: &mut App, area: Rect) {
    let Some(panel) = app.panel() else { return };
    let style = if app.is_panel_in_use() { theme::ACCENT } else { theme::MUTED };
    // The plugin's name is the host's word, whatever the title claims.
    let title = format!("{} [{}]", panel.title, panel.id.plugin);
    let edges = if area.x > 0 { Borders::TOP | Borders::LEFT } else { Borders::TOP };
    let mut block = Block::new().borders(edges).border_style(style);
    block = block.title(caption(&title, theme::STRONG, area));
    let words = app.words;
    let hint = if app.is_panel_in_use() || panel.controls.is_empty() {
        words.panel_close_hint
    } else {
        words.panel_reach_hint
    };
    if width_of(&title) + width_of(hint) + 6 <= area.width.into() {
        block = block.title(caption(hint, theme::MUTED, area).right_aligned());
    }
    let inner = block.inner(area);
    frame.render_widget(block, area);

    let panes: Vec<_> = panel.controls.iter().filter_map(|it| Pane::of(panel, it)).collect();
    let Sheet { lines, spots } = Sheet::of(app, panel, inner.width.saturating_sub(2).into());
    let spots: Vec<_> =
        spots.into_iter().map(|it| (panel.controls[it.control].clone(), it)).collect();
    let is_answering = matches!(app.mode, Mode::Answering(_)) && app.is_panel_in_use();
    let sheet_rows = if panes.is_empty() {
        inner.height
    } else if is_answering {
        0
    } else {
        rows(&lines).min(inner.height / 3)
    };
    let [sheet, rest] = Layout::vertical([Length(sheet_rows), Fill(1)]).areas(inner);
    let sheet = sheet.inner(Margin::new(1, 0));
    let top = scroll(app, &spots, lines.len(), sheet.height.into());
    app.targets.push((area, Target::Panel));
    put(frame, sheet, &lines[top..]);

    let shares = Layout::vertical(panes.iter().take(usize::from(rest.height) / 3).map(|_| Fill(1)));
    for (pane, area) in panes.iter().zip(shares.split(rest).iter()) {
        pane::draw(frame, app, pane, *area);
    }
    for (control, spot) in spots {
        let Some(row) = spot.row.checked_sub(top).filter(|row| *row < sheet.height.into()) else {
            continue;
        };
        let (x, y) = (sheet.x + spot.column as u16, sheet.y + row as u16);
        let place = Rect::new(x, y, spot.columns as u16, spot.rows as u16).intersection(sheet);
        if control.takes_text() {
            draw_field(frame, app, &control, place);
        }
        app.targets.push((place, Target::Control(control)));
    }
}

/// Brings a control into view when it gets the focus. Returns the first row in view.
fn scroll(app: &mut App, spots: &[(Control, Spot)], rows: usize, height: usize) -> usize {
    let focus = app.focused_key().to_owned();
    let scroll = &mut app.panel_scroll;
    if scroll.revealed.as_ref() != Some(&focus)
        && let Some((_, spot)) = spots.iter().find(|(control, _)| control.key == focus)
    {
        scroll.top = scroll.top.max((spot.row + spot.rows).saturating_sub(height)).min(spot.row);
    }
    scroll.revealed = Some(focus);
    scroll.top = scroll.top.min(rows.saturating_sub(height));
    scroll.top
}

fn draw_field(frame: &mut Frame, app: &mut App, control: &Control, area: Rect) {
    let has_keys = app.has_focus(&control.key) && matches!(app.mode, Mode::Typing);
    app.composer(&control.key).draw(frame, area, has_keys);
    if has_keys {
        app.editor_area = area;
    }
}
