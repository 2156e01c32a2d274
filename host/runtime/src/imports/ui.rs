use serde_json::json;
use sideroom_api::{self as api, AnswerForm, Author, Error, limit_advice};
use sideroom_view::{Open, Show, Stale};

use super::{Answer, State, check_json};
use crate::bindings::host::ui::Host;
use crate::claims::Claim;
use crate::deadline::Budget;

const MOST_CHOICES: usize = 100;

impl State {
    /// Sends the frames that an event's call has held back. `about` is its session, unless the
    /// event is that session's closing.
    pub fn release_frames(&mut self, about: Option<&str>) {
        let Some(call) = &self.call else { return };
        for (kind, data) in self.held_frames.drain(..) {
            call.agent.send_frame(about, &kind, data);
        }
    }

    /// Keeps one call from flooding the clients.
    pub(super) fn count_announcement(&mut self) -> api::Result<()> {
        let limit = self.profile.limits.pending_notices;
        self.announcements += 1;
        if self.announcements <= limit {
            return Ok(());
        }
        let advice = limit_advice("pending_notices", limit);
        Err(api::Error::TooMany(format!(
            "one call sent too many notices, questions and frames: {advice}"
        )))
    }

    fn announce(&mut self, kind: String, data: String) -> api::Result<()> {
        self.count_announcement()?;
        let call = self.call()?;
        if self.holds_frames {
            self.held_frames.push((kind, data));
        } else {
            let about = call.session.as_ref().map(|session| session.id.as_str());
            call.agent.send_frame(about, &kind, data);
        }
        Ok(())
    }

    async fn ask_user(&mut self, question: String, form: AnswerForm) -> Answer<Option<String>> {
        if self.budget == Budget::Hook {
            let why = "a hook, a prompt section or a view cannot wait for the user; answer `ask` in a guard, or ask from a command, a tool, an action or an event";
            return Err(Error::Conflict(why.into()).into());
        }
        if self.calling_session().is_none() {
            return Err(Error::Invalid("this call has no session to ask in".into()).into());
        }
        let choices = if let AnswerForm::Choose { choices } = &form { &choices[..] } else { &[] };
        self.check_notice_size(choices.iter().chain([&question]).map(String::len).sum())?;
        self.count_announcement()?;
        let call = self.call()?.clone();
        Ok(self.pauses.during(call.agent.ask_user(&call, &self.profile.id, question, form)).await)
    }
}

impl Host for State {
    async fn confirm(&mut self, question: String) -> Answer<bool> {
        Ok(self.ask_user(question, AnswerForm::Confirm).await?.is_some())
    }

    async fn choose(&mut self, question: String, choices: Vec<String>) -> Answer<Option<String>> {
        if !(1..=MOST_CHOICES).contains(&choices.len()) {
            return Err(Error::Invalid(format!("give 1 to {MOST_CHOICES} choices")).into());
        }
        self.ask_user(question, AnswerForm::Choose { choices }).await
    }

    async fn input(&mut self, question: String) -> Answer<Option<String>> {
        self.ask_user(question, AnswerForm::Input).await
    }

    fn send_frame(&mut self, kind: String, data: String) -> Answer<()> {
        if !self.profile.manifest.frames.contains(&kind) {
            return Err(Error::Denied(format!("add {kind:?} to `frames` in plugin.toml")).into());
        }
        let claim = Claim::Frame(kind.clone());
        let registry = self.runtime()?.registry();
        if let Some(holder) = registry.holder(&claim).filter(|it| it.id() != self.plugin()) {
            let name = holder.id().name();
            let why = format!("the plugin {name} has {claim}; use another type, or disable {name}");
            return Err(Error::Denied(why).into());
        }
        // Half of a backlog, so that one frame cannot cost a client its connection.
        let limit = self.profile.limits.client_backlog_bytes;
        if data.len() > limit / 2 {
            let advice = limit_advice("client_backlog_bytes", limit);
            return Err(Error::TooLarge(format!(
                "a frame can fill half a backlog, where {advice}"
            ))
            .into());
        }
        check_json(&data, "the frame's data")?;
        Ok(self.announce(kind, data)?)
    }

    fn open_session(&mut self, session: String) -> Answer<()> {
        let from = self
            .calling_session()
            .filter(|_| self.call().is_ok_and(|it| it.caller == Author::User));
        let from = from
            .ok_or_else(|| {
                Error::Denied("only a user's call in a session can open another".into())
            })?
            .id
            .clone();
        self.agent()?.header(&session)?;
        Ok(self.announce(Open::FRAME.into(), json!(Open { from, session }).to_string())?)
    }

    fn invalidate(&mut self) {
        let data = json!(Stale { plugin: self.plugin().name().into() });
        // A call that is past its share has had its views rendered again many times over.
        let _ = self.announce(Stale::FRAME.into(), data.to_string());
    }

    fn show_panel(&mut self, panel: String, state: Option<String>) {
        let Some(session) = self.calling_session().map(|it| it.id.clone()) else { return };
        let plugin = self.plugin().name().into();
        let data = json!(Show { plugin, session, panel, state }).to_string();
        if data.len() > self.profile.limits.view_bytes
            || self.announce(Show::FRAME.into(), data).is_err()
        {
            self.log_line("warning: show-panel was too large or too frequent");
        }
    }
}
