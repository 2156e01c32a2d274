//! What the user has written for the model: AGENTS.md files go into the prompt whole, and skills by
//! name, to be loaded when they are needed.

mod front_matter;
mod project;
mod skills;

use std::cell::RefCell;

use serde::Deserialize;
use sideroom_sdk::{Call, Commands, PromptSections, Result, Section, ToolProvider, parse};

use crate::project::Project;

struct Instructions;

sideroom_sdk::export!(Instructions: PromptSections, ToolProvider, Commands);

thread_local! {
    /// The files are read once in a turn, and not before each of its steps.
    static THIS_TURN: RefCell<Option<(String, Vec<Section>)>> = const { RefCell::new(None) };
}

impl PromptSections for Instructions {
    fn sections(call: &Call) -> Result<Vec<Section>> {
        let run = call.run_id();
        if let Some((known_run, sections)) = THIS_TURN.with_borrow(Clone::clone)
            && Some(known_run) == run
        {
            return Ok(sections);
        }
        let project = Project::of(call);
        let skills = skills::find(&project);
        let sections = vec![
            Section { name: "agents-md".into(), order: 100, text: project.instructions() },
            Section { name: "skills".into(), order: 120, text: skills::advertise(&skills) },
        ];
        THIS_TURN.set(run.map(|run| (run, sections.clone())));
        Ok(sections)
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
        skills::load(&skills::find(&Project::of(call)), &name, file.as_deref())
    }
}

impl Commands for Instructions {
    fn run_command(call: &Call, _: &str, _: &str) -> Result<String> {
        let skills = skills::find(&Project::of(call));
        if skills.is_empty() {
            return Ok("No skills. Put one in .agents/skills/NAME/SKILL.md.".into());
        }
        let lines: Vec<_> =
            skills.iter().map(|it| format!("{}: {}", it.name, it.description)).collect();
        Ok(lines.join("\n"))
    }
}
