//! What the user has written for the model. AGENTS.md files and rules go into the prompt, or follow the
//! first call that reaches their part of the tree. Skills go in by name, to be loaded when they are
//! needed. Skills and Markdown prompts are also commands.

mod arguments;
mod commands;
mod instructions;
mod markdown;
mod reach;
mod skills;

use agent_files::{Project, TurnCache};
use serde::Deserialize;
use sideroom_sdk::sessions::{self, WhenBusy};
use sideroom_sdk::tools::Output;
use sideroom_sdk::{
    AddedCommand, Amendment, Call, Caller, CommandList, CommandRunner, Commands, Failure,
    PromptSections, Result, Section, ToolHooks, ToolProvider, parse,
};

use crate::reach::Reach;

struct Instructions;

sideroom_sdk::export!(
    Instructions: PromptSections, ToolProvider, ToolHooks, Commands, CommandList, CommandRunner
);

thread_local! {
    static REACH: TurnCache<Reach> = TurnCache::default();
    static SKILLS: TurnCache<String> = TurnCache::default();
}

fn with_reach<R>(call: &Call, using: impl FnOnce(&mut Reach) -> R) -> R {
    REACH.with(|cache| cache.with(call, || Reach::of(&Project::of(call)), using))
}

impl PromptSections for Instructions {
    fn sections(call: &Call) -> Result<Vec<Section>> {
        let advertise = || skills::advertise(&skills::find(&Project::of(call)));
        let instructions = with_reach(call, |reach| reach.prompt.clone());
        let skills = SKILLS.with(|cache| cache.with(call, advertise, |text| text.clone()));
        Ok(vec![
            Section { name: "agents-md".into(), order: 100, text: instructions },
            Section { name: "skills".into(), order: 120, text: skills },
        ])
    }
}

#[derive(Deserialize)]
struct FileCall {
    path: String,
}

impl ToolHooks for Instructions {
    fn after_tool(call: &Call, _: &str, arguments: &str, output: Output) -> Amendment {
        // What follows any other caller's result never gets to the model.
        let is_reached = matches!(call.caller(), Caller::Model) && !output.is_error;
        let file = parse::<FileCall>(arguments).ok().filter(|_| is_reached);
        let context = file.and_then(|it| with_reach(call, |reach| reach.news(call, &it.path)));
        Amendment { output: None, context }
    }
}

#[derive(Deserialize)]
struct Load {
    name: String,
    file: Option<String>,
}

impl ToolProvider for Instructions {
    fn run_tool(call: &Call, _: &str, arguments: &str) -> Result<String> {
        let Load { name, file } = parse(arguments)?;
        skills::load(&Project::of(call), &name, file.as_deref())
    }
}

impl Commands for Instructions {
    fn run_command(call: &Call, _: &str, _: &str) -> Result<String> {
        let skills = skills::find(&Project::of(call));
        if skills.is_empty() {
            return Ok("No skills. Put one in .agents/skills/NAME/SKILL.md.".into());
        }
        let lines: Vec<_> =
            skills.iter().map(|it| format!("{}: {}", it.name, it.description())).collect();
        Ok(lines.join("\n"))
    }
}

impl CommandList for Instructions {
    fn list_commands(call: &Call, workspace: &str) -> Result<Vec<AddedCommand>> {
        Ok(commands::find(&Project::at(call, workspace)).iter().map(commands::describe).collect())
    }
}

impl CommandRunner for Instructions {
    fn run_added_command(call: &Call, name: &str, arguments: &str) -> Result<String> {
        let project = Project::of(call);
        let command = commands::find(&project).into_iter().find(|it| it.name == name);
        let command = command.ok_or_else(|| Failure::unknown(name))?;
        let message = commands::message(&project, &command, arguments);
        sessions::current()?.submit(&message, WhenBusy::Queue)?;
        Ok(String::new())
    }
}
