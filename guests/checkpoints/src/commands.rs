use std::collections::BTreeSet;

use sideroom_sdk::notices::{self, Audience};
use sideroom_sdk::{Call, Commands, Failure, Result, clip, exec};

use crate::Checkpoints;
use crate::ledger::{Checkpoint, Ledger};
use crate::shadow::{Change, Shadow};

const DIFF_BYTES: usize = 512 * 1024;
const LIST_BYTES: usize = 8 * 1024;

impl Commands for Checkpoints {
    fn run_command(call: &Call, name: &str, _: &str) -> Result<String> {
        let (ledger, running) = (Ledger::of(call), call.run_id());
        ledger.catch_up(running.as_deref().unwrap_or_default())?;
        let turn = ledger.last_turn()?;
        match name {
            _ if turn.is_empty() => {
                Ok("No turn of this session has changes left to show or undo.".into())
            }
            "diff" => diff(&ledger, &turn),
            _ if running.is_some() => Err(refusal("a turn is running; stop it first")),
            _ => undo(call, &ledger, &turn),
        }
    }
}

fn diff(ledger: &Ledger, turn: &[Checkpoint]) -> Result<String> {
    let mut all = String::new();
    for Checkpoint { root, before, after, .. } in turn {
        let shadow = ledger.shadow(root)?;
        all += &shadow.diff(before, &after.clone().map_or_else(|| now(&shadow), Ok)?)?;
    }
    Ok(if all.is_empty() {
        "Nothing has changed yet.".into()
    } else {
        clip(all.trim_end(), DIFF_BYTES).into()
    })
}

/// Checks every root before it changes any.
fn undo(call: &Call, ledger: &Ledger, turn: &[Checkpoint]) -> Result<String> {
    let (writable, mut plans) = (exec::writable_roots()?, Vec::new());
    let (mut files, mut edited_since) = (BTreeSet::new(), BTreeSet::new());
    for Checkpoint { root, before, after, .. } in turn {
        if !writable.contains(root) {
            return Err(refusal(&format!("this session can no longer write to {root}")));
        }
        let cut_short = || {
            refusal(
                "that turn's end was never recorded, so its changes cannot be told from yours; /diff shows both",
            )
        };
        let (after, shadow) = (after.as_ref().ok_or_else(cut_short)?, ledger.shadow(root)?);
        let now = now(&shadow)?;
        let paths = |changes: Vec<Change>| {
            changes.into_iter().map(|(path, _)| path).collect::<BTreeSet<_>>()
        };
        let (later, still_changed) =
            (paths(shadow.changes(after, &now)?), paths(shadow.changes(before, &now)?));
        let mut changes = shadow.changes(before, after)?;
        // What the user has put back themselves is no obstacle.
        changes.retain(|(path, _)| still_changed.contains(path));
        for (path, _) in &changes {
            let shown = in_full(root, path);
            if later.iter().any(|other| overlaps(path, other)) {
                &mut edited_since
            } else {
                &mut files
            }
            .insert(shown);
        }
        plans.push((root, shadow, before, changes));
    }
    if !edited_since.is_empty() {
        return Err(refusal(&format!(
            "these have been edited since, and you would lose that:{}",
            list(&edited_since)
        )));
    }
    for (root, shadow, before, changes) in plans {
        for left_alone in shadow.restore(before, changes)? {
            files.remove(&in_full(root, &left_alone));
        }
    }
    ledger.forget(&turn[0].run)?;
    let session = Audience::Session(call.session_id().unwrap_or_default());
    notices::tell_model(
        &session,
        None,
        &format!("The user has undone your last changes to these files:{}", list(&files)),
    )?;
    Ok(format!("Undid the changes to:{}", list(&files)))
}

/// One is the other, or lies in it: a file that has become a folder holds what was put there since.
fn overlaps(a: &[u8], b: &[u8]) -> bool {
    let holds = |folder: &[u8], path: &[u8]| {
        path.strip_prefix(folder).is_some_and(|rest| rest.first().is_none_or(|it| *it == b'/'))
    };
    holds(a, b) || holds(b, a)
}

fn in_full(root: &str, path: &[u8]) -> String {
    format!("{root}/{}", String::from_utf8_lossy(path))
}

fn now(shadow: &Shadow) -> Result<String> {
    shadow.snapshot()?.ok_or_else(|| refusal("its folder has grown too large for checkpoints"))
}

fn list(paths: &BTreeSet<String>) -> String {
    clip(&paths.iter().map(|path| format!("\n  {path}")).collect::<String>(), LIST_BYTES).into()
}

fn refusal(why: &str) -> Failure {
    Failure::new(409, "conflict", format!("Nothing was undone: {why}"))
}
