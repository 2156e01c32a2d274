//! What waits for the user, and their answer, as clients see them.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{AnswerForm, ApprovalId, Error, Result, Rule, SessionId, Shown};

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct ApprovalRequest {
    pub id: ApprovalId,
    /// The session to ask in. For a subagent's call, it is the session that waits for the subagent.
    pub session: SessionId,
    /// The user's own session that `session` is, or was forked from.
    pub root: SessionId,
    /// The model's call that waits for it. None if a plugin made the call.
    pub call_id: Option<String>,
    pub tool: String,
    pub title: String,
    /// Why the user is asked: the tool's own reason, and each guard's.
    pub reasons: Vec<String>,
    pub shown: Shown,
    /// Set for a question, whose answer is never remembered. `tool` then names the plugin that asks,
    /// or is empty where the host asks whether a turn may go on.
    pub form: Option<AnswerForm>,
    /// When a question is taken back if it has no answer, in milliseconds since 1970.
    pub expires_at: Option<u64>,
    /// What a remembered yes can cover beyond this very call. A host or a port is always remembered as
    /// this rule, and a command only if the decision says `as_rule`.
    pub rule: Option<Rule>,
}

#[derive(Debug, Clone, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Decision {
    pub allow: bool,
    /// For how long the very same call is allowed without asking. A refusal is never remembered.
    #[serde(default)]
    pub remember: Remember,
    /// Remembers the request's `rule` in place of the very same call.
    #[serde(default)]
    pub as_rule: bool,
    /// The choice or the text, where a `form` asks for one. With a refusal, the reason that the model is given.
    pub text: Option<String>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize, ToSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Remember {
    #[default]
    Once,
    Session,
    Workspace,
}

impl Decision {
    pub const NO: Self =
        Self { allow: false, remember: Remember::Once, as_rule: false, text: None };

    pub fn yes(remember: Remember) -> Self {
        Self { allow: true, remember, ..Self::NO }
    }

    /// A yes that remembers the request's `rule`.
    pub fn yes_to_rule(remember: Remember) -> Self {
        Self { as_rule: true, ..Self::yes(remember) }
    }

    pub fn saying(text: String) -> Self {
        Self { text: Some(text), ..Self::yes(Remember::Once) }
    }

    /// A no, with a reason for the model.
    pub fn refusing(reason: String) -> Self {
        Self { text: Some(reason), ..Self::NO }
    }

    /// Fails if this is no answer to the form. A no fits every form.
    pub fn check_fits(&self, form: Option<&AnswerForm>) -> Result<()> {
        let wanted = match (form, &self.text) {
            _ if !self.allow => return Ok(()),
            (None | Some(AnswerForm::Confirm), Some(_)) => "a yes or a no, with no text".into(),
            (Some(AnswerForm::Input), None) => "a text".into(),
            (Some(AnswerForm::Choose { choices }), text)
                if !text.as_ref().is_some_and(|it| choices.contains(it)) =>
            {
                format!("a text that is one of {choices:?}")
            }
            _ => return Ok(()),
        };
        Err(Error::Invalid(format!("this question takes {wanted}")))
    }
}
