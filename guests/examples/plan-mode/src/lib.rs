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

impl Commands for PlanMode {
    fn run_command(call: &Call, _: &str, arguments: &str) -> Result<String> {
        let (is_on, report) = match arguments {
            "" | "on" => (true, "Plan mode is on. Say what to plan."),
            "off" => (false, "Plan mode is off."),
            _ => {
                return Err(Failure::invalid(
                    "use /plan or /plan off, and send the task as a message",
                ));
            }
        };
        planning(call).set(&is_on)?;
        Ok(report.into())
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
        let about = "In plan mode, asks the user to approve your plan.";
        // It runs only once the user has said yes to the hook below.
        vec![Tool::new("submit_plan", about, |call, _: Submission| {
            planning(call).set(&false)?;
            Ok("Plan mode is off. Carry out the plan.".into())
        })]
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
    if name == "submit_plan" {
        let Submission { plan } = parse(arguments)?;
        return Ok(Verdict::Ask(format!("Carry out this plan?\n\n{plan}")));
    }
    let allowed: Vec<String> = setting("allowed_tools")?;
    if allowed.iter().any(|tool| tool == name) {
        return Ok(Verdict::Pass);
    }
    Ok(Verdict::Deny("plan mode is on; call `submit_plan` first".into()))
}
