//! Checks a call against a session's mode and roots. Nothing changes here.

use std::path::Path;
use std::sync::Arc;

use sideroom_api::{Error, Mode};
use sideroom_confine::{Access, Confiner, Denial};
use sideroom_journal::TurnLog;

use crate::approval::{ApprovalNeed, User};
use crate::arguments::{Edit, JobKill, JobOutput, Read, Write};
use crate::command::Plan;
use crate::files::change::{Change, GUARDED, Intent};
use crate::files::read::Reading;
use crate::invocation::Call;
use crate::place::{Place, absolute};
use crate::search::Search;
use crate::{Invocation, Memory, blocking};

/// Why a call cannot run. Each text is for the model.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Rejection {
    /// The posture or the roots forbid it.
    Refused(String),
    /// It is allowed, but cannot work.
    Failed(String),
}

impl From<Denial> for Rejection {
    fn from(denial: Denial) -> Self {
        Self::Refused(format!("Refused: {denial}."))
    }
}

impl From<Rejection> for Error {
    fn from(rejection: Rejection) -> Self {
        match rejection {
            Rejection::Refused(text) => Self::Denied(text),
            Rejection::Failed(text) => Self::Invalid(text),
        }
    }
}

/// A call that may run, once approved if it has an [`ApprovalNeed`].
#[derive(Debug)]
pub struct Prepared {
    pub(crate) session: String,
    pub(crate) action: Action,
    pub(crate) journal: Option<TurnLog>,
    pub(crate) user: Option<Arc<dyn User>>,
    pub(crate) approval: Option<ApprovalNeed>,
}

#[derive(Debug)]
pub(crate) enum Action {
    Read(Reading),
    Change(Change),
    Search(Search),
    Command(Plan),
    JobOutput(JobOutput),
    JobKill(JobKill),
}

impl Prepared {
    pub fn approval(&self) -> Option<&ApprovalNeed> {
        self.approval.as_ref()
    }

    /// Whether running it twice could differ from running it once.
    pub fn changes_things(&self) -> bool {
        match &self.action {
            Action::Read(_) | Action::Search(_) | Action::JobOutput(_) => false,
            Action::Change(_) | Action::JobKill(_) => true,
            Action::Command(plan) => plan.changes_things(),
        }
    }

    pub fn starts_job(&self) -> bool {
        matches!(&self.action, Action::Command(plan) if plan.is_job)
    }

    /// Has what it changes recorded in this log.
    pub fn recorded_in(self, journal: Option<TurnLog>) -> Self {
        Self { journal, ..self }
    }

    /// Lets its command ask the user while it waits. Without this, each answer is no.
    pub fn asking(self, user: Arc<dyn User>) -> Self {
        Self { user: Some(user), ..self }
    }

    pub(crate) async fn new(
        Invocation { call, memory }: Invocation,
        session: &str,
        access: Access,
        confiner: &Confiner,
    ) -> Result<Self, Rejection> {
        let (action, approval) = match call {
            Call::Read(Read { path, offset, limit }) => {
                let place = Place::find_readable(Path::new(&path), &access)?;
                (Action::Read(Reading { place, offset, limit }), None)
            }
            Call::Write(Write { path, content }) => {
                change(&path, Intent::Write { content }, memory, &access).await?
            }
            Call::Edit(Edit { path, old_text: old, new_text: new, replace_all }) => {
                let all = replace_all.unwrap_or(false);
                change(&path, Intent::Edit { old, new, all }, memory, &access).await?
            }
            Call::Glob(glob) => (Action::Search(Search::glob(glob, &access)?), None),
            Call::Grep(grep) => (Action::Search(Search::grep(grep, &access)?), None),
            Call::Bash(bash) => {
                let (plan, approval) = Plan::new(bash, access, confiner).await?;
                (Action::Command(plan), approval)
            }
            Call::JobOutput(arguments) => (Action::JobOutput(arguments), None),
            Call::JobKill(arguments) => (Action::JobKill(arguments), None),
        };
        Ok(Self { session: session.to_owned(), action, journal: None, user: None, approval })
    }
}

async fn change(
    path: &str,
    intent: Intent,
    memory: Option<Memory>,
    access: &Access,
) -> Result<(Action, Option<ApprovalNeed>), Rejection> {
    let place = Place::find(Path::new(path), access)?;
    let is_read_only = access.mode() == Mode::ReadOnly;
    let if_approved = access.with_mode(access.mode().max(Mode::WorkspaceWrite));
    let temporary = access.temporary().and_then(|it| Some((it.clone(), it.top_of(&place.path)?)));
    let root = match (&temporary, if_approved.check_write(&place.path)) {
        (Some((_, top)), _) => top.clone(),
        (None, Ok(root)) => root.to_owned(),
        (None, Err(denial)) if is_read_only => {
            let why =
                format!("Refused: this session is read-only, and even with approval {denial}.");
            return Err(Rejection::Refused(why));
        }
        (None, Err(denial)) => return Err(denial.into()),
    };
    let is_guarded = temporary.is_none()
        && [&absolute(Path::new(path), access.workspace()), &place.path]
            .iter()
            .any(|it| access.is_guarded(it));
    let reasons =
        [is_read_only.then_some("This session is read-only."), is_guarded.then_some(GUARDED)];
    let reason = Vec::from_iter(reasons.into_iter().flatten()).join(" ");
    let mut change = Change::new(place, root, intent, memory, temporary.map(|(own, _)| own));
    if reason.is_empty() {
        return Ok((Action::Change(change), None));
    }
    blocking::run(move || change.show(reason).map(|need| (Action::Change(change), Some(need))))
        .await
        .map_err(Rejection::Failed)
}
