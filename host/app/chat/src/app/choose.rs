//! Menus of models and of sessions.

use sideroom_agent::{SessionFilter, SettingsChange};
use sideroom_api::{Author, Level};

use super::{App, Menu, Mode, Pane};

impl App {
    /// Without an argument, these commands would only list what to type. Returns whether it is one.
    pub(super) fn open_menu_for(&mut self, command: &str) -> bool {
        match command.trim() {
            "/model" => self.choose_model(&self.main_pane()),
            "/resume" => self.choose_session(),
            _ => return false,
        }
        true
    }

    pub(super) fn choose_model(&mut self, pane: &Pane) {
        let Some(conversation) = self.conversation(pane.session.as_deref()) else { return };
        let (session, now) = (conversation.summary.id.clone(), conversation.summary.model.clone());
        let models = self.host.models_beside(&now);
        let chosen = models.iter().position(|model| *model == now).unwrap_or(0);
        let choose = move |app: &mut Self, _, model: String| {
            let change = SettingsChange { model: Some(model), ..SettingsChange::default() };
            let changed = app.host.agent.change_settings(&session, change, Author::User);
            // An ephemeral session announces no change.
            if let Some(summary) = app.or_complain(changed).map(|it| app.host.agent.summary(&it))
                && let Some(conversation) = app.conversation(Some(&session))
            {
                conversation.summary = summary;
            }
        };
        self.set_mode(Mode::Menu(Menu::new(self.words.model.into(), models, chosen, choose)));
    }

    fn choose_session(&mut self) {
        let workspace = Some(self.main.summary.workspace.clone().into());
        let all = self.host.agent.sessions(&SessionFilter { workspace, ..Default::default() });
        let Some(mut others) = self.or_complain(all) else { return };
        others.retain(|it| it.id != self.main.summary.id && !it.title.is_empty());
        if others.is_empty() {
            return self.show_toast(Level::Info, self.words.no_sessions);
        }
        let titles = others.iter().map(|it| it.title.clone()).collect();
        let choose = move |app: &mut Self, chosen: usize, _| app.open_session(&others[chosen].id);
        self.set_mode(Mode::Menu(Menu::new(self.words.sessions.into(), titles, 0, choose)));
    }
}
