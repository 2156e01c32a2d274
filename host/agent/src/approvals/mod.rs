//! Asks the user. An approval covers what it showed, is answered only by its id, and changes no posture.

mod command_user;
mod news;
mod permissions;
mod program_user;
mod question;

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Weak};

use async_trait::async_trait;
use parking_lot::Mutex;
use sideroom_api::{
    AnswerForm, Approval, ApprovalId, Call, Error, Header, Limits, PluginId, Plugins, Result, Rule,
    SessionId, Timestamp, capability,
};
use sideroom_protocol::{ApprovalRequest, Decision, Observer, Remember, Update};
use sideroom_store::Store;
use tokio::sync::{OwnedMutexGuard, oneshot};

pub use self::command_user::CommandUser;
use self::news::ToldRequest;
pub use self::permissions::Permissions;
pub use self::program_user::ProgramUser;
pub use self::question::Question;
use crate::journal::is_in_model_call;
use crate::session::LiveSessions;
use crate::size_limits::check_size;

type Line = tokio::sync::Mutex<()>;

pub struct Approvals {
    pub permissions: Permissions,
    store: Arc<Store>,
    live: Arc<LiveSessions>,
    observer: Arc<dyn Observer>,
    plugins: Arc<dyn Plugins>,
    limits: Limits,
    can_ask: AtomicBool,
    /// Locked while a change to it is announced.
    pending: Mutex<Vec<Pending>>,
    /// For each session that the user watches, the line in which its turn's questions wait.
    lines: Mutex<HashMap<SessionId, Weak<Line>>>,
}

struct Pending {
    request: ApprovalRequest,
    call: Arc<Call>,
    session: Header,
    /// The key under which this very call is remembered, and how that is listed.
    exactly: Option<(String, Rule)>,
    /// Even a plain yes is remembered for the session.
    lasts: bool,
    answer: oneshot::Sender<Decision>,
}

type Remembered = (Arc<Call>, Header, Remember, Rule, Option<String>);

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
        plugins: Arc<dyn Plugins>,
        limits: Limits,
        can_ask: bool,
        configured: Vec<Rule>,
    ) -> Self {
        let permissions = Permissions { store: store.clone(), live: live.clone(), configured };
        let (pending, lines) = Default::default();
        Self {
            permissions,
            store,
            live,
            observer,
            plugins,
            limits,
            can_ask: can_ask.into(),
            pending,
            lines,
        }
    }

    /// What waits for the user in all sessions, oldest first.
    pub fn pending(&self) -> Vec<ApprovalRequest> {
        self.pending.lock().iter().map(|it| it.request.clone()).collect()
    }

    /// Returns once what is to be remembered is stored.
    pub async fn answer(&self, id: &ApprovalId, decision: Decision) -> Result<()> {
        decision.text.iter().try_for_each(|text| check_size(text, &self.limits))?;
        if let Some((call, session, scope, rule, key)) = self.to_remember(id, &decision)? {
            self.permissions.remember(&call, &session, scope, &rule, key).await?;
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
        let is_remembered =
            || self.permissions.cover(call, session, &question).map_err(|it| it.to_string());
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
        let lasts = question.lasts;
        let exactly = question.key.clone().map(|key| (key, question.as_rule()));
        let Question { call_id, tool, title, reasons, shown, form, expires_at, subject, .. } =
            question;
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
            expires_at,
            rule: subject.rule(),
        };
        let shown_in = self.store.header(&request.session).map_err(|error| error.to_string())?;
        let mut told = ToldRequest::tell(&*self.plugins, call, shown_in, &request);
        let (answer, answered) = oneshot::channel();
        let _withdrawal = Withdrawal(self, request.id.clone());
        {
            let mut pending = self.pending.lock();
            pending.push(Pending {
                request: request.clone(),
                call: call.clone(),
                session: session.clone(),
                exactly,
                lasts,
                answer,
            });
            self.observer.update(Update::ApprovalRequested(request));
        }
        match answered.await.inspect(|decision| told.is_allowed = decision.allow) {
            Ok(Decision { allow: true, text, .. }) => Ok(text.unwrap_or_default()),
            Ok(Decision { text: Some(why), .. }) if !why.trim().is_empty() => {
                Err(format!("{said_no} Their reason: {}", why.trim()))
            }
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
        (!self.can_ask.load(Ordering::Relaxed)).then_some("Nobody is there to approve it.")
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

    /// Takes back each question, and refuses all later ones.
    pub(crate) fn close(&self) {
        self.can_ask.store(false, Ordering::Relaxed);
        self.withdraw_where(|_| true);
    }

    /// For a deleted session. A command that waits for the user has no turn whose end would do this.
    pub(crate) fn withdraw_all(&self, session: &SessionId) {
        self.withdraw_where(|it| it.request.session == *session);
    }

    fn withdraw_where(&self, is_meant: impl Fn(&Pending) -> bool) {
        let mut pending = self.pending.lock();
        while let Some(meant) = pending.iter().find(|it| is_meant(it)) {
            let id = meant.request.id.clone();
            self.settle(&mut pending, &id);
        }
    }

    /// Checks that the decision answers a waiting request, and gives what a yes to it covers.
    fn to_remember(&self, id: &ApprovalId, decision: &Decision) -> Result<Option<Remembered>> {
        let gone = || {
            Error::NotFound(format!(
                "no approval {id} is waiting; it was answered, or its turn was stopped"
            ))
        };
        let pending = self.pending.lock();
        let Pending { call, session, exactly, lasts, request, .. } =
            pending.iter().find(|it| it.request.id == *id).ok_or_else(gone)?;
        decision.check_fits(request.form.as_ref())?;
        let covered = match (&request.rule, decision.as_rule) {
            _ if !decision.allow => None,
            (None, true) => {
                return Err(Error::Invalid(
                    "this request offers no rule; leave out `as_rule`".into(),
                ));
            }
            (None | Some(Rule::Command { .. }), false) => {
                exactly.clone().map(|(key, rule)| (rule, Some(key)))
            }
            (Some(rule), _) => Some((rule.clone(), None)),
        };
        let scope = match decision.remember {
            Remember::Once if *lasts => Remember::Session,
            chosen => chosen,
        };
        Ok(covered.map(|(rule, key)| (call.clone(), session.clone(), scope, rule, key)))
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
        expires_at: Option<Timestamp>,
    ) -> Option<String> {
        let question = Question { expires_at, ..Question::of_plugin(plugin, question, form) };
        self.ask(call, call.session.as_ref()?, question).await.ok()
    }

    async fn approve_host(
        &self,
        call: &Arc<Call>,
        plugin: &PluginId,
        host: &str,
        request: &str,
    ) -> Result<()> {
        self.approve(call, host, Question::about_host(plugin, host, request)).await
    }

    async fn approve_grant(
        &self,
        call: &Arc<Call>,
        plugin: &PluginId,
        name: &str,
        meaning: &str,
    ) -> Result<()> {
        self.approve(call, name, Question::about_grant(plugin, name, meaning)).await
    }
}

impl Approvals {
    async fn approve(&self, call: &Arc<Call>, what: &str, question: Question) -> Result<()> {
        let sessionless = || {
            Error::Denied(format!("{what} needs approval, and this call has no session to ask in"))
        };
        let session = call.session.as_ref().ok_or_else(sessionless)?;
        self.ask(call, session, question).await.map(drop).map_err(Error::Denied)
    }
}
