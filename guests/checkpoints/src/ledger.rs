//! Which snapshots belong to which turn. A workspace's sessions share one list, so that it names all
//! that the shadow repositories must keep.

use serde::{Deserialize, Serialize};
use sideroom_sdk::storage::Scope;
use sideroom_sdk::{Call, Result, Stored, sessions};

use crate::shadow::Shadow;

/// Once there are twice as many, the older half goes.
const TURNS_KEPT: usize = 50;

#[derive(Clone, Serialize, Deserialize)]
pub struct Checkpoint {
    session: String,
    pub run: String,
    pub root: String,
    pub before: String,
    /// None while the turn runs, or if the process died in it.
    pub after: Option<String>,
}

pub struct Ledger {
    session: String,
    workspace: String,
    all: Stored<Vec<Checkpoint>>,
    /// The turn whose end this process has yet to record.
    open_turn: Stored<String>,
}

impl Ledger {
    pub fn of(call: &Call) -> Self {
        let (session, workspace) =
            (call.session_id().unwrap_or_default(), call.workspace().unwrap_or_default());
        let all = Stored::new(Scope::Workspace(workspace.clone()), "checkpoints");
        Self { open_turn: Stored::new(Scope::Memory, &session), session, workspace, all }
    }

    pub fn shadow(&self, root: &str) -> Result<Shadow> {
        Shadow::of(&self.workspace, root)
    }

    /// A root that fails does not keep the others from being covered.
    pub fn begin(&self, run: &str, roots: &[String]) -> Result<()> {
        self.catch_up(run)?;
        self.open_turn.update(|open| {
            *open = run.into();
            Ok(())
        })?;
        sessions::current()?.follow_turn()?;
        let covered: Vec<_> = self.of_turn(run)?.into_iter().map(|it| it.root).collect();
        let (mut outcome, mut new) = (Ok(()), Vec::new());
        for root in roots.iter().filter(|root| !covered.contains(root)) {
            match self.shadow(root).and_then(|shadow| shadow.snapshot()) {
                Ok(before) => new.extend(before.map(|before| Checkpoint {
                    session: self.session.clone(),
                    run: run.into(),
                    root: root.clone(),
                    before,
                    after: None,
                })),
                Err(failure) => outcome = Err(failure),
            }
        }
        self.all.update(|all| {
            all.extend_from_slice(&new);
            Ok(())
        })?;
        outcome
    }

    pub fn finish(&self, run: &str) -> Result<()> {
        let mut outcome = Ok(());
        for open in self.of_turn(run)?.iter().filter(|it| it.after.is_none()) {
            outcome = outcome.and(self.close(open));
        }
        self.open_turn.update(|open| {
            if open == run {
                open.clear();
            }
            Ok(())
        })?;
        outcome.and_then(|()| self.thin_out())
    }

    /// Events are delivered in their own time, so the last turn's end may not have been heard of yet.
    pub fn catch_up(&self, running: &str) -> Result<()> {
        match self.open_turn.get()? {
            open if open.is_empty() || open == running => Ok(()),
            open => self.finish(&open),
        }
    }

    /// This session's last turn that changed anything, a checkpoint for each root.
    pub fn last_turn(&self) -> Result<Vec<Checkpoint>> {
        let last = self.all.get()?.into_iter().rfind(|it| it.session == self.session);
        last.map_or(Ok(Vec::new()), |last| self.of_turn(&last.run))
    }

    pub fn forget(&self, run: &str) -> Result<()> {
        self.all.update(|all| {
            all.retain(|it| it.run != run);
            Ok(())
        })
    }

    fn of_turn(&self, run: &str) -> Result<Vec<Checkpoint>> {
        Ok(self.all.get()?.into_iter().filter(|it| it.run == run).collect())
    }

    fn close(&self, open: &Checkpoint) -> Result<()> {
        let after = self.shadow(&open.root)?.snapshot()?;
        self.all.update(|all| {
            let same = all.iter_mut().find(|it| it.run == open.run && it.root == open.root);
            if let Some(same) = same.filter(|it| it.after.is_none()) {
                same.after = after.clone();
            }
            all.retain(|it| it.after.as_ref() != Some(&it.before));
            Ok(())
        })
    }

    fn thin_out(&self) -> Result<()> {
        let dropped = self.all.update(|all| {
            let excess = if all.len() > 2 * TURNS_KEPT { all.len() - TURNS_KEPT } else { 0 };
            let whole_turns = (0..=excess).rfind(|at| *at == 0 || all[*at].run != all[at - 1].run);
            Ok(all
                .drain(..whole_turns.unwrap_or(0))
                .map(|it| it.root)
                .collect::<std::collections::BTreeSet<_>>())
        })?;
        for root in dropped {
            let kept = self.all.get()?.into_iter().filter(|it| it.root == root);
            self.shadow(&root)?
                .prune(kept.flat_map(|it| [Some(it.before), it.after]).flatten().collect())?;
        }
        Ok(())
    }
}
