use std::time::Duration;

use serde_json::value::RawValue;
use sideroom_api::{
    self as api, AnswerForm, Author, Error, Frame, SessionId, Signal, limit_advice, now,
};
use sideroom_view::{Open, Show, Stale};

use super::{Answer, State};
use crate::bindings::host::ui::Host;
use crate::claims::Claim;
use crate::deadline::Budget;
use crate::plugin::Role;

const MOST_CHOICES: usize = 100;

impl State {
    /// Sends the frames that an event's call has held back. `about` is its session, unless the
    /// event is that session's closing.
    pub fn release_frames(&mut self, about: Option<&SessionId>) {
        let held = std::mem::take(&mut self.held_frames);
        if let Some(ui) = self.call.as_ref().and_then(|call| call.agent.ui.as_ref()) {
            held.into_iter().for_each(|signal| ui.send(about, signal));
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

    /// Allows half of a backlog, so that one frame cannot cost a client its connection.
    pub(super) fn check_frame_size(&self, bytes: usize) -> api::Result<()> {
        let limit = self.profile.limits.client_backlog_bytes;
        if bytes <= limit / 2 {
            return Ok(());
        }
        let advice = limit_advice("client_backlog_bytes", limit);
        Err(Error::TooLarge(format!("a frame can fill half a backlog, where {advice}")))
    }

    pub(super) fn announce(&mut self, signal: Signal) -> api::Result<()> {
        self.count_announcement()?;
        let call = self.call()?;
        if self.holds_frames {
            self.held_frames.push(signal);
        } else if let Some(ui) = &call.agent.ui {
            ui.send(call.session.as_ref().map(|session| &session.id), signal);
        }
        Ok(())
    }

    /// With `within_ms`, it fails once that time has passed with no answer.
    pub(super) async fn ask_user(
        &mut self,
        question: String,
        form: AnswerForm,
        within_ms: Option<u32>,
    ) -> Answer<Option<String>> {
        if matches!(&form, AnswerForm::Choose { choices } if !(1..=MOST_CHOICES).contains(&choices.len()))
        {
            return Err(Error::Invalid(format!("give 1 to {MOST_CHOICES} choices")).into());
        }
        let asks_in_turns =
            self.role == Role::ShapesTurn && self.profile.manifest.asks_at_first_use;
        if self.budget == Budget::Hook && !asks_in_turns {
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
        let Some(questions) = &call.agent.questions else { return Ok(None) };
        let within_ms = within_ms.map(u64::from);
        let expires_at = within_ms.map(|it| now() + it);
        let asking = questions.ask_user(&call, &self.profile.id, question, form, expires_at);
        let Some(within_ms) = within_ms else { return Ok(self.pauses.during(asking).await) };
        let asking = tokio::time::timeout(Duration::from_millis(within_ms), asking);
        let expired = |_| Error::TimedOut(format!("the user gave no answer within {within_ms} ms"));
        Ok(self.pauses.during(asking).await.map_err(expired)?)
    }
}

impl Host for State {
    async fn confirm(&mut self, question: String) -> Answer<bool> {
        Ok(self.ask_user(question, AnswerForm::Confirm, None).await?.is_some())
    }

    async fn choose(&mut self, question: String, choices: Vec<String>) -> Answer<Option<String>> {
        self.ask_user(question, AnswerForm::Choose { choices }, None).await
    }

    async fn input(&mut self, question: String) -> Answer<Option<String>> {
        self.ask_user(question, AnswerForm::Input, None).await
    }

    fn send_frame(&mut self, kind: String, data: String) -> Answer<()> {
        if !self.profile.manifest.frames.contains(&kind) {
            return Err(Error::Denied(format!("add {kind:?} to `frames` in plugin.toml")).into());
        }
        let claim = Claim::Frame(kind.clone());
        let plugin_set = self.runtime()?.plugin_set();
        if let Some(holder) = plugin_set.holder(&claim).filter(|it| it.id() != self.plugin()) {
            let name = holder.id().name();
            let why = format!("the plugin {name} has {claim}; use another type, or disable {name}");
            return Err(Error::Denied(why).into());
        }
        self.check_frame_size(data.len())?;
        let data = RawValue::from_string(data)
            .map_err(|error| Error::Invalid(format!("the frame's data is not JSON: {error}")))?;
        Ok(self.announce(Signal::Frame(Frame { kind, data }))?)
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
            .to_string();
        self.agent()?.sessions()?.header(&session.as_str().into())?;
        self.opened = Some(session.clone());
        Ok(self.announce(Signal::Open(Open { from, session }))?)
    }

    fn invalidate(&mut self) {
        let stale = Stale { plugin: self.plugin().name().into() };
        // A call that is past its share has had its views rendered again many times over.
        let _ = self.announce(Signal::Stale(stale));
    }

    fn show_panel(&mut self, panel: String, state: Option<String>) {
        let Some(session) = self.calling_session().map(|it| it.id.to_string()) else { return };
        let plugin = self.plugin().name().into();
        if panel.len() + state.as_ref().map_or(0, String::len) > self.profile.limits.view_bytes
            || self.announce(Signal::Show(Show { plugin, session, panel, state })).is_err()
        {
            self.log_line("warning: show-panel was too large or too frequent");
        }
    }
}
