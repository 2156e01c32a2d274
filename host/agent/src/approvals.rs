//! Asking the user. An approval covers what it showed, is answered only by its id, and changes no posture.

use std::sync::Arc;

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use sideroom_api::{
    Approval, Attributed, Call, Condition, Error, Header, PluginId, Result, Scope, Shelf,
};
use sideroom_tools::ApprovalNeed;
use tokio::sync::oneshot;
use utoipa::ToSchema;

use crate::log::new_id;
use crate::{LocalAgent, Update};

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct ApprovalRequest {
    pub id: String,
    pub session: String,
    /// The model's call that waits for it. None if a plugin made the call.
    pub call_id: Option<String>,
    pub tool: String,
    pub title: String,
    /// The tool's own, and each guard's.
    pub reasons: Vec<String>,
    pub shown: Shown,
}

#[derive(Debug, Clone, Serialize, ToSchema)]
#[serde(tag = "type", content = "text", rename_all = "kebab-case")]
pub enum Shown {
    Command(String),
    /// In the unified format.
    Diff(String),
    /// As JSON.
    Arguments(String),
}

#[derive(Debug, Clone, Copy, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Decision {
    pub allow: bool,
    /// For how long the very same call is allowed without asking. A refusal is never remembered.
    #[serde(default)]
    pub remember: Remember,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize, ToSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Remember {
    #[default]
    Once,
    Session,
    Workspace,
}

pub(crate) struct Question<'a> {
    pub call_id: Option<&'a str>,
    pub tool: &'a str,
    pub arguments: &'a str,
    pub need: Option<&'a ApprovalNeed>,
    pub asks: &'a [Attributed],
}

pub(crate) struct Approvals {
    can_ask: bool,
    /// Locked while a change to it is announced.
    pending: Mutex<Vec<Pending>>,
}

struct Pending {
    request: ApprovalRequest,
    call: Arc<Call>,
    key: String,
    answer: oneshot::Sender<bool>,
}

/// Takes a request back when its call is stopped.
struct Withdrawal<'a>(&'a LocalAgent, String);

impl Drop for Withdrawal<'_> {
    fn drop(&mut self) {
        self.0.settle_approval(&mut self.0.approvals.pending.lock(), &self.1);
    }
}

impl Approvals {
    pub fn new(can_ask: bool) -> Self {
        Self { can_ask, pending: Mutex::default() }
    }

    /// No request comes or goes between the two.
    pub fn pending_then<T>(
        &self,
        session: &str,
        then: impl FnOnce() -> T,
    ) -> (Vec<ApprovalRequest>, T) {
        let pending = self.pending.lock();
        let requests = pending.iter().map(|it| &it.request).filter(|it| it.session == session);
        (requests.cloned().collect(), then())
    }
}

impl Question<'_> {
    fn reasons(&self) -> Vec<String> {
        let asks = self
            .asks
            .iter()
            .map(|ask| format!("The plugin {} asks: {}", ask.plugin.name(), ask.text));
        self.need.map(|need| need.reason.clone()).into_iter().chain(asks).collect()
    }

    /// A digest, so that no command is stored with it.
    fn key(&self) -> String {
        let askers: Vec<_> = self.asks.iter().map(|ask| ask.plugin.as_str()).collect();
        let what = self.need.map_or(self.arguments, |need| &need.remember_key);
        blake3::hash(format!("{:?}", (self.tool, what, askers)).as_bytes()).to_string()
    }

    fn request(&self, session: &Header) -> ApprovalRequest {
        let shown = match self.need.map(|need| need.shown.clone()) {
            Some(sideroom_tools::Shown::Command(line)) => Shown::Command(line),
            Some(sideroom_tools::Shown::Diff(diff)) => Shown::Diff(diff),
            None => Shown::Arguments(self.arguments.into()),
        };
        ApprovalRequest {
            id: new_id(),
            session: session.id.clone(),
            call_id: self.call_id.map(String::from),
            tool: self.tool.into(),
            title: self
                .need
                .map_or_else(|| format!("Call {}", self.tool), |need| need.title.clone()),
            reasons: self.reasons(),
            shown,
        }
    }

    fn refusal(&self, why: &str) -> String {
        let what = self.need.map_or_else(
            || format!("Not run. {}", self.reasons().join(" ")),
            |need| need.refusal.clone(),
        );
        format!("{what}\n{why}")
    }
}

impl LocalAgent {
    /// Oldest first, of all sessions.
    pub fn pending_approvals(&self) -> Vec<ApprovalRequest> {
        self.approvals.pending.lock().iter().map(|it| it.request.clone()).collect()
    }

    /// Returns once what is to be remembered is stored.
    pub fn answer_approval(&self, id: &str, Decision { allow, remember }: Decision) -> Result<()> {
        let mut pending = self.approvals.pending.lock();
        let gone = || {
            Error::NotFound(format!(
                "no approval {id} is waiting; it was answered, or its turn was stopped"
            ))
        };
        let Pending { call, key, .. } =
            pending.iter().find(|it| it.request.id == id).ok_or_else(gone)?;
        if let Some(scope) =
            call.session.as_ref().and_then(|it| scope_of(remember, it)).filter(|_| allow)
        {
            self.log.storage_set(
                &Shelf { plugin: &keeper(), scope, call },
                key,
                Some(&[]),
                Condition::Always,
            )?;
        }
        // The call may have been stopped just now.
        self.settle_approval(&mut pending, id).map(|settled| settled.answer.send(allow));
        Ok(())
    }

    /// The error is what the model is told.
    pub(crate) async fn seek_approval(
        &self,
        call: &Arc<Call>,
        session: &Header,
        question: &Question<'_>,
    ) -> Result<(), String> {
        if session.settings.posture.approval == Approval::Never {
            return Err(question.refusal("This conversation can never ask for approval."));
        }
        let key = question.key();
        for scope in [Remember::Session, Remember::Workspace]
            .into_iter()
            .filter_map(|it| scope_of(it, session))
        {
            let stored = self.log.storage_get(&Shelf { plugin: &keeper(), scope, call }, &key);
            if stored.map_err(|error| error.to_string())?.is_some() {
                return Ok(());
            }
        }
        if !self.approvals.can_ask {
            return Err(question.refusal("Nobody is there to approve it."));
        }
        let (request, (answer, answered)) = (question.request(session), oneshot::channel());
        let _withdrawal = Withdrawal(self, request.id.clone());
        {
            let mut pending = self.approvals.pending.lock();
            pending.push(Pending { request: request.clone(), call: call.clone(), key, answer });
            self.observer.update(Update::ApprovalRequested(request));
        }
        match answered.await {
            Ok(true) => Ok(()),
            _ => Err(question.refusal("The user said no.")),
        }
    }

    fn settle_approval(&self, pending: &mut Vec<Pending>, id: &str) -> Option<Pending> {
        let settled = pending.remove(pending.iter().position(|it| it.request.id == id)?);
        let session = settled.request.session.clone();
        self.observer.update(Update::ApprovalSettled { session, id: id.into() });
        Some(settled)
    }
}

/// Remembered approvals are kept like a plugin's keys, under a name that no plugin can have.
fn keeper() -> PluginId {
    PluginId::new("Approvals", "host")
}

fn scope_of(remember: Remember, session: &Header) -> Option<Scope> {
    match remember {
        Remember::Once => None,
        Remember::Session => Some(Scope::Session(session.id.clone())),
        Remember::Workspace => Some(Scope::Workspace(session.workspace.clone())),
    }
}
