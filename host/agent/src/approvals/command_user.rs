//! The user, as one running command or job reaches them.

use std::fmt;
use std::sync::Arc;

use async_trait::async_trait;
use sideroom_api::{Call, Header, Level};
use sideroom_protocol::Notice;
use sideroom_tools::{ApprovalNeed, User};

use super::{Approvals, Question};
use crate::notices::Notices;

pub struct CommandUser {
    pub approvals: Arc<Approvals>,
    pub notices: Arc<Notices>,
    pub call: Arc<Call>,
    pub session: Arc<Header>,
    /// The model's call, if the command is not the user's own or a plugin's.
    pub call_id: Option<String>,
    /// A job's questions come after its call has ended.
    pub is_job: bool,
}

impl CommandUser {
    fn question(&self, need: &ApprovalNeed) -> Question {
        let call_id = self.call_id.as_deref().filter(|_| !self.is_job);
        Question::about_call(call_id, "bash", "", Some(need), &[])
    }

    /// A job can outlast a change of its session's posture.
    fn session_now(&self) -> Header {
        self.approvals
            .store
            .header(&self.session.id)
            .unwrap_or_else(|_| Header::clone(&self.session))
    }
}

#[async_trait]
impl User for CommandUser {
    fn has_allowed(&self, need: &ApprovalNeed) -> bool {
        let covered =
            self.approvals.permissions.cover(&self.call, &self.session_now(), &self.question(need));
        covered.unwrap_or(false)
    }

    async fn ask(&self, need: &ApprovalNeed) -> Result<(), String> {
        let session = self.session_now();
        let answer = self.approvals.ask(&self.call, &session, self.question(need)).await;
        if answer.is_err() && self.approvals.why_nobody_answers(&session).is_some() {
            self.tell(&need.refusal);
        }
        answer.map(drop)
    }

    fn tell(&self, note: &str) {
        // The user reads the output of their own command anyway.
        if self.call_id.is_some() {
            let watched_from = self.approvals.live.watched_from(&self.session.id);
            self.notices.show(Notice::new(Level::Warning, note).in_session(&watched_from));
        }
    }
}

impl fmt::Debug for CommandUser {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the user of {}", self.session.id)
    }
}
