//! An approval or a plugin's question, where the user answers with a typed line.

use sideroom_protocol::text::spelled_out;
use sideroom_protocol::{AnswerForm, ApprovalRequest, Decision, Remember, Rule};

use crate::progress;

pub fn show(request: &ApprovalRequest) {
    let ApprovalRequest { title, reasons, shown, form, rule, .. } = request;
    let how = match form {
        None => {
            approval_choices(rule.as_ref()) + "\nTo tell the model why not, type n and your reason."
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

fn approval_choices(rule: Option<&Rule>) -> String {
    let lasting = "in this session, [w] in this workspace, or [N]o";
    match rule {
        Some(Rule::Host { .. } | Rule::Port { .. }) => {
            format!("Allow it? [y]es for this command, [s] for all commands {lasting}")
        }
        Some(Rule::Command { prefix, access }) => format!(
            "Allow it? [y]es, [s] this exact command also later {lasting}\n\
             To allow any `{prefix} …` {access}: [ps] in this session, [pw] in this workspace"
        ),
        _ => format!("Allow it? [y]es, [s] also later {lasting}"),
    }
}

/// Reads a typed line as an answer. One that is no answer is a no.
pub fn decision_on(request: &ApprovalRequest, line: &str) -> Decision {
    decision(request, line.trim()).unwrap_or(Decision::NO)
}

fn decision(request: &ApprovalRequest, typed: &str) -> Option<Decision> {
    let has_prefix = matches!(request.rule, Some(Rule::Command { .. }));
    Some(match (&request.form, typed.to_lowercase().as_str()) {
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
        (None, "ps") if has_prefix => Decision::yes_to_rule(Remember::Session),
        (None, "pw") if has_prefix => Decision::yes_to_rule(Remember::Workspace),
        (None, _) => Decision::refusing(reason_after_no(typed)?.into()),
        _ => return None,
    })
}

/// Reads `n REASON` or `no, REASON`. Any other text may have been meant for another program.
fn reason_after_no(typed: &str) -> Option<&str> {
    let (word, reason) = typed.split_once([' ', ',', ':', '，', '：'])?;
    ["n", "no"].contains(&word.to_lowercase().as_str()).then(|| reason.trim())
}
