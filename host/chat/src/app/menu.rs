//! Menus: of models, of sessions, of a select, and to confirm a button.

use crossterm::event::{KeyCode, KeyEvent};
use sideroom_protocol::{Level, SessionFilter, SettingsChange};

use super::modes::{ROWS_PER_PAGE, rows_moved_by};
use super::{App, Mode, Pane};
use crate::words::Words;

type Choose = Box<dyn FnOnce(&mut App, usize)>;

pub struct Menu {
    pub title: String,
    pub options: Vec<String>,
    pub chosen: usize,
    choose: Choose,
}

impl Menu {
    pub(super) fn new(
        title: String,
        options: Vec<String>,
        chosen: usize,
        choose: impl FnOnce(&mut App, usize) + 'static,
    ) -> Self {
        Self { title, options, chosen, choose: Box::new(choose) }
    }

    /// It starts on "No".
    pub fn confirm(question: String, words: &Words, go: impl FnOnce(&mut App) + 'static) -> Self {
        Self::new(question, vec![words.no.into(), words.yes.into()], 0, |app, chosen| {
            if chosen == 1 {
                go(app)
            }
        })
    }
}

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
        let models = self.host.defaults().models_beside(&now);
        let chosen = models.iter().position(|model| *model == now).unwrap_or(0);
        let names = models.clone();
        let choose = move |app: &mut Self, chosen: usize| {
            let change =
                SettingsChange { model: Some(models[chosen].clone()), ..SettingsChange::default() };
            let host = app.host.clone();
            app.run(
                async move { host.sessions().change(&session, change).await },
                |app, changed| {
                    // An ephemeral session announces no change.
                    if let Some(summary) = app.or_complain(changed)
                        && let Some(conversation) = app.conversation(Some(&summary.id))
                    {
                        conversation.summary.model = summary.model;
                    }
                },
            );
        };
        self.set_mode(Mode::Menu(Menu::new(self.words.model.into(), names, chosen, choose)));
    }

    pub(super) fn on_menu_key(&mut self, key: KeyEvent) {
        let Mode::Menu(menu) = &mut self.mode else { return };
        let moved = menu.chosen.saturating_add_signed(rows_moved_by(key.code, ROWS_PER_PAGE));
        menu.chosen = moved.min(menu.options.len() - 1);
        if key.code == KeyCode::Enter
            && let Mode::Menu(menu) = self.set_mode(Mode::Typing)
        {
            (menu.choose)(self, menu.chosen);
        }
    }

    fn choose_session(&mut self) {
        let workspace = Some(self.main.summary.workspace.clone().into());
        let all = self.host.sessions().list(&SessionFilter { workspace, ..Default::default() });
        let Some(mut others) = self.or_complain(all) else { return };
        others.retain(|it| it.id != self.main.summary.id && !it.title.is_empty());
        if others.is_empty() {
            return self.show_toast(Level::Info, self.words.no_sessions);
        }
        let titles = others.iter().map(|it| it.title.clone()).collect();
        let choose = move |app: &mut Self, chosen: usize| app.open_session(&others[chosen].id);
        self.set_mode(Mode::Menu(Menu::new(self.words.sessions.into(), titles, 0, choose)));
    }
}
