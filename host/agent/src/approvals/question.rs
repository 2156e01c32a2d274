//! What the user is asked, and what a remembered answer covers.

use sideroom_api::{AnswerForm, Attributed, PluginId, Rule, Shown, Timestamp};
use sideroom_tools::{ApprovalNeed, Subject};

/// How much of a call is stored with a remembered answer, to list it by.
const DETAIL_BYTES: usize = 200;

pub struct Question {
    pub call_id: Option<String>,
    pub tool: String,
    pub title: String,
    pub reasons: Vec<String>,
    pub shown: Shown,
    pub form: Option<AnswerForm>,
    pub expires_at: Option<Timestamp>,
    /// A digest of all that a remembered answer covers. Without one, none is remembered.
    pub key: Option<String>,
    /// What a rule can allow in the user's place.
    pub subject: Subject,
    /// The start of what the model is told if the answer is no.
    pub refusal: String,
    /// A remembered yes holds in forks too, even in those that can never ask.
    pub passes_to_forks: bool,
    /// Even a plain yes is remembered for the session.
    pub lasts: bool,
}

impl Question {
    /// `need` is the tool's own reason to ask, and `asks` are the guards'.
    pub fn about_call(
        call_id: Option<&str>,
        tool: &str,
        arguments: &str,
        need: Option<&ApprovalNeed>,
        asks: &[Attributed],
    ) -> Self {
        let guards =
            asks.iter().map(|ask| format!("The plugin {} asks: {}", ask.plugin.name(), ask.text));
        let reasons: Vec<_> =
            need.map(|need| need.reason.clone()).into_iter().chain(guards).collect();
        let askers: Vec<_> = asks.iter().map(|ask| ask.plugin.as_str()).collect();
        Self {
            call_id: call_id.map(String::from),
            tool: tool.into(),
            title: need.map_or_else(|| format!("Call {tool}"), |need| need.title.clone()),
            shown: need
                .map_or_else(|| Shown::Arguments(arguments.into()), |need| need.shown.clone()),
            form: None,
            expires_at: None,
            key: Some(digest((tool, need.map_or(arguments, |need| &need.remember_key), askers))),
            // A guard's question is its own, whatever a rule allows.
            subject: need
                .filter(|_| asks.is_empty())
                .map(|it| it.subject.clone())
                .unwrap_or_default(),
            refusal: need.map_or_else(
                || format!("Not run. {}", reasons.join(" ")),
                |need| need.refusal.clone(),
            ),
            reasons,
            passes_to_forks: false,
            lasts: false,
        }
    }

    pub fn about_host(plugin: &PluginId, host: &str, request: &str) -> Self {
        Self {
            call_id: None,
            tool: plugin.name().into(),
            title: format!("Connect to {host}"),
            reasons: vec![format!(
                "The plugin {} wants to make this request. A remembered answer covers all of its requests to {host}.",
                plugin.name()
            )],
            shown: Shown::Command(request.into()),
            form: None,
            expires_at: None,
            key: Some(digest(("host", plugin.as_str(), host))),
            subject: Subject::Call,
            refusal: format!("The host {host} has not been approved."),
            passes_to_forks: true,
            lasts: false,
        }
    }

    pub fn about_grant(plugin: &PluginId, name: &str, meaning: &str) -> Self {
        let asker = plugin.name();
        Self {
            title: format!("Grant {name}"),
            reasons: vec![format!(
                "The plugin {asker} wants to {meaning}. A yes holds at least for this session."
            )],
            key: Some(digest(("grant", plugin.as_str(), name))),
            refusal: format!("The plugin {asker} has not been granted {name}."),
            lasts: true,
            ..Self::about_host(plugin, "", name)
        }
    }

    pub fn of_plugin(plugin: &PluginId, question: String, form: AnswerForm) -> Self {
        let title = format!("The plugin {} asks", plugin.name());
        Self { tool: plugin.name().into(), ..Self::with_form(title, question, form) }
    }

    /// `reason` says which of its limits a turn has reached.
    pub fn about_going_on(reason: &str, is_subagent: bool) -> Self {
        let title = if is_subagent { "Let the subagent go on?" } else { "Let the turn go on?" };
        Self::with_form(title.into(), format!("Paused, as {reason}."), AnswerForm::Confirm)
    }

    /// How a remembered answer to this very question is listed.
    pub fn as_rule(&self) -> Rule {
        let detail = match &self.shown {
            _ if self.passes_to_forks => format!("for the plugin {}", self.tool),
            Shown::Diff(_) => "one diff".into(),
            shown => shown.text().into(),
        };
        let cut = detail.floor_char_boundary(DETAIL_BYTES);
        let detail = if cut < detail.len() { format!("{}…", &detail[..cut]) } else { detail };
        Rule::Call { title: self.title.clone(), detail }
    }

    fn with_form(title: String, question: String, form: AnswerForm) -> Self {
        Self {
            call_id: None,
            tool: String::new(),
            title,
            reasons: Vec::new(),
            shown: Shown::Question(question),
            form: Some(form),
            expires_at: None,
            key: None,
            subject: Subject::Call,
            refusal: String::new(),
            passes_to_forks: false,
            lasts: false,
        }
    }
}

fn digest(parts: impl serde::Serialize) -> String {
    blake3::hash(serde_json::json!(parts).to_string().as_bytes()).to_string()
}
