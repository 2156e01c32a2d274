//! Keeps the list of suggestions in step with what is typed.

use crossterm::event::{KeyCode, KeyEvent};
use sideroom_protocol::view::FieldKind;
use sideroom_protocol::{CommandInfo, Level};

use super::App;
use crate::completion::{Completion, mention_at_end, plugin_word_at_end};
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
        let word = mention_at_end(&typed).or_else(|| plugin_word_at_end(&typed));
        if let Some(word) = word.filter(|_| self.focused_control().is_none()) {
            self.completion.narrow_to(word);
            return self.search();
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

    /// One search runs at a time, since it may walk a large folder or wait for a plugin.
    fn search(&mut self) {
        let typed = self.completion.typed.clone();
        let is_searched = typed.starts_with('@') || plugin_word_at_end(&typed).is_some();
        if !is_searched || std::mem::replace(&mut self.is_searching, true) {
            return;
        }
        let (host, screen) = (self.host.clone(), self.screen());
        let workspace = self.main.summary.workspace.clone();
        let work = async move {
            if let Some(path) = typed.strip_prefix('@') {
                let found = host.folders().complete_mention(workspace.as_ref(), path.into()).await;
                return (Completion::of_mentions(&typed, found.unwrap_or_default()), None);
            }
            let mut found = host.extensions().complete(screen, &typed).await.unwrap_or_default();
            let error = found.errors.pop();
            (Completion::of_plugins(&typed, found), error)
        };
        self.run_at_once(work, |app, (found, error)| {
            app.is_searching = false;
            error.into_iter().for_each(|error| app.show_toast(Level::Warning, error));
            if app.completion.typed == found.typed {
                app.completion = found;
            } else {
                app.search();
            }
        });
    }
}
