//! Takes a snapshot of each writable root before a turn's first change and at its end. The snapshots
//! are trees in a git repository of the plugin's own, so the user's is never read or written.

mod commands;
mod git;
mod ledger;
mod shadow;
mod undo;

use std::cell::RefCell;

use sideroom_sdk::{Call, Event, Events, Happening, Result, ToolHooks, Verdict, exec};

use crate::ledger::Ledger;

struct Checkpoints;

sideroom_sdk::export!(Checkpoints: ToolHooks, Events, Commands);

const CHANGES_NOTHING: [&str; 4] = ["read", "glob", "grep", "job_output"];

thread_local! {
    /// The turn and the roots that were last seen to, which spares most calls a look at the ledger.
    static COVERED: RefCell<(String, Vec<String>)> = RefCell::default();
}

impl ToolHooks for Checkpoints {
    /// Never denies: a turn without a checkpoint is better than no turn.
    fn before_tool(call: &Call, name: &str, _: &str) -> Verdict {
        if !CHANGES_NOTHING.contains(&name)
            && !call.is_ephemeral()
            && let Err(failure) = cover(call)
        {
            call.warn(&format!("/undo will not cover all of this turn: {}", failure.message));
        }
        Verdict::Pass
    }
}

fn cover(call: &Call) -> Result<()> {
    let Some(run) = call.run_id() else { return Ok(()) };
    let roots = exec::writable_roots()?;
    let covering = (run.clone(), roots.clone());
    if roots.is_empty() || COVERED.replace(covering.clone()) == covering {
        return Ok(());
    }
    Ledger::of(call).begin(&run, &roots)
}

impl Events for Checkpoints {
    fn on_event(call: &Call, event: Event) -> Result<()> {
        match event.happening {
            Happening::TurnEnded(end) => Ledger::of(call).finish(&end.run),
            _ => Ok(()),
        }
    }
}
