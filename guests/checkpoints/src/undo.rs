//! Takes a turn back in all of its roots, or in none.

use std::collections::BTreeSet;

use sideroom_sdk::{Call, Failure, Result, clip, exec};

use crate::git::Path;
use crate::ledger::{Checkpoint, Ledger};
use crate::shadow::{Change, Shadow};

const LIST_BYTES: usize = 8 * 1024;

/// What undoing would do in one root.
struct Plan<'a> {
    shadow: Shadow,
    before: &'a str,
    changes: Vec<Change>,
    /// Those of them that have been changed again, in full.
    edited_since: Vec<String>,
}

pub fn turn(call: &Call, ledger: &Ledger, turn: &[Checkpoint]) -> Result<String> {
    if call.run_id().is_some() {
        return Err(refusal("a turn is running; stop it first"));
    }
    let writable = exec::writable_roots()?;
    if let Some(Checkpoint { root, .. }) = turn.iter().find(|it| !writable.contains(&it.root)) {
        return Err(refusal(&format!("this session can no longer write to {root}")));
    }
    let plans = turn.iter().map(|it| plan(ledger, it)).collect::<Result<Vec<_>>>()?;
    let edited: BTreeSet<_> = plans.iter().flat_map(|plan| plan.edited_since.clone()).collect();
    if !edited.is_empty() {
        let why =
            format!("these have been edited since, and you would lose that:{}", list(&edited));
        return Err(refusal(&why));
    }

    let mut undone = BTreeSet::new();
    for Plan { shadow, before, changes, .. } in plans {
        undone.extend(shadow.restore(before, changes)?.iter().map(|path| in_full(&shadow, path)));
    }
    ledger.forget(&turn[0].run)?;
    let files = list(&undone);
    call.tell_model(
        None,
        &format!("The user has undone your last changes to these files:{files}"),
    )?;
    Ok(format!("Undid the changes to:{files}"))
}

fn plan<'a>(ledger: &Ledger, checkpoint: &'a Checkpoint) -> Result<Plan<'a>> {
    let Checkpoint { root, before, after: Some(after), .. } = checkpoint else {
        return Err(refusal(
            "that turn's end was never recorded, so its changes cannot be told from yours; /diff shows both",
        ));
    };
    let shadow = ledger.shadow(root)?;
    let now = shadow.now().map_err(|failure| refusal(&failure.message))?;
    let changed_since = |tree| -> Result<BTreeSet<Path>> {
        Ok(shadow.changes(tree, &now)?.into_iter().map(|change| change.path).collect())
    };
    let (still_changed, changed_later) = (changed_since(before)?, changed_since(after)?);

    let mut changes = shadow.changes(before, after)?;
    // What the user has put back themselves is no obstacle.
    changes.retain(|change| still_changed.contains(&change.path));
    let edited_since = changes
        .iter()
        .filter(|change| changed_later.iter().any(|later| overlap(&change.path, later)))
        .map(|change| in_full(&shadow, &change.path))
        .collect();
    Ok(Plan { shadow, before, changes, edited_since })
}

/// One is the other, or lies in it: a file that has become a folder holds what was put there since.
fn overlap(a: &[u8], b: &[u8]) -> bool {
    let holds = |folder, path: &[u8]| matches!(path.strip_prefix(folder), Some([] | [b'/', ..]));
    holds(a, b) || holds(b, a)
}

fn in_full(shadow: &Shadow, path: &[u8]) -> String {
    format!("{}/{}", shadow.root, String::from_utf8_lossy(path))
}

fn list(paths: &BTreeSet<String>) -> String {
    let lines: String = paths.iter().map(|path| format!("\n  {path}")).collect();
    clip(&lines, LIST_BYTES).into()
}

fn refusal(why: &str) -> Failure {
    Failure::new(409, "conflict", format!("Nothing was undone: {why}"))
}
