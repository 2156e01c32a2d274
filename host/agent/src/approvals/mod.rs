//! Asks the user. An approval covers what it showed, is answered only by its id, and changes no posture.

mod question;

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use async_trait::async_trait;
use parking_lot::Mutex;
use sideroom_api::{
    AnswerForm, Approval, ApprovalId, Call, Condition, Error, Header, Limits, PluginId, Result,
    SessionId, StorageArea, StorageScope, capability,
};
use sideroom_protocol::{ApprovalRequest, Decision, Observer, Remember, Update};
use sideroom_store::Store;
use tokio::sync::{OwnedMutexGuard, oneshot};

pub use self::question::Question;
use crate::journal::is_in_model_call;
use crate::notices::the_host;
use crate::session::LiveSessions;
use crate::size_limits::check_size;

type Line = tokio::sync::Mutex<()>;

pub struct Approvals {
    store: Arc<Store>,
    live: Arc<LiveSessions>,
    observer: Arc<dyn Observer>,
    limits: Limits,
    can_ask: bool,
    /// Locked while a change to it is announced.
    pending: Mutex<Vec<Pending>>,
    /// For each session that the user watches, the line in which its turn's questions wait.
    lines: Mutex<HashMap<SessionId, Weak<Line>>>,
}

struct Pending {
    request: ApprovalRequest,
    call: Arc<Call>,
    key: Option<String>,
    answer: oneshot::Sender<Decision>,
}

/// Takes a request back when its call is stopped.
struct Withdrawal<'a>(&'a Approvals, ApprovalId);

impl Drop for Withdrawal<'_> {
    fn drop(&mut self) {
        self.0.settle(&mut self.0.pending.lock(), &self.1);
    }
}

impl Approvals {
    /// Without `can_ask`, nobody is there to answer, and each answer is no.
    pub(crate) fn new(
        store: Arc<Store>,
        live: Arc<LiveSessions>,
        observer: Arc<dyn Observer>,
        limits: Limits,
        can_ask: bool,
    ) -> Self {
        let (pending, lines) = Default::default();
        Self { store, live, observer, limits, can_ask, pending, lines }
    }

    /// What waits for the user in all sessions, oldest first.
    pub fn pending(&self) -> Vec<ApprovalRequest> {
        self.pending.lock().iter().map(|it| it.request.clone()).collect()
    }

    /// Returns once what is to be remembered is stored.
    pub async fn answer(&self, id: &ApprovalId, decision: Decision) -> Result<()> {
        decision.text.iter().try_for_each(|text| check_size(text, &self.limits))?;
        if let Some((area, key)) = self.place_to_remember(id, &decision)? {
            self.store.set_value(area, key, Some(Vec::new()), Condition::Always).await?;
        }
        // The call may have been stopped just now.
        self.settle(&mut self.pending.lock(), id).map(|settled| settled.answer.send(decision));
        Ok(())
    }

    /// Asks the user, unless an answer is remembered. Returns the text that a form has asked for. The
    /// error is what the model is told.
    pub(crate) async fn ask(
        &self,
        call: &Arc<Call>,
        session: &Header,
        question: Question,
    ) -> Result<String, String> {
        let refusal = |why: &str| format!("{}\n{why}", question.refusal);
        let watched_from = self.live.watched_from(&session.id);
        let is_remembered = || {
            self.is_remembered(call, session, &watched_from, &question).map_err(|it| it.to_string())
        };
        if is_remembered()? {
            return Ok(String::new());
        }
        if let Some(why) = self.why_nobody_answers(session) {
            return Err(refusal(why));
        }
        let _alone =
            if is_in_model_call() { Some(self.wait_in_line(&session.id).await) } else { None };
        // The answer to the question before may cover this one.
        if is_remembered()? {
            return Ok(String::new());
        }
        let said_no = refusal("The user said no.");
        let Question { call_id, tool, title, reasons, shown, form, key, .. } = question;
        let request = ApprovalRequest {
            id: ApprovalId::random(),
            root: self.store.origin_of(&watched_from).map_err(|error| error.to_string())?.0.id,
            call_id: call_id.filter(|_| watched_from == session.id),
            session: watched_from,
            tool,
            title,
            reasons,
            shown,
            form,
        };
        let (answer, answered) = oneshot::channel();
        let _withdrawal = Withdrawal(self, request.id.clone());
        {
            let mut pending = self.pending.lock();
            pending.push(Pending { request: request.clone(), call: call.clone(), key, answer });
            self.observer.update(Update::ApprovalRequested(request));
        }
        match answered.await {
            Ok(Decision { allow: true, text, .. }) => Ok(text.unwrap_or_default()),
            _ => Err(said_no),
        }
    }

    /// Waits until no other call of the watched turn, or of its subagents, is asking.
    pub(crate) async fn wait_in_line(&self, session: &SessionId) -> OwnedMutexGuard<()> {
        let watched_from = self.live.watched_from(session);
        let line = {
            let mut lines = self.lines.lock();
            lines.retain(|_, line| line.strong_count() > 0);
            let line = lines.get(&watched_from).and_then(Weak::upgrade).unwrap_or_default();
            lines.insert(watched_from, Arc::downgrade(&line));
            line
        };
        line.lock_owned().await
    }

    /// Gives none if the user can be asked in this session.
    pub(crate) fn why_nobody_answers(&self, session: &Header) -> Option<&'static str> {
        if session.settings.posture.approval == Approval::Never {
            return Some("This conversation can never ask for approval.");
        }
        (!self.can_ask).then_some("Nobody is there to approve it.")
    }

    /// A session's pending requests, and what `then` gives. No request comes or goes between the two.
    pub(crate) fn pending_then<T>(
        &self,
        session: &SessionId,
        then: impl FnOnce() -> T,
    ) -> (Vec<ApprovalRequest>, T) {
        let pending = self.pending.lock();
        let requests = pending.iter().map(|it| &it.request).filter(|it| it.session == *session);
        (requests.cloned().collect(), then())
    }

    /// For a deleted session. A command that waits for the user has no turn whose end would do this.
    pub(crate) fn withdraw_all(&self, session: &SessionId) {
        let mut pending = self.pending.lock();
        while let Some(own) = pending.iter().find(|it| it.request.session == *session) {
            let id = own.request.id.clone();
            self.settle(&mut pending, &id);
        }
    }

    /// Checks that the decision answers a waiting request, and says where it is to be stored, if it is.
    fn place_to_remember(
        &self,
        id: &ApprovalId,
        decision: &Decision,
    ) -> Result<Option<(StorageArea, String)>> {
        let gone = || {
            Error::NotFound(format!(
                "no approval {id} is waiting; it was answered, or its turn was stopped"
            ))
        };
        let pending = self.pending.lock();
        let Pending { call, key, request, .. } =
            pending.iter().find(|it| it.request.id == *id).ok_or_else(gone)?;
        decision.check_fits(request.form.as_ref())?;
        let scope = match (decision.remember, &call.session) {
            _ if !decision.allow => return Ok(None),
            (Remember::Session, _) => StorageScope::Session(request.session.clone()),
            (Remember::Workspace, Some(session)) => {
                StorageScope::Workspace(session.workspace.clone())
            }
            _ => return Ok(None),
        };
        Ok(key.clone().map(|key| (StorageArea::new(the_host(), scope, call), key)))
    }

    fn is_remembered(
        &self,
        call: &Call,
        session: &Header,
        watched_from: &SessionId,
        question: &Question,
    ) -> Result<bool> {
        let Some(key) = &question.key else { return Ok(false) };
        let mut scopes = vec![
            StorageScope::Workspace(session.workspace.clone()),
            StorageScope::Session(watched_from.clone()),
        ];
        if question.passes_to_forks {
            scopes.extend(self.store.lineage(&session.id)?.into_iter().map(StorageScope::Session));
        } else if session.settings.posture.approval == Approval::Never {
            return Ok(false);
        }
        for scope in scopes {
            if self.store.value(&StorageArea::new(the_host(), scope, call), key)?.is_some() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn settle(&self, pending: &mut Vec<Pending>, id: &ApprovalId) -> Option<Pending> {
        let settled = pending.remove(pending.iter().position(|it| it.request.id == *id)?);
        let session = settled.request.session.clone();
        self.observer.update(Update::ApprovalSettled { session, id: id.clone() });
        Some(settled)
    }
}

#[async_trait]
impl capability::Questions for Approvals {
    async fn ask_user(
        &self,
        call: &Arc<Call>,
        plugin: &PluginId,
        question: String,
        form: AnswerForm,
    ) -> Option<String> {
        self.ask(call, call.session.as_ref()?, Question::of_plugin(plugin, question, form))
            .await
            .ok()
    }

    async fn approve_host(
        &self,
        call: &Arc<Call>,
        plugin: &PluginId,
        host: &str,
        request: &str,
    ) -> Result<()> {
        let sessionless = || {
            Error::Denied(format!("{host} needs approval, and this call has no session to ask in"))
        };
        let session = call.session.as_ref().ok_or_else(sessionless)?;
        let question = Question::about_host(plugin, host, request);
        self.ask(call, session, question).await.map(drop).map_err(Error::Denied)
    }
}
