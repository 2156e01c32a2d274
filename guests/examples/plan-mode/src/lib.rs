use schemars::JsonSchema;
use serde::Deserialize;
use sideroom_sdk::storage::Scope;
use sideroom_sdk::{
    Call, Caller, Commands, Failure, PromptSections, Result, Section, Stored, Tool, ToolHooks,
    Tools, Verdict, parse, setting,
};

struct PlanMode;

sideroom_sdk::export!(PlanMode: Commands, PromptSections, Tools, ToolHooks);

const GUIDANCE: &str = "Plan mode is on: you can read and search, but change nothing. Study the task, \
    then call `submit_plan`. Once the user has approved the plan, carry it out.";

#[derive(Deserialize, JsonSchema)]
struct Submission {
    /// The steps, the files that they touch and how you will check them, in Markdown.
    plan: String,
}

fn planning(call: &Call) -> Stored<bool> {
    Stored::new(Scope::Session(call.session_id().unwrap_or_default()), "planning")
}

fn switch(call: &Call, on: bool) -> Result<()> {
    planning(call).update(|planning| {
        *planning = on;
        Ok(())
    })
}

impl Commands for PlanMode {
    fn run_command(call: &Call, _: &str, arguments: &str) -> Result<String> {
        match arguments {
            "" | "on" => switch(call, true).map(|()| "Plan mode is on. Say what to plan.".into()),
            "off" => switch(call, false).map(|()| "Plan mode is off.".into()),
            _ => Err(Failure::invalid("use /plan or /plan off, and send the task as a message")),
        }
    }
}

impl PromptSections for PlanMode {
    fn sections(call: &Call) -> Result<Vec<Section>> {
        let section = Section { name: "guidance".into(), order: 200, text: GUIDANCE.into() };
        Ok(planning(call).get()?.then_some(section).into_iter().collect())
    }
}

impl Tools for PlanMode {
    fn tools() -> Vec<Tool> {
        // It runs only once the user has said yes to the hook below.
        vec![Tool::new(
            "submit_plan",
            "In plan mode, asks the user to approve your plan.",
            |call, _: Submission| {
                switch(call, false).map(|()| "Plan mode is off. Carry out the plan.".into())
            },
        )]
    }
}

impl ToolHooks for PlanMode {
    fn before_tool(call: &Call, name: &str, arguments: &str) -> Verdict {
        judge(call, name, arguments).unwrap_or_else(|failure| Verdict::Deny(failure.message))
    }
}

fn judge(call: &Call, name: &str, arguments: &str) -> Result<Verdict> {
    if matches!(call.caller(), Caller::User) || !planning(call).get()? {
        return Ok(Verdict::Pass);
    }
    Ok(match name {
        "submit_plan" => Verdict::Ask(format!(
            "Carry out this plan?\n\n{}",
            parse::<Submission>(arguments)?.plan
        )),
        _ if setting::<Vec<String>>("allowed_tools")?.iter().any(|tool| tool == name) => {
            Verdict::Pass
        }
        _ => Verdict::Deny("plan mode is on; call `submit_plan` first".into()),
    })
}
