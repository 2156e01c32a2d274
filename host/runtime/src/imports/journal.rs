use std::path::PathBuf;
use std::sync::Arc;

use sideroom_api::{
    self as api, Call, Revert, RevertAction, RevertOptions, RevertPlan, RevertStep,
};

use super::{Answer, State};
use crate::Permission;
use crate::bindings::host::journal::{Action, Consent, Host, Plan, Remark, Step};
use crate::convert::all;

impl State {
    fn journal_call(&self) -> api::Result<Arc<Call>> {
        self.require(Permission::Journal)?;
        self.nested_call()
    }

    async fn revert(&mut self, revert: Revert, consent: Consent) -> Answer<Plan> {
        let (call, Consent { include_uncertain, skip_obstacles, overwrite_edits }) =
            (self.journal_call()?, consent);
        let is_by_user = self.call()?.caller == api::Author::User;
        let options = RevertOptions { include_uncertain, skip_obstacles, overwrite_edits };
        Ok(self
            .pauses
            .during(call.agent.journal()?.revert(&call, revert, options, is_by_user))
            .await?
            .into())
    }
}

impl Host for State {
    async fn turns(&mut self) -> Answer<Vec<String>> {
        let call = self.journal_call()?;
        Ok(self.pauses.during(call.agent.journal()?.turns(&call)).await?)
    }

    async fn plan_undo(&mut self, turn: String, path: Option<String>) -> Answer<Plan> {
        let call = self.journal_call()?;
        let plan =
            self.pauses.during(call.agent.journal()?.plan(&call, undo_of(turn, path))).await?;
        Ok(plan.unwrap_or_default().into())
    }

    async fn diff(&mut self, turn: String, path: Option<String>) -> Answer<String> {
        let call = self.journal_call()?;
        Ok(self.pauses.during(call.agent.journal()?.diff(&call, undo_of(turn, path))).await?)
    }

    async fn undo(&mut self, turn: String, path: Option<String>, consent: Consent) -> Answer<Plan> {
        self.revert(undo_of(turn, path), consent).await
    }

    async fn plan_redo(&mut self) -> Answer<Option<Plan>> {
        let call = self.journal_call()?;
        Ok(self
            .pauses
            .during(call.agent.journal()?.plan(&call, Revert::Redo))
            .await?
            .map(Plan::from))
    }

    async fn redo(&mut self, consent: Consent) -> Answer<Plan> {
        self.revert(Revert::Redo, consent).await
    }
}

fn undo_of(turn: String, path: Option<String>) -> Revert {
    Revert::Undo { turn, path: path.map(PathBuf::from) }
}

/// These are only shown, so one that is not UTF-8 is no reason to refuse.
fn shown(path: PathBuf) -> String {
    path.display().to_string()
}

impl From<RevertPlan> for Plan {
    fn from(RevertPlan { steps, obstacles, left_alone, is_unfinished }: RevertPlan) -> Self {
        Self {
            steps: all(steps),
            obstacles: all(obstacles),
            left_alone: all(left_alone),
            is_unfinished,
        }
    }
}

impl From<RevertStep> for Step {
    fn from(RevertStep { path, action, is_folder, is_uncertain }: RevertStep) -> Self {
        let action = match action {
            RevertAction::Create => Action::Create,
            RevertAction::Change => Action::Change,
            RevertAction::Remove => Action::Remove,
            RevertAction::MoveFrom(from) => Action::MoveFrom(shown(from)),
        };
        Self { path: shown(path), action, is_folder, is_uncertain }
    }
}

impl From<api::Remark> for Remark {
    fn from(api::Remark { path, text }: api::Remark) -> Self {
        Self { path: path.map(shown), text }
    }
}
