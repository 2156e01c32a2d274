//! The header, and the lines at the foot of the screen.

use std::path::Path;

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};
use sideroom_protocol::Mode as Sandbox;

use super::put;
use crate::app::{App, Mode, Target};
use crate::text::{Lines, clip, paragraph, width_of, wrap};
use crate::theme;
use crate::words::{dollars, fill, rounded};

const LONGEST_LABEL: usize = 28;
const PANEL_KEY: &str = "Ctrl+P";
/// With less room than this, the title comes before the hint.
const TITLE_COLUMNS: u16 = 30;
const PLUGIN_STATUS_ROWS: usize = 2;
const GAP: &str = " · ";

/// The session's title, and the header actions as tabs.
pub fn header(frame: &mut Frame, app: &mut App, area: Rect) {
    let mut right = area.right();
    for panel in app.views.panels.iter().rev() {
        let is_shown = app.shown_panel.as_ref() == Some(&panel.id);
        let Some(label) = panel.tab.as_ref().or(is_shown.then_some(&panel.title)) else { continue };
        let style = if is_shown { theme::ACCENT.patch(theme::CHOSEN) } else { theme::ACCENT };
        let tab = Span::styled(format!(" {} ", clip(label, LONGEST_LABEL)), style);
        let width = tab.width() as u16;
        let Some(x) = right.checked_sub(width + 1) else { break };
        let place = Rect { x, width, ..area };
        put(frame, place, &[tab.into()]);
        app.targets.push((place, Target::Tab(panel.id.clone())));
        right = x + 1;
    }
    if right < area.right() && right > TITLE_COLUMNS {
        right -= PANEL_KEY.len() as u16 + 1;
        let place = Rect { x: right, width: PANEL_KEY.len() as u16, ..area };
        put(frame, place, &[Span::styled(PANEL_KEY, theme::MUTED).into()]);
    }
    let title = Some(app.main.summary.title.as_str()).filter(|title| !title.is_empty());
    let place = Rect { x: 1, width: right.saturating_sub(3), ..area };
    let title = clip(title.unwrap_or(app.words.new_session), place.width.into());
    put(frame, place, &[Span::styled(title, theme::STRONG).into()]);
}

/// A toast, above the keys of the current mode or else the status.
pub fn footer(app: &App, width: usize) -> Lines {
    let toast = app.toast.iter();
    let mut lines: Lines =
        toast.flat_map(|it| paragraph(&it.text, theme::of_level(it.level), width)).collect();
    match app.mode {
        Mode::Picking => {
            let mut spans = Vec::new();
            for (offer, digit) in app.offers().iter().zip(1..) {
                let label = format!("{digit} {}", clip(&offer.label, LONGEST_LABEL));
                spans.extend([Span::styled(label, theme::ACCENT.bold()), GAP.into()]);
            }
            spans.push(app.words.pick_keys.into());
            lines.extend(wrap(&spans, width));
        }
        Mode::Queue(_) => lines.extend(paragraph(app.words.queue_keys, theme::PLAIN, width)),
        _ => {
            lines.push(status(app, width));
            lines.extend(status_of_plugins(app, width));
        }
    }
    lines
}

/// Their status items, then their shortcuts.
fn status_of_plugins(app: &App, width: usize) -> Lines {
    let statuses = app.views.statuses.iter().take(width);
    let statuses =
        statuses.map(|(text, tone)| Span::styled(clip(text, width), theme::of_tone(*tone)));
    let shortcuts = app.views.shortcuts.iter().map(|(letter, offer)| {
        let label = clip(&offer.label, LONGEST_LABEL);
        Span::styled(format!("Alt+{} {label}", letter.to_ascii_uppercase()), theme::MUTED)
    });
    let items: Vec<_> = statuses.chain(shortcuts).map(|item| [item]).collect();
    if items.is_empty() {
        return Vec::new();
    }
    let mut lines = wrap(&items.join(&Span::styled(GAP, theme::MUTED)), width);
    lines.truncate(PLUGIN_STATUS_ROWS);
    lines
}

pub fn workspace(app: &App) -> String {
    let path = Path::new(&app.main.summary.workspace);
    match std::env::home_dir().and_then(|home| path.strip_prefix(home).ok()) {
        Some(rest) => Path::new("~").join(rest).display().to_string(),
        None => path.display().to_string(),
    }
}

/// The workspace gives way first, then the hint.
fn status(app: &App, width: usize) -> Line<'static> {
    let (summary, words) = (&app.main.summary, app.words);
    let effort = summary.effort.as_ref().map(|effort| format!(" ({effort})")).unwrap_or_default();
    let mode = summary.posture.mode;
    let mode_style = if mode == Sandbox::FullAccess { theme::DANGER } else { theme::MUTED };
    let mut facts = vec![
        Span::styled(clip(&format!("{}{effort}", summary.model), width / 2), theme::MUTED),
        Span::styled(mode.name(), mode_style),
    ];
    let (tokens, window) = (app.main.tokens, app.main.context_window);
    let window = window.filter(|_| tokens > 0);
    let left = window.and_then(|window| (window.saturating_sub(tokens) * 100).checked_div(window));
    let left_style = if left < Some(15) { theme::WARNING } else { theme::MUTED };
    facts.extend(
        (tokens > 0).then(|| Span::styled(fill(words.tokens, rounded(tokens)), theme::MUTED)),
    );
    facts.extend(left.map(|left| Span::styled(fill(words.context_left, left), left_style)));
    facts.extend(app.main.cost.map(|cost| Span::styled(dollars(cost), theme::MUTED)));
    let taken: usize = facts.iter().map(|fact| fact.width() + width_of(GAP)).sum();
    let room = width.saturating_sub(taken + width_of(words.help_hint) + 2);
    if room >= 8 {
        facts.insert(2, Span::styled(end_of(&workspace(app), room), theme::MUTED));
    }
    let facts: Vec<_> = facts.into_iter().map(|fact| [fact]).collect();
    let mut line = Line::from(facts.join(&Span::styled(GAP, theme::MUTED)));
    if let Some(spare @ 2..) = width.checked_sub(line.width() + width_of(words.help_hint)) {
        line.push_span(Span::styled(" ".repeat(spare) + words.help_hint, theme::MUTED));
    }
    line
}

/// A path's last folders say most about it.
fn end_of(path: &str, width: usize) -> String {
    let endings = path.match_indices('/').map(|(at, _)| format!("…{}", &path[at..]));
    let mut forms = [path.to_owned()].into_iter().chain(endings);
    let fitting = forms.find(|form| width_of(form) <= width);
    clip(fitting.as_deref().or(path.rsplit('/').next()).unwrap_or_default(), width)
}
