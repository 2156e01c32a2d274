//! `/plan` has the host hold the session read-only, and gives the model a tool to hand in its plan.
//! It has no hook, so a session that never plans never runs it.

use sideroom_sdk::notices::{self, Audience};
use sideroom_sdk::sessions::{self, WhenBusy};
use sideroom_sdk::storage::Scope;
use sideroom_sdk::{
    AddedToolRunner, Call, Commands, Result, Stored, Value, clip, controls, json, parse,
    running_tool, ui,
};

struct Plan;

sideroom_sdk::export!(Plan: Commands, AddedToolRunner);

const TOOL: &str = "submit_plan";
const GUIDANCE: &str = "The user wants a plan first. Until they accept it, you can read, search and \
    run commands that write nothing, and each change is refused. Study the task, ask if it is unclear, \
    and then call `submit_plan`.";
const PLANNING_IS_OVER: &str = "Planning is over, and you can make changes again.";

/// It leaves room in a question for the words around it. The call's card shows the whole plan.
const SHOWN_BYTES: usize = 16_000;

impl Commands for Plan {
    fn run_command(call: &Call, _: &str, arguments: &str) -> Result<String> {
        let words = |english, chinese| if call.speaks("zh") { chinese } else { english };
        if arguments.eq_ignore_ascii_case("off") {
            set_planning(call, false)?;
            tell_model(call, PLANNING_IS_OVER)?;
            return Ok(words("Planning is off.", "已退出计划模式。").into());
        }
        let plan = json!({
            "type": "string",
            "description": "The steps, the files that they touch and how you will check them, in Markdown.",
        });
        let schema =
            json!({ "type": "object", "properties": { "plan": plan }, "required": ["plan"] });
        // The tool stays after the plan, since taking it back would cost the prompt cache.
        let about = "Once the user has asked for a plan, asks them to accept yours.";
        controls::add_tool(TOOL, about, &schema.to_string())?;
        set_planning(call, true)?;
        tell_model(call, GUIDANCE)?;
        if !arguments.is_empty() {
            sessions::current()?.submit(arguments, WhenBusy::Steer)?;
        }
        Ok(words(
            "Planning: nothing changes until you accept a plan, or send /plan off.",
            "计划模式：在你接受计划或发送 /plan off 之前，不会有任何改动。",
        )
        .into())
    }
}

impl AddedToolRunner for Plan {
    fn run_added_tool(call: &Call, _: &str, arguments: &str) -> Result<String> {
        // A subagent inherits the tool, but only the session that was told to plan has this key.
        if !is_planning(call).get()? {
            return Ok("The user has not asked for a plan. Go on with the task.".into());
        }
        let arguments: Value = parse(arguments)?;
        let plan = clip(arguments["plan"].as_str().unwrap_or_default(), SHOWN_BYTES);
        let question =
            if call.speaks("zh") { "执行这个计划吗？" } else { "Carry out this plan?" };
        if ui::confirm(&format!("{question}\n\n{plan}"))? {
            set_planning(call, false)?;
            return Ok(format!("The user has accepted the plan. {PLANNING_IS_OVER} Carry it out."));
        }
        running_tool::end_turn()?;
        Ok("The user has not accepted the plan. Wait for what they say.".into())
    }
}

fn is_planning(call: &Call) -> Stored<bool> {
    Stored::new(Scope::Session(call.session_id().unwrap_or_default()), "planning")
}

fn set_planning(call: &Call, is_on: bool) -> Result<()> {
    controls::hold_read_only(is_on)?;
    is_planning(call).set(&is_on)
}

fn tell_model(call: &Call, text: &str) -> Result<()> {
    let session = Audience::Session(call.session_id().unwrap_or_default());
    Ok(notices::tell_model(&session, Some("planning"), text)?)
}
