use sideroom_sdk::{Call, Commands, Failure, Result, clip};

use crate::ledger::{Checkpoint, Ledger};
use crate::{Checkpoints, undo};

const DIFF_BYTES: usize = 512 * 1024;

impl Commands for Checkpoints {
    fn run_command(call: &Call, name: &str, _: &str) -> Result<String> {
        let ledger = Ledger::of(call);
        ledger.catch_up(call.run_id().as_deref())?;
        let turn = ledger.last_turn()?;
        if turn.is_empty() {
            return Ok("No turn of this session has changes left to show or undo.".into());
        }
        match name {
            "diff" => diff(&ledger, &turn),
            "undo" => undo::turn(call, &ledger, &turn),
            _ => Err(Failure::unknown(name)),
        }
    }
}

fn diff(ledger: &Ledger, turn: &[Checkpoint]) -> Result<String> {
    let mut patch = String::new();
    for Checkpoint { root, before, after, .. } in turn {
        let shadow = ledger.shadow(root)?;
        patch += &match after {
            Some(after) => shadow.diff(before, after)?,
            None => shadow.diff(before, &shadow.now()?)?,
        };
    }
    if patch.is_empty() {
        return Ok("Nothing has changed yet.".into());
    }
    Ok(clip(patch.trim_end(), DIFF_BYTES).into())
}
