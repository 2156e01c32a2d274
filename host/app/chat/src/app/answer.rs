//! Answering an approval, or a plugin's question.

use crossterm::event::{KeyCode, KeyEvent};
use sideroom_agent::{ApprovalRequest, Decision, Remember};
use sideroom_api::AnswerForm;
use sideroom_core::terminal::spelled_out;

use super::{App, Menu, Mode};

impl App {
    /// The key of the composer in which an answer is being typed.
    pub fn answer_field(&self) -> Option<String> {
        let request = self.being_answered()?;
        (request.form == Some(AnswerForm::Input)).then(|| format!("answer {}", request.id))
    }

    /// The focused conversation's comes first.
    pub(super) fn go_to_approval(&mut self) {
        let near = self.focused_pane().and_then(|pane| self.approvals_in(&pane).first().copied());
        let Some(request) = near.or(self.approvals.first()) else { return };
        let id = request.id.clone();
        let mode = match request.form.clone() {
            Some(AnswerForm::Choose { choices }) => {
                let labels =
                    choices.iter().map(|it| spelled_out(it)).chain([self.words.skip.into()]);
                let title = spelled_out(&format!("{}\n{}", request.title, request.shown.text()));
                Mode::Menu(Menu::new(title, labels.collect(), 0, move |app, chosen, _| {
                    app.decide(
                        &id,
                        choices.get(chosen).cloned().map_or(Decision::NO, Decision::saying),
                    );
                }))
            }
            _ => Mode::Approval { id, scroll: 0 },
        };
        self.set_mode(mode);
    }

    pub(super) fn on_approval_key(&mut self, id: &str, key: KeyEvent) {
        if let Some(field) = self.answer_field() {
            return self.on_answer_field_key(id, &field, key);
        }
        let can_remember = self.being_answered().is_some_and(|request| request.form.is_none());
        self.mode = Mode::Typing;
        let decision = match key.code {
            KeyCode::Char('y') => Decision::yes(Remember::Once),
            KeyCode::Char('s') if can_remember => Decision::yes(Remember::Session),
            KeyCode::Char('w') if can_remember => Decision::yes(Remember::Workspace),
            KeyCode::Char('n') => Decision::NO,
            // Whoever types on is not answering, and a later letter must not do it for them.
            _ => return,
        };
        self.decide(id, decision);
    }

    fn on_answer_field_key(&mut self, id: &str, field: &str, key: KeyEvent) {
        if key.code != KeyCode::Enter {
            self.composer(field).edit(key);
            return;
        }
        let typed = Some(self.composer(field).text()).filter(|text| !text.trim().is_empty());
        if self.decide(id, typed.map_or(Decision::NO, Decision::saying)) {
            self.composers.remove(field);
            self.mode = Mode::Typing;
        }
    }

    fn being_answered(&self) -> Option<&ApprovalRequest> {
        let Mode::Approval { id, .. } = &self.mode else { return None };
        self.approvals.iter().find(|request| request.id == *id)
    }

    /// Returns whether the answer was taken.
    fn decide(&mut self, id: &str, decision: Decision) -> bool {
        self.or_complain(self.host.agent.answer_approval(id, decision)).is_some()
    }
}
