//! Which panel is shown, and where keys go.

use sideroom_protocol::view::Action;
use sideroom_protocol::{ApprovalRequest, Level, SessionId};

use super::{Answering, App, Mode, PanelScroll};
use crate::completion::Completion;
use crate::composer::Composer;
use crate::conversation::Conversation;
use crate::transcript::Transcript;
use crate::views::{Control, Kind, Panel, PanelId};

pub(super) const MAIN_DRAFT: &str = "main";

/// A conversation with its composer: the main one, or one in a panel.
#[derive(Clone)]
pub struct Pane {
    /// None until a first message has made one.
    pub session: Option<SessionId>,
    /// The key of its composer.
    pub draft: String,
    pub placeholder: String,
    pub has_model_picker: bool,
    /// The plugin that takes its messages, and with which action.
    pub through: Option<(String, Action)>,
}

impl Pane {
    pub fn of(panel: &Panel, control: &Control) -> Option<Self> {
        let Kind::Conversation(node) = &control.kind else { return None };
        Some(Self {
            session: node.session.as_deref().map(SessionId::from),
            draft: control.key.clone(),
            placeholder: node.placeholder.clone(),
            has_model_picker: node.model_picker,
            through: Some((panel.id.plugin.clone(), node.send.clone())),
        })
    }

    pub fn is_main(&self) -> bool {
        self.through.is_none()
    }
}

impl App {
    pub fn panel(&self) -> Option<&Panel> {
        self.views.panels.iter().find(|panel| Some(&panel.id) == self.shown_panel.as_ref())
    }

    /// When a control has gone, the panel's first stands in for it.
    pub fn focused_control(&self) -> Option<&Control> {
        let (key, panel) = (self.focus.as_ref()?, self.panel()?);
        panel.controls.iter().find(|control| control.key == *key).or_else(|| panel.first_control())
    }

    /// Whether the keys go to the panel, or to an approval in it.
    pub fn is_panel_in_use(&self) -> bool {
        match &self.mode {
            Mode::Answering(Answering { id, .. }) => {
                !self.approvals_in(&self.main_pane()).iter().any(|request| request.id == *id)
            }
            _ => self.focused_control().is_some(),
        }
    }

    pub fn main_pane(&self) -> Pane {
        Pane {
            session: Some(self.main.summary.id.clone()),
            draft: MAIN_DRAFT.into(),
            placeholder: self.words.placeholder.into(),
            has_model_picker: true,
            through: None,
        }
    }

    /// None while the focus is on another kind of control.
    pub fn focused_pane(&self) -> Option<Pane> {
        match self.panel().zip(self.focused_control()) {
            Some((panel, control)) => Pane::of(panel, control),
            None => Some(self.main_pane()),
        }
    }

    pub fn focused_key(&self) -> &str {
        self.focused_control().map_or(MAIN_DRAFT, |control| &control.key)
    }

    pub fn has_focus(&self, key: &str) -> bool {
        self.focused_key() == key
    }

    pub fn composer(&mut self, key: &str) -> &mut Composer {
        self.composers.entry(key.into()).or_default()
    }

    pub fn conversation(&mut self, session: Option<&str>) -> Option<&mut Conversation> {
        match session? {
            id if id == self.main.summary.id.as_str() => Some(&mut self.main),
            id => self.sides.get_mut(id).map(|side| &mut side.conversation),
        }
    }

    /// The main pane also takes those of conversations that are not on the screen.
    pub fn approvals_in(&self, pane: &Pane) -> Vec<&ApprovalRequest> {
        let in_panel = |session: &str| {
            let mut controls = self.panel().into_iter().flat_map(|panel| &panel.controls);
            controls.any(|control| control.session() == Some(session))
        };
        let is_own = |request: &ApprovalRequest| Some(&request.session) == pane.session.as_ref();
        let belongs =
            |it: &&ApprovalRequest| is_own(it) || pane.is_main() && !in_panel(&it.session);
        self.approvals.iter().filter(belongs).collect()
    }

    pub(super) fn focused_conversation(&mut self) -> Option<&mut Conversation> {
        let pane = self.focused_pane()?;
        self.conversation(pane.session.as_deref())
    }

    pub(super) fn focused_transcript(&mut self) -> Option<&mut Transcript> {
        self.focused_conversation().map(|conversation| &mut conversation.transcript)
    }

    /// Text that is typed on a button goes to the nearest place that takes it.
    pub(super) fn focus_for_text(&mut self) -> String {
        if self.focused_control().is_some_and(|control| !control.takes_text()) {
            let first = self.panel().and_then(Panel::first_control).filter(|it| it.takes_text());
            self.set_focus(first.map(|control| control.key.clone()));
        }
        self.focused_key().into()
    }

    pub(super) fn set_focus(&mut self, key: Option<String>) {
        self.set_mode(Mode::Typing);
        self.completion = Completion::default();
        self.focus = key;
    }

    /// No control has the empty key, so the first stands in, even if it is yet to be rendered.
    pub(super) fn focus_panel(&mut self) {
        self.set_focus(Some(String::new()));
    }

    /// From the main composer to the panel's first control, through the others, and back.
    pub(super) fn move_focus(&mut self, forward: bool) {
        let Some(panel) = self.panel() else { return };
        let mut keys: Vec<_> = panel.controls.iter().map(|control| Some(&control.key)).collect();
        let first = panel.first_control().map(|control| &control.key);
        let start = keys.iter().position(|key| *key == first).unwrap_or(0);
        keys.rotate_left(start);
        keys.insert(0, None);
        let now = self.focused_control().map(|control| &control.key);
        let index = keys.iter().position(|key| *key == now).unwrap_or(0);
        let next = (index + if forward { 1 } else { keys.len() - 1 }) % keys.len();
        self.set_focus(keys[next].cloned());
    }

    pub(super) fn show_panel(&mut self, id: PanelId) {
        if self.shown_panel.as_ref() != Some(&id) {
            // Keys that were meant for one panel must not land in another.
            if self.focus.is_some() {
                self.set_focus(None);
            }
            self.panel_scroll = PanelScroll::default();
            self.shown_panel = Some(id);
        }
    }

    pub(super) fn enter_panel(&mut self, id: PanelId) {
        self.show_panel(id);
        self.focus_panel();
    }

    pub(super) fn close_panel(&mut self) {
        self.set_focus(None);
        self.shown_panel = None;
    }

    /// After the last one, none is shown.
    pub(super) fn next_panel(&mut self) {
        let panels = &self.views.panels;
        let now = panels.iter().position(|panel| Some(&panel.id) == self.shown_panel.as_ref());
        match panels.get(now.map_or(0, |index| index + 1)) {
            Some(panel) => self.enter_panel(panel.id.clone()),
            None if panels.is_empty() => self.show_toast(Level::Info, self.words.no_panels),
            None => self.close_panel(),
        }
    }
}
