//! A conversation: its transcript, an approval, what waits to be delivered, and the composer.

use std::time::Duration;

use ratatui::Frame;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Margin, Rect};
use ratatui::text::{Line, Span};
use ratatui::widgets::Block;
use sideroom_protocol::WhenBusy;
use sideroom_protocol::view::WidgetPosition::{Above, Below};

use super::approval::Card;
use super::{bars, caption, frame_in, put, rows, widgets};
use crate::app::{App, Mode, Pane, Target};
use crate::text::{Lines, clip, paragraph, width_of};
use crate::theme;
use crate::words::fill;

const SPINNER: [&str; 10] = ["⠋", "⠙", "⠹", "⠸", "⠼", "⠴", "⠦", "⠧", "⠇", "⠏"];
const WAITING_ROWS: u16 = 5;

pub fn draw(frame: &mut Frame, app: &mut App, pane: &Pane, area: Rect) {
    app.targets.push((area, Target::Pane(pane.clone())));
    let has_focus = app.has_focus(&pane.draft);
    let card = Card::of(app, pane, area.width);
    let is_answering = card.as_ref().is_some_and(Card::has_keys);

    let text_rows = app.composer(&pane.draft).rows(area.width.saturating_sub(4));
    let mut composer_rows = text_rows.clamp(1, (area.height / 3).max(1)) + 2;
    // Where rows are short, a composer that is not being typed in gives way to an approval.
    let most = if is_answering { area.height } else { (area.height / 2).max(5) };
    let wanted = card.as_ref().map_or(0, |card| card.rows().min(most));
    if wanted > 0 && wanted + composer_rows > area.height && (is_answering || !has_focus) {
        composer_rows = 0;
    }
    let card_rows = wanted.min(area.height.saturating_sub(composer_rows));
    let spare = area.height.saturating_sub(card_rows + composer_rows);
    let waiting = waiting(app, pane, area.width, WAITING_ROWS.min(spare.div_ceil(2)).into());
    // Widgets get only what is left, so that none can crowd out an approval.
    let room = spare.saturating_sub(rows(&waiting)) / 2;
    let placed = if pane.is_main() { widgets::place(app, area.width, room) } else { Vec::new() };
    let heights = [
        Fill(1),
        Length(widgets::rows_at(Above, &placed)),
        Length(card_rows),
        Length(rows(&waiting)),
        Length(composer_rows),
        Length(widgets::rows_at(Below, &placed)),
    ];
    let [above, upper, asked, queued, composer, lower] = Layout::vertical(heights).areas(area);

    draw_transcript(frame, app, pane, above);
    if let Some(card) = card {
        card.draw(frame, app, asked);
    }
    put(frame, queued, &waiting);
    widgets::draw(frame, app, &placed, Above, upper);
    widgets::draw(frame, app, &placed, Below, lower);
    draw_composer(frame, app, pane, composer);
    if has_focus {
        app.editor_area = composer;
    }
}

fn draw_transcript(frame: &mut Frame, app: &mut App, pane: &Pane, area: Rect) {
    let words = app.words;
    if pane.is_main() && app.main.transcript.is_empty() {
        let area = area.inner(Margin::new(3, 1));
        let greeting = fill(words.welcome, bars::workspace(app));
        let mut lines = paragraph(&greeting, theme::PLAIN, area.width.into());
        lines.extend(paragraph(words.welcome_keys, theme::MUTED, area.width.into()));
        return put(frame, area, &lines);
    }
    let conversation = app.conversation(pane.session.as_deref()).filter(|_| !area.is_empty());
    let Some(transcript) = conversation.map(|it| &mut it.transcript) else { return };
    transcript.draw(area, frame.buffer_mut());
    if !transcript.is_following() {
        let hint = caption(words.below_hint, theme::CHOSEN, area);
        let x = area.right().saturating_sub(hint.width() as u16 + 1).max(area.x);
        put(frame, Rect::new(x, area.bottom() - 1, area.right() - x, 1), &[hint]);
    }
}

/// Steers, then the queue. The chosen entry is always among the rows.
fn waiting(app: &mut App, pane: &Pane, width: u16, most: usize) -> Lines {
    let (words, has_focus) = (app.words, app.has_focus(&pane.draft));
    let chosen = match &app.mode {
        Mode::Queue(entry) if has_focus => Some(entry.clone()),
        _ => app.composer(&pane.draft).rewrites.clone(),
    };
    let Some(conversation) = app.conversation(pane.session.as_deref()) else { return Vec::new() };
    let steers = conversation.steers.iter().map(|it| (words.steering.to_owned(), it));
    let count = conversation.queue.len();
    let queue = conversation.queue.iter().zip(1..);
    let queue = queue.map(|(it, place)| (format!("{} {place}/{count}", words.queued), it));
    let entries: Vec<_> = steers.chain(queue).collect();
    let last = entries.iter().position(|(_, it)| Some(&it.id) == chosen.as_ref());
    let first = last.map_or(entries.len(), |index| index + 1).saturating_sub(most);
    let rows = entries.into_iter().skip(first).take(most).map(|(label, entry)| {
        let label = format!("  {label}  ");
        let text = clip(&entry.text, usize::from(width).saturating_sub(width_of(&label) + 1));
        let style = if Some(&entry.id) == chosen.as_ref() { theme::CHOSEN } else { theme::PLAIN };
        Line::from(vec![Span::styled(label, theme::ACCENT), Span::styled(text, style)])
    });
    rows.collect()
}

fn draw_composer(frame: &mut Frame, app: &mut App, pane: &Pane, area: Rect) {
    let has_keys = app.has_focus(&pane.draft) && matches!(app.mode, Mode::Typing);
    let block = composer_frame(app, pane, has_keys, area);
    let inner = block.inner(area);
    frame.render_widget(block, area);
    let composer = app.composer(&pane.draft);
    composer.draw(frame, inner, has_keys);
    if composer.is_empty() {
        let placeholder = clip(&pane.placeholder, inner.width.into());
        put(frame, inner, &[Span::styled(placeholder, theme::MUTED).into()]);
    }
}

/// Its upper edge says what the turn is doing; its lower, what Enter will do.
fn composer_frame(app: &mut App, pane: &Pane, has_keys: bool, area: Rect) -> Block<'static> {
    let words = app.words;
    let mut block = frame_in(if has_keys { theme::ACCENT } else { theme::MUTED });
    let is_asking = app.approvals.iter().any(|it| Some(&it.session) == pane.session.as_ref());
    let composer = app.composer(&pane.draft);
    let (is_empty, is_rewriting) = (composer.is_empty(), composer.rewrites.is_some());
    let steers = composer.when_busy == WhenBusy::Steer;
    let Some(conversation) = app.conversation(pane.session.as_deref()) else { return block };
    let (running_since, has_queue) = (conversation.running_since, !conversation.queue.is_empty());

    if let Some(elapsed) = running_since.map(|since| since.elapsed()) {
        let mut activity =
            if is_asking { words.awaits_approval.into() } else { working(elapsed, words.working) };
        if has_keys && !is_rewriting {
            activity = format!("{activity} · {}", words.stop_hint);
        }
        block = block.title(caption(&activity, theme::WARNING, area));
    }
    let hint = match running_since {
        _ if is_rewriting => words.editing_hint.into(),
        None if has_queue => format!("{} · {}", words.held_hint, words.queue_reach_hint),
        Some(_) if has_queue && is_empty => words.queue_reach_hint.into(),
        Some(_) => if steers { words.steer_hint } else { words.queue_hint }.into(),
        None if pane.has_model_picker && !pane.is_main() => {
            format!("F2 {}", conversation.summary.model)
        }
        None => return block,
    };
    if has_keys {
        block.title_bottom(caption(&hint, theme::MUTED, area).right_aligned())
    } else {
        block
    }
}

fn working(elapsed: Duration, verb: &str) -> String {
    let spinner = SPINNER[(elapsed.as_millis() / crate::TICK.as_millis()) as usize % SPINNER.len()];
    let seconds = elapsed.as_secs();
    format!("{spinner} {verb} {}:{:02}", seconds / 60, seconds % 60)
}
