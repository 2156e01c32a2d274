//! The wheel and clicks. A click answers no approval.

use crossterm::event::{MouseButton, MouseEvent, MouseEventKind};
use ratatui::layout::Position;

use super::{Answering, App, Mode, Pane};
use crate::views::{Control, Kind, PanelId};

const ROWS_PER_NOTCH: isize = 3;

#[derive(Clone)]
pub enum Target {
    Tab(PanelId),
    Panel,
    Control(Control),
    InWidget(PanelId, Control),
    Pane(Pane),
}

impl App {
    pub(super) fn on_mouse(&mut self, mouse: MouseEvent) {
        let at = Position::new(mouse.column, mouse.row);
        let under = self.targets.iter().rfind(|(area, _)| area.contains(at));
        let Some((_, target)) = under.cloned() else { return };
        match mouse.kind {
            MouseEventKind::ScrollUp => self.turn_wheel(target, -ROWS_PER_NOTCH),
            MouseEventKind::ScrollDown => self.turn_wheel(target, ROWS_PER_NOTCH),
            MouseEventKind::Down(MouseButton::Left) => self.click(target),
            _ => {}
        }
    }

    fn turn_wheel(&mut self, target: Target, rows: isize) {
        match (&mut self.mode, target) {
            (Mode::Answering(Answering { scroll, .. }) | Mode::Help { scroll }, _) => {
                *scroll = scroll.saturating_add_signed(rows)
            }
            (_, Target::Pane(pane)) => {
                if let Some(conversation) = self.conversation(pane.session.as_deref()) {
                    conversation.transcript.scroll(rows);
                }
            }
            (_, Target::Panel | Target::Control(_)) => self.scroll_panel(rows),
            (_, Target::Tab(_) | Target::InWidget(..)) => {}
        }
    }

    fn click(&mut self, target: Target) {
        match target {
            _ if matches!(self.mode, Mode::Menu(_) | Mode::Help { .. }) => self.mode = Mode::Typing,
            Target::Tab(id) if self.shown_panel.as_ref() == Some(&id) => self.close_panel(),
            Target::Tab(id) => self.enter_panel(id),
            Target::InWidget(id, control) => match control.kind {
                Kind::Field(..) | Kind::Submit(_) => self.enter_panel(id),
                _ => self.activate_for(id.plugin, control),
            },
            Target::Panel => self.focus_panel(),
            Target::Pane(pane) => self.set_focus((!pane.is_main()).then_some(pane.draft)),
            Target::Control(control) => {
                self.set_focus(Some(control.key.clone()));
                if !control.takes_text() {
                    self.activate(control);
                }
            }
        }
    }
}
