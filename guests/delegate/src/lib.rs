//! A subagent is a fork that starts empty. The host keeps its posture within its parent's, brings its
//! approvals to the parent's user, and stops it with the parent's turn.

mod definitions;
mod tool_limits;

use agent_files::{Project, TurnCache};
use serde::Deserialize;
use sideroom_sdk::sessions::{self, Approval, Cut, ForkOptions, Mode};
use sideroom_sdk::{
    Call, Error, Failure, PromptSections, Result, Section, ToolHooks, ToolProvider, Verdict, parse,
    to_json,
};

use crate::tool_limits::ToolLimits;

struct Delegate;

sideroom_sdk::export!(Delegate: ToolProvider, PromptSections, ToolHooks);

const BOUNDARY: &str = "Another agent has handed you the task below. Nobody will answer a question, so \
    decide for yourself. Your last message is all that it will read: make that a complete, short report.";
const CANNOT_DELEGATE: &str = "Refused: this conversation cannot delegate. Do the task yourself.";

#[derive(Deserialize)]
struct Arguments {
    task: String,
    #[serde(default)]
    read_only: bool,
    agent: Option<String>,
}

thread_local! {
    static ADVERTISED: TurnCache<String> = TurnCache::default();
}

impl PromptSections for Delegate {
    fn sections(call: &Call) -> Result<Vec<Section>> {
        let advertise = || definitions::advertise(&definitions::find(&Project::of(call)));
        let text = ADVERTISED.with(|cache| cache.with(call, advertise, |text| text.clone()));
        Ok(vec![Section { name: "subagents".into(), order: 130, text }])
    }
}

impl ToolHooks for Delegate {
    fn before_tool(_: &Call, name: &str, _: &str) -> Verdict {
        match ToolLimits::of_this_session() {
            Ok(limits) if limits.allow(name) => Verdict::Pass,
            Ok(_) => {
                Verdict::Deny(format!("this subagent's definition does not give it `{name}`."))
            }
            Err(failure) => Verdict::Deny(failure.message),
        }
    }
}

impl ToolProvider for Delegate {
    fn run_tool(call: &Call, _: &str, arguments: &str) -> Result<String> {
        let Arguments { task, mut read_only, agent } = parse(arguments)?;
        let agent = agent.filter(|name| !name.is_empty());
        let definition = agent.map(|it| definitions::named(&Project::of(call), &it)).transpose()?;
        let options = ForkOptions::new();
        options.cut(Cut::Empty);
        options.boundary(BOUNDARY);
        options.forbid_forks();
        // Nothing would end a job once the subagent has reported.
        options.forbid_jobs();
        if let Some(definition) = definition {
            options.context(&definition.briefing());
            options.data(&to_json(&definition.tools));
            definition.model.inspect(|model| options.model(model));
            read_only |= definition.is_read_only;
        }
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
