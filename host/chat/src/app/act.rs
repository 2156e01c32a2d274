//! Rendering the plugins' views, and acting in them.

use std::mem::{replace, take};
use std::sync::Arc;

use serde_json::Value;
use sideroom_protocol::view::{Action, Anchor, FieldKind, Interaction, Reaction, Select};
use sideroom_protocol::{Level, RenderedView, Screen, SessionId};

use super::focus::MAIN_DRAFT;
use super::{App, Menu, Mode, Side};
use crate::conversation::Conversation;
use crate::views::{Control, KeyedForm, Kind, Offer, PanelId, Views};

#[derive(PartialEq)]
pub(super) enum Rendering {
    Idle,
    Busy,
    /// Something has changed since the running one began.
    Outdated,
}

pub(super) fn interaction(action: Action) -> Interaction {
    Interaction { action, values: Default::default(), selection: None, message: None }
}

impl App {
    /// One rendering runs at a time, however often it is asked for.
    pub(super) fn render_views(&mut self) {
        if self.rendering != Rendering::Idle {
            self.rendering = Rendering::Outdated;
            return;
        }
        self.rendering = Rendering::Busy;
        let (host, screen, session) =
            (self.host.clone(), self.screen(), self.main.summary.id.clone());
        self.run_at_once(
            async move { host.extensions().render(screen).await },
            move |app, rendered| app.on_rendered(&session, rendered.unwrap_or_default()),
        );
    }

    /// `next` learns whether the plugin has accepted it.
    pub(super) fn act(
        &mut self,
        plugin: String,
        interaction: Interaction,
        next: impl FnOnce(&mut Self, bool) + Send + 'static,
    ) {
        let screen = Screen { draft: Some(self.composer(MAIN_DRAFT).text()), ..self.screen() };
        let (host, session) = (self.host.clone(), self.main.summary.id.clone());
        let work = async move {
            let reaction = host.extensions().interact(&plugin, screen, &interaction).await;
            (session, plugin, reaction)
        };
        self.run(work, |app, (session, plugin, reaction)| {
            let reaction = app.or_complain(reaction.map_err(|it| format!("[{plugin}] {it}")));
            next(app, reaction.is_some());
            if let Some(reaction) = reaction {
                app.react(&session, &plugin, reaction);
            }
            app.render_views();
        });
    }

    pub(super) fn activate(&mut self, control: Control) {
        let Some(plugin) = self.panel().map(|panel| panel.id.plugin.clone()) else { return };
        self.activate_for(plugin, control);
    }

    /// Runs an offer's action, once the user has said yes to its question.
    pub(super) fn press(&mut self, Offer { plugin, action, confirm, .. }: Offer) {
        let press = |app: &mut Self| {
            app.gesture.note_action();
            app.act(plugin, interaction(action), |_, _| {})
        };
        match confirm {
            Some(question) => {
                _ = self.set_mode(Mode::Menu(Menu::confirm(question, self.words, press)))
            }
            None => press(self),
        }
    }

    pub(super) fn activate_for(&mut self, plugin: String, control: Control) {
        match control.kind {
            Kind::Button(button) => self.press(Offer::of(plugin, button)),
            Kind::Select(select) => self.open_select(plugin, select),
            Kind::Quote(anchor) => self.go_to_passage(&anchor),
            Kind::Field(FieldKind::Checkbox, _) => {
                if !self.ticked.remove(&control.key) {
                    self.ticked.insert(control.key);
                }
            }
            Kind::Field(_, form) | Kind::Submit(form) => self.submit_form(plugin, form),
            Kind::Conversation(_) => {}
        }
    }

    pub(super) fn remember_state(&mut self, session: &str, plugin: &str, state: Option<String>) {
        let states = self.view_states.entry(session.into()).or_default();
        states.extend(state.map(|state| (plugin.into(), state)));
    }

    pub(super) fn screen(&self) -> Screen {
        let summary = &self.main.summary;
        let states = self.view_states.get(&summary.id).cloned().unwrap_or_default();
        Screen { session: Some(summary.id.clone()), states, ..Screen::default() }
    }

    fn on_rendered(&mut self, session: &str, rendered: Vec<RenderedView>) {
        let is_outdated = replace(&mut self.rendering, Rendering::Idle) == Rendering::Outdated;
        if session == self.main.summary.id.as_str() {
            self.report_view_errors(&rendered);
            self.views = Views::new(session, rendered);
            self.main.transcript.set_marks(&self.views.marks);
            self.follow_sides();
        }
        if is_outdated {
            return self.render_views();
        }
        if self.panel().is_none() && self.shown_panel.is_some() {
            self.close_panel();
        }
        self.rescue_drafts();
    }

    /// Text that was handed back to a composer which has since gone moves to the main one.
    fn rescue_drafts(&mut self) {
        for key in take(&mut self.refilled) {
            if !self.views.controls().any(|control| control.key == key) && key != MAIN_DRAFT {
                let text = self.composer(&key).take();
                self.composer(MAIN_DRAFT).take_back(&text);
            }
        }
    }

    fn report_view_errors(&mut self, rendered: &[RenderedView]) {
        let errors = rendered.iter().filter_map(|it| Some((it.plugin.clone(), it.error.clone()?)));
        let known = replace(&mut self.view_errors, errors.collect());
        for (plugin, error) in self.view_errors.iter().filter(|error| !known.contains(error)) {
            self.main.transcript.notify(Some(plugin.clone()), Level::Warning, error.clone());
        }
    }

    fn follow_sides(&mut self) {
        for control in self.views.controls() {
            let Some(id) = control.session().map(SessionId::from) else { continue };
            // It may have been closed since; then another rendering is on its way.
            if id != self.main.summary.id
                && !self.sides.contains_key(&id)
                && let Ok(conversation) = Conversation::follow(&self.host, &self.events, &id, false)
            {
                self.sides.insert(id, Side { conversation, draft: control.key.clone() });
            }
        }
    }

    fn react(&mut self, session: &str, plugin: &str, reaction: Reaction) {
        self.remember_state(session, plugin, reaction.state);
        if let Some(text) = reaction.toast {
            self.show_toast(Level::Info, format!("[{plugin}] {text}"));
        }
        if let Some(name) = reaction.show_panel.filter(|_| session == self.main.summary.id.as_str())
        {
            self.show_panel(PanelId { plugin: plugin.into(), name });
            // The user was acting on a message, and wants to go on in the panel.
            if matches!(self.mode, Mode::Picking) {
                self.focus_panel();
            }
        }
        if let Some(id) = reaction.open_session {
            self.open_session(&id.into());
        }
    }

    fn open_select(&mut self, plugin: String, Select { label, choices, action, value }: Select) {
        if choices.is_empty() {
            return;
        }
        let labels = choices.iter().map(|choice| choice.label.clone()).collect();
        let now = choices.iter().position(|it| Some(&it.value) == value.as_ref()).unwrap_or(0);
        let choose = move |app: &mut Self, chosen: usize| {
            let values = [(Select::VALUE.into(), choices[chosen].value.as_str().into())].into();
            app.act(plugin, Interaction { values, ..interaction(action) }, |_, _| {});
        };
        self.set_mode(Mode::Menu(Menu::new(label, labels, now, choose)));
    }

    fn submit_form(&mut self, plugin: String, keyed: Arc<KeyedForm>) {
        let mut interaction = interaction(keyed.form.action.clone());
        for (field, key) in keyed.form.fields.iter().zip(&keyed.keys) {
            let value: Value = match field.kind {
                FieldKind::Checkbox => self.ticked.contains(key).into(),
                FieldKind::Text | FieldKind::Folder => self.composer(key).text().into(),
            };
            interaction.values.insert(field.name.clone(), value);
        }
        self.act(plugin, interaction, move |app, is_accepted| {
            for key in keyed.keys.iter().filter(|_| is_accepted) {
                app.composers.remove(key);
                app.ticked.remove(key);
            }
        });
    }

    fn go_to_passage(&mut self, anchor: &Anchor) {
        self.set_focus(None);
        while !self.main.transcript.pick_anchor(anchor) {
            let loaded = self.main.load_earlier(&self.host);
            match self.or_complain(loaded) {
                Some(true) => {}
                Some(false) => return self.show_toast(Level::Info, self.words.passage_gone),
                None => return,
            }
        }
        self.mode = Mode::Picking;
    }
}
