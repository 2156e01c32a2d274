//! A subagent is a fork that starts empty. The host keeps its posture within its parent's, brings its
//! approvals to the parent's user, and stops it with the parent's turn.

use serde::Deserialize;
use sideroom_sdk::sessions::{self, Approval, Cut, ForkOptions, Mode};
use sideroom_sdk::{Call, Error, Failure, Result, ToolProvider, parse};

struct Delegate;

sideroom_sdk::export!(Delegate: ToolProvider);

const BOUNDARY: &str = "Another agent has handed you the task below. Nobody will answer a question, so \
    decide for yourself. Your last message is all that it will read: make that a complete, short report.";
const CANNOT_DELEGATE: &str = "Refused: this conversation cannot delegate. Do the task yourself.";

#[derive(Deserialize)]
struct Arguments {
    task: String,
    #[serde(default)]
    read_only: bool,
}

impl ToolProvider for Delegate {
    fn run_tool(_: &Call, _: &str, arguments: &str) -> Result<String> {
        let Arguments { task, read_only } = parse(arguments)?;
        let options = ForkOptions::new();
        options.cut(Cut::Empty);
        options.boundary(BOUNDARY);
        options.forbid_forks();
        // Nothing would end a job once the subagent has reported.
        options.forbid_jobs();
        if read_only {
            options.mode(Mode::ReadOnly);
            options.approval(Approval::Never);
        }
        let subagent = sessions::current()?.fork(options).map_err(|error| match error {
            Error::Denied(_) => Failure::new(403, "denied", CANNOT_DELEGATE),
            other => other.into(),
        })?;
        let report = subagent.ask(&task)?;
        Ok(format!("{report}\n\n(The subagent's transcript is session {}.)", subagent.id()))
    }
}
