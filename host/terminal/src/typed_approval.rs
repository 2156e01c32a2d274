//! An approval or a plugin's question, where the user answers with a typed line.

use sideroom_protocol::text::spelled_out;
use sideroom_protocol::{AnswerForm, ApprovalRequest, Decision, Remember};

use crate::progress;

pub fn show(request: &ApprovalRequest) {
    let ApprovalRequest { title, reasons, shown, form, .. } = request;
    let how = match form {
        None => {
            "Allow it? [y]es, [s] also later in this session, [w] in this workspace, or [N]o".into()
        }
        Some(AnswerForm::Confirm) => "[y]es or [N]o".into(),
        Some(AnswerForm::Input) => "Type your answer, or nothing to give none.".into(),
        Some(AnswerForm::Choose { choices }) => {
            let list: String =
                (1..).zip(choices).map(|(number, it)| format!("{number}. {it}\n")).collect();
            list + "Type a number, or nothing to choose none."
        }
    };
    let reasons: String = reasons.iter().map(|reason| format!("{reason}\n")).collect();
    let subject = shown.text().trim_end_matches('\n');
    progress(&spelled_out(&format!("\n{title}\n{reasons}\n{subject}\n\n{how}")));
}

/// Reads a typed line as an answer. One that is no answer is a no.
pub fn decision_on(request: &ApprovalRequest, line: &str) -> Decision {
    decision(request.form.as_ref(), line.trim()).unwrap_or(Decision::NO)
}

fn decision(form: Option<&AnswerForm>, typed: &str) -> Option<Decision> {
    Some(match (form, typed.to_lowercase().as_str()) {
        (_, "") => return None,
        (Some(AnswerForm::Input), _) => Decision::saying(typed.into()),
        (Some(AnswerForm::Choose { choices }), _) => {
            let numbered =
                typed.parse::<usize>().ok().and_then(|it| choices.get(it.checked_sub(1)?));
            Decision::saying(numbered.map_or(typed, String::as_str).into())
        }
        (_, "y" | "yes") => Decision::yes(Remember::Once),
        (None, "s") => Decision::yes(Remember::Session),
        (None, "w") => Decision::yes(Remember::Workspace),
        _ => return None,
    })
}
