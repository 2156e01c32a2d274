//! Which snapshots belong to which turn. A workspace's sessions share one list, so that it names all
//! that the shadow repositories must keep.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use sideroom_sdk::storage::Scope;
use sideroom_sdk::{Call, Result, Stored, sessions};

use crate::shadow::Shadow;

/// Once there are twice as many, the older ones go.
const CHECKPOINTS_KEPT: usize = 50;

/// One root in one turn. `before` and `after` are the ids of trees.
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
    open_turn: Stored<Option<String>>,
}

/// The tree of each root, and the last failure: one root does not keep the others from being covered.
type Snapshots = (BTreeMap<String, String>, Result<()>);

impl Ledger {
    pub fn of(call: &Call) -> Self {
        let session = call.session_id().unwrap_or_default();
        let workspace = call.workspace().unwrap_or_default();
        let all = Stored::new(Scope::Workspace(workspace.clone()), "checkpoints");
        Self { open_turn: Stored::new(Scope::Memory, &session), session, workspace, all }
    }

    pub fn shadow(&self, root: &str) -> Result<Shadow> {
        Shadow::of(&self.workspace, root)
    }

    /// Records how those roots stand that the turn has no checkpoint for yet.
    pub fn begin(&self, run: &str, roots: &[String]) -> Result<()> {
        self.catch_up(Some(run))?;
        self.open_turn.set(&Some(run.into()))?;
        sessions::current()?.follow_turn()?;
        let turn = self.of_turn(run)?;
        let uncovered = roots.iter().filter(|root| turn.iter().all(|it| it.root != **root));
        let (trees, outcome) = self.snapshots(uncovered);
        self.all.update(|all| {
            all.extend(trees.iter().map(|(root, tree)| Checkpoint {
                session: self.session.clone(),
                run: run.into(),
                root: root.clone(),
                before: tree.clone(),
                after: None,
            }));
            Ok(())
        })?;
        outcome
    }

    /// Records how the turn has left its roots, and drops those that it did not change.
    pub fn finish(&self, run: &str) -> Result<()> {
        let is_open = |checkpoint: &Checkpoint| checkpoint.run == run && checkpoint.after.is_none();
        let open: Vec<_> = self.all.get()?.into_iter().filter(is_open).collect();
        let (trees, outcome) = self.snapshots(open.iter().map(|checkpoint| &checkpoint.root));
        self.all.update(|all| {
            for checkpoint in all.iter_mut().filter(|checkpoint| is_open(checkpoint)) {
                checkpoint.after = trees.get(&checkpoint.root).cloned();
            }
            all.retain(|checkpoint| checkpoint.after.as_ref() != Some(&checkpoint.before));
            Ok(())
        })?;
        self.open_turn.update(|open| Ok(open.take_if(|open| open == run)))?;
        outcome.and_then(|()| self.thin_out())
    }

    /// Events are delivered in their own time, so the last turn's end may not have been heard of yet.
    pub fn catch_up(&self, running: Option<&str>) -> Result<()> {
        match self.open_turn.get()? {
            Some(open) if Some(open.as_str()) != running => self.finish(&open),
            _ => Ok(()),
        }
    }

    /// This session's last turn that changed anything, a checkpoint for each root.
    pub fn last_turn(&self) -> Result<Vec<Checkpoint>> {
        let last = self.all.get()?.into_iter().rfind(|it| it.session == self.session);
        last.map_or(Ok(Vec::new()), |last| self.of_turn(&last.run))
    }

    pub fn forget(&self, run: &str) -> Result<()> {
        self.all.update(|all| {
            all.retain(|checkpoint| checkpoint.run != run);
            Ok(())
        })
    }

    fn of_turn(&self, run: &str) -> Result<Vec<Checkpoint>> {
        Ok(self.all.get()?.into_iter().filter(|checkpoint| checkpoint.run == run).collect())
    }

    fn snapshots<'a>(&self, roots: impl Iterator<Item = &'a String>) -> Snapshots {
        let (mut trees, mut outcome) = (BTreeMap::new(), Ok(()));
        for root in roots {
            match self.shadow(root).and_then(|shadow| shadow.snapshot()) {
                Ok(tree) => trees.extend(tree.map(|tree| (root.clone(), tree))),
                Err(failure) => outcome = Err(failure),
            }
        }
        (trees, outcome)
    }

    fn thin_out(&self) -> Result<()> {
        for root in self.all.update(|all| Ok(drop_oldest(all)))? {
            let kept = self.all.get()?.into_iter().filter(|checkpoint| checkpoint.root == root);
            let trees = kept.flat_map(|it| [Some(it.before), it.after]).flatten();
            self.shadow(&root)?.prune(trees)?;
        }
        Ok(())
    }
}

/// Returns the roots that have lost one. A turn stays or goes whole, or /undo would do half of it.
fn drop_oldest(all: &mut Vec<Checkpoint>) -> BTreeSet<String> {
    if all.len() <= 2 * CHECKPOINTS_KEPT {
        return BTreeSet::new();
    }
    let newest = &all[all.len() - CHECKPOINTS_KEPT..];
    let kept_turns: BTreeSet<_> = newest.iter().map(|it| it.run.clone()).collect();
    all.extract_if(.., |it| !kept_turns.contains(&it.run)).map(|it| it.root).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn checkpoint(run: &str, root: &str) -> Checkpoint {
        let (session, before) = (String::new(), String::new());
        Checkpoint { session, run: run.into(), root: root.into(), before, after: None }
    }

    #[test]
    fn a_turn_is_kept_or_dropped_whole_also_where_other_turns_came_between() {
        let mut all = vec![checkpoint("long", "/first")];
        all.extend((0..98).map(|run| checkpoint(&run.to_string(), "/other")));
        all.push(checkpoint("long", "/added"));
        assert!(drop_oldest(&mut all).is_empty());

        all.push(checkpoint("last", "/other"));
        assert_eq!(drop_oldest(&mut all), ["/other".into()].into());
        assert_eq!((all.len(), all[0].root.as_str()), (CHECKPOINTS_KEPT + 1, "/first"));
    }
}
