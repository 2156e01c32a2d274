//! Answering an approval, or a plugin's question.

use crossterm::event::{KeyCode, KeyEvent};
use sideroom_protocol::{AnswerForm, ApprovalId, ApprovalRequest, Decision, Remember, Rule};

use super::modes::{ROWS_PER_PAGE, rows_moved_by};
use super::{App, Mode};

pub struct Answering {
    /// Keys answer this request, and no other that may take its place.
    pub id: ApprovalId,
    /// The first row of its text in view.
    pub scroll: usize,
    /// How many rows of it the last picture showed.
    pub page: isize,
    /// The index of a question's choice.
    pub chosen: usize,
    pub step: Step,
}

/// How far the answer to an approval has come. Some answers take a second key.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Step {
    First,
    /// Choosing for how long a command's prefix is allowed.
    Prefix,
    /// Typing the reason for a refusal.
    Reason,
}

impl App {
    /// The key of the composer in which an answer is being typed.
    pub fn answer_field(&self) -> Option<String> {
        let request = self.being_answered()?;
        let is_refusing =
            matches!(self.mode, Mode::Answering(Answering { step: Step::Reason, .. }));
        (is_refusing || request.form == Some(AnswerForm::Input))
            .then(|| format!("answer {}", request.id))
    }

    pub(super) fn being_answered(&self) -> Option<&ApprovalRequest> {
        let Mode::Answering(Answering { id, .. }) = &self.mode else { return None };
        self.approvals.iter().find(|request| request.id == *id)
    }

    /// The focused conversation's comes first.
    pub(super) fn go_to_approval(&mut self) {
        let near = self.focused_pane().and_then(|pane| self.approvals_in(&pane).first().copied());
        let Some(id) = near.or(self.approvals.first()).map(|it| it.id.clone()) else { return };
        self.set_mode(Mode::Answering(Answering {
            id,
            scroll: 0,
            page: ROWS_PER_PAGE,
            chosen: 0,
            step: Step::First,
        }));
    }

    pub(super) fn on_answering_key(&mut self, key: KeyEvent) {
        let (request, field) = (self.being_answered(), self.answer_field());
        let form = request.and_then(|it| it.form.clone());
        let has_prefix = request.is_some_and(|it| matches!(it.rule, Some(Rule::Command { .. })));
        let Mode::Answering(Answering { id, scroll, page, chosen, step }) = &mut self.mode else {
            return;
        };
        let (id, rows) = (id.clone(), rows_moved_by(key.code, *page));
        if let (Some(AnswerForm::Choose { choices }), KeyCode::Up | KeyCode::Down) =
            (&form, key.code)
        {
            *chosen = chosen.saturating_add_signed(rows).min(choices.len() - 1);
        } else if rows != 0 {
            *scroll = scroll.saturating_add_signed(rows);
        } else if let Some(field) = field {
            let answer = if *step == Step::Reason { Decision::refusing } else { Decision::saying };
            self.on_answer_field_key(id, field, key, answer);
        } else if *step == Step::First && key.code == KeyCode::Char('r') && form.is_none() {
            *step = Step::Reason;
        } else if *step == Step::First && key.code == KeyCode::Char('p') && has_prefix {
            *step = Step::Prefix;
        } else {
            let decision = match step {
                Step::Prefix => lasting_by(key.code).map(Decision::yes_to_rule),
                _ => decision_by(key.code, form, *chosen),
            };
            // Whoever types on is not answering, and a later letter must not do it for them.
            self.mode = Mode::Typing;
            if let Some(decision) = decision {
                self.decide(id, decision, |_| {});
            }
        }
    }

    fn on_answer_field_key(
        &mut self,
        id: ApprovalId,
        field: String,
        key: KeyEvent,
        answer: fn(String) -> Decision,
    ) {
        if key.code != KeyCode::Enter {
            self.composer(&field).edit(key);
            return;
        }
        let typed = Some(self.composer(&field).text()).filter(|text| !text.trim().is_empty());
        self.mode = Mode::Typing;
        let decision = typed.map_or(Decision::NO, answer);
        self.decide(id, decision, move |app| drop(app.composers.remove(&field)));
    }

    /// `if_taken` runs unless the answer is refused.
    fn decide(
        &mut self,
        id: ApprovalId,
        decision: Decision,
        if_taken: impl FnOnce(&mut Self) + Send + 'static,
    ) {
        self.gesture.note_action();
        let host = self.host.clone();
        self.run_at_once(
            async move { host.approvals().answer(&id, decision).await },
            |app, answered| {
                if app.or_complain(answered).is_some() {
                    if_taken(app);
                }
            },
        );
    }
}

fn decision_by(key: KeyCode, form: Option<AnswerForm>, chosen: usize) -> Option<Decision> {
    Some(match (key, form) {
        (KeyCode::Char('n'), _) => Decision::NO,
        (KeyCode::Char('y'), None | Some(AnswerForm::Confirm)) => Decision::yes(Remember::Once),
        (_, None) => Decision::yes(lasting_by(key)?),
        (KeyCode::Enter, Some(AnswerForm::Choose { mut choices })) => {
            Decision::saying(choices.swap_remove(chosen))
        }
        _ => return None,
    })
}

fn lasting_by(key: KeyCode) -> Option<Remember> {
    match key {
        KeyCode::Char('s') => Some(Remember::Session),
        KeyCode::Char('w') => Some(Remember::Workspace),
        _ => None,
    }
}
