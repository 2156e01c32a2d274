//! Asking the user. An approval covers what it showed, is answered only by its id, and changes no posture.

use std::sync::Arc;

use parking_lot::Mutex;
use sideroom_api::{Approval, Call, Condition, Error, Header, Result, Scope, Shelf};
use tokio::sync::oneshot;

use crate::log::new_id;
use crate::notices::the_host;
use crate::question::Question;
use crate::{ApprovalRequest, Decision, LocalAgent, Remember, Update};

pub(crate) struct Approvals {
    can_ask: bool,
    /// Locked while a change to it is announced.
    pending: Mutex<Vec<Pending>>,
}

struct Pending {
    request: ApprovalRequest,
    call: Arc<Call>,
    key: Option<String>,
    answer: oneshot::Sender<Decision>,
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

    /// None if the user can be asked in this session.
    pub fn why_nobody_answers(&self, session: &Header) -> Option<&'static str> {
        if session.settings.posture.approval == Approval::Never {
            return Some("This conversation can never ask for approval.");
        }
        (!self.can_ask).then_some("Nobody is there to approve it.")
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

impl LocalAgent {
    /// Oldest first, of all sessions.
    pub fn pending_approvals(&self) -> Vec<ApprovalRequest> {
        self.approvals.pending.lock().iter().map(|it| it.request.clone()).collect()
    }

    /// Returns once what is to be remembered is stored.
    pub fn answer_approval(&self, id: &str, decision: Decision) -> Result<()> {
        self.check_size(None, decision.text.as_ref().map_or(0, String::len))?;
        let mut pending = self.approvals.pending.lock();
        let gone = || {
            Error::NotFound(format!(
                "no approval {id} is waiting; it was answered, or its turn was stopped"
            ))
        };
        let Pending { call, key, request, .. } =
            pending.iter().find(|it| it.request.id == id).ok_or_else(gone)?;
        decision.check_fits(request.form.as_ref())?;
        let scope = match (decision.remember, &call.session) {
            (Remember::Session, _) => Some(Scope::Session(request.session.clone())),
            (Remember::Workspace, Some(session)) => {
                Some(Scope::Workspace(session.workspace.clone()))
            }
            _ => None,
        };
        if let (true, Some(scope), Some(key)) = (decision.allow, scope, key) {
            self.log.storage_set(
                &Shelf { plugin: &the_host(), scope, call },
                key,
                Some(&[]),
                Condition::Always,
            )?;
        }
        // The call may have been stopped just now.
        self.settle_approval(&mut pending, id).map(|settled| settled.answer.send(decision));
        Ok(())
    }

    /// For a client that asks only once: an answer that cannot be taken counts as a no, so that its
    /// call does not wait for good. One whose call has been stopped meanwhile is no error.
    pub fn answer_or_refuse(&self, id: &str, decision: Decision) -> Result<()> {
        match self.answer_approval(id, decision) {
            Err(error) if self.answer_approval(id, Decision::NO).is_ok() => Err(error),
            _ => Ok(()),
        }
    }

    /// A command that waits for the user has no turn whose end would take its request back.
    pub(crate) fn withdraw_approvals(&self, session: &str) {
        let mut pending = self.approvals.pending.lock();
        while let Some(own) = pending.iter().find(|it| it.request.session == session) {
            let id = own.request.id.clone();
            self.settle_approval(&mut pending, &id);
        }
    }

    /// Returns the text that a form has asked for. The error is what the model is told.
    pub(crate) async fn seek_approval(
        &self,
        call: &Arc<Call>,
        session: &Header,
        question: Question,
    ) -> Result<String, String> {
        let refusal = |why: &str| format!("{}\n{why}", question.refusal);
        let watched_from = self.watched_from(&session.id);
        if self
            .is_remembered(call, session, &watched_from, &question)
            .map_err(|error| error.to_string())?
        {
            return Ok(String::new());
        }
        if let Some(why) = self.approvals.why_nobody_answers(session) {
            return Err(refusal(why));
        }
        let said_no = refusal("The user said no.");
        let Question { call_id, tool, title, reasons, shown, form, key, .. } = question;
        let root = self.origin_of(&watched_from).map_err(|error| error.to_string())?.0.id;
        let call_id = call_id.filter(|_| watched_from == session.id);
        let request = ApprovalRequest {
            id: new_id(),
            session: watched_from,
            root,
            call_id,
            tool,
            title,
            reasons,
            shown,
            form,
        };
        let (answer, answered) = oneshot::channel();
        let _withdrawal = Withdrawal(self, request.id.clone());
        {
            let mut pending = self.approvals.pending.lock();
            pending.push(Pending { request: request.clone(), call: call.clone(), key, answer });
            self.observer.update(Update::ApprovalRequested(request));
        }
        match answered.await {
            Ok(Decision { allow: true, text, .. }) => Ok(text.unwrap_or_default()),
            _ => Err(said_no),
        }
    }

    fn is_remembered(
        &self,
        call: &Call,
        session: &Header,
        watched_from: &str,
        question: &Question,
    ) -> Result<bool> {
        let Some(key) = &question.key else { return Ok(false) };
        let mut scopes =
            vec![Scope::Workspace(session.workspace.clone()), Scope::Session(watched_from.into())];
        if question.passes_to_forks {
            scopes.extend(
                self.log.segments(&session.id)?.into_iter().map(|it| Scope::Session(it.session)),
            );
        } else if session.settings.posture.approval == Approval::Never {
            return Ok(false);
        }
        for scope in scopes {
            if self.log.storage_get(&Shelf { plugin: &the_host(), scope, call }, key)?.is_some() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn settle_approval(&self, pending: &mut Vec<Pending>, id: &str) -> Option<Pending> {
        let settled = pending.remove(pending.iter().position(|it| it.request.id == id)?);
        let session = settled.request.session.clone();
        self.observer.update(Update::ApprovalSettled { session, id: id.into() });
        Some(settled)
    }
}
