//! Keeps the list of suggestions in step with what is typed.

use crossterm::event::{KeyCode, KeyEvent};
use sideroom_protocol::CommandInfo;
use sideroom_protocol::view::FieldKind;

use super::App;
use crate::completion::{Completion, mention_at_end};
use crate::views::Kind;

impl App {
    pub(super) fn suggest(&mut self) {
        let Some(composer) = self.composers.get(self.focused_key()) else { return };
        let typed = composer.before_cursor().to_owned();
        let is_all = composer.is_only(&typed);
        let starts_command = typed.starts_with('/') && !typed.contains(char::is_whitespace);
        if starts_command && !self.completion.typed.starts_with('/') {
            self.list_added_commands();
        }
        let pane = self.focused_pane();
        // Only the host attaches what a message mentions, and a panel's messages go to its plugin.
        if let Some(mention) = mention_at_end(&typed).filter(|_| self.focused_control().is_none()) {
            self.completion.narrow_to(mention);
            return self.search_files();
        }
        self.completion = match self.focused_control().map(|control| &control.kind) {
            Some(Kind::Field(FieldKind::Folder, _)) if is_all => Completion::of_folder(&typed),
            _ if is_all && pane.is_some() => {
                Completion::of_command(&typed, &self.host, &self.added_commands)
            }
            _ => Completion::default(),
        };
    }

    /// Returns whether the key was for the list.
    pub(super) fn on_suggestion_key(&mut self, key: KeyEvent) -> bool {
        let mut list = std::mem::take(&mut self.completion);
        let Some(choice) = list.choice() else {
            return false;
        };
        let completes = choice.text.trim_end() != list.typed && self.focused_pane().is_some();
        let count = list.suggestions.len();
        match key.code {
            KeyCode::Up | KeyCode::Down => {
                list.chosen =
                    (list.chosen + if key.code == KeyCode::Up { count - 1 } else { 1 }) % count;
                self.completion = list;
            }
            KeyCode::Enter if !completes => return false,
            KeyCode::Tab | KeyCode::Enter => {
                let draft = self.focus_for_text();
                self.composer(&draft).replace_before_cursor(&list.typed, &choice.text);
            }
            KeyCode::Esc => {}
            KeyCode::Char(_) | KeyCode::Backspace if key.modifiers.is_empty() => {
                self.completion = list;
                return false;
            }
            _ => return false,
        }
        true
    }

    /// Asks for the commands that plugins add while running, which may take a moment.
    fn list_added_commands(&self) {
        let (host, session) = (self.host.clone(), self.main.summary.id.clone());
        self.run_at_once(async move { host.inbox().commands_of(&session).await }, |app, all| {
            let (mut added, claimed) = (all.unwrap_or_default(), app.host.inbox().commands());
            added.retain(|it| claimed.iter().all(|other| other.command.name != it.command.name));
            let names =
                |all: &[CommandInfo]| Vec::from_iter(all.iter().map(|it| it.command.name.clone()));
            let has_changed = names(&added) != names(&app.added_commands);
            app.added_commands = added;
            if has_changed && app.completion.typed.starts_with('/') {
                app.suggest();
            }
        });
    }

    /// One search runs at a time, since it may walk a large folder.
    fn search_files(&mut self) {
        let typed = self.completion.typed.clone();
        if !typed.starts_with('@') || std::mem::replace(&mut self.is_searching, true) {
            return;
        }
        let (host, events) = (self.host.clone(), self.events.clone());
        let workspace = self.main.summary.workspace.clone();
        tokio::spawn(async move {
            let mentions = host
                .folders()
                .complete_mention(workspace.as_ref(), typed[1..].into())
                .await
                .unwrap_or_default();
            events.then(move |app| {
                app.is_searching = false;
                if app.completion.typed == typed {
                    app.completion = Completion::of_mentions(&typed, mentions);
                } else {
                    app.search_files();
                }
            });
        });
    }
}
