//! Takes a snapshot of each writable root before a turn's first change and at its end. The snapshots
//! are trees in a git repository of the plugin's own, so the user's is never read or written.

mod commands;
mod ledger;
mod shadow;

use std::cell::RefCell;

use sideroom_sdk::notices::{self, Audience};
use sideroom_sdk::{Call, Event, Events, Happening, Level, Result, ToolHooks, Verdict, exec};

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
            let text = format!("/undo will not cover all of this turn: {}", failure.message);
            let session = Audience::Session(call.session_id().unwrap_or_default());
            let _ = notices::tell_user(&session, Level::Warning, &text);
        }
        Verdict::Pass
    }
}

fn cover(call: &Call) -> Result<()> {
    let Some(run) = call.run_id() else { return Ok(()) };
    let now = (run, exec::writable_roots()?);
    if now.1.is_empty() || COVERED.replace(now.clone()) == now {
        return Ok(());
    }
    Ledger::of(call).begin(&now.0, &now.1)
}

impl Events for Checkpoints {
    fn on_event(call: &Call, event: Event) -> Result<()> {
        match event.happening {
            Happening::TurnEnded(end) => Ledger::of(call).finish(&end.run),
            _ => Ok(()),
        }
    }
}
