//! A subagent is defined by a Markdown file in an `agents` folder.

use agent_files::{Owner, Place, Project, front_matter};
use sideroom_sdk::{Failure, Result, clip};

use crate::tool_limits::ToolLimits;

const LONGEST_DESCRIPTION: usize = 1024;
/// Of the list in the prompt. Past it, a subagent is listed by its name alone.
const MOST_ADVERTISED: usize = 64 * 1024;

pub struct Definition {
    name: String,
    description: String,
    role: String,
    pub tools: ToolLimits,
    pub is_read_only: bool,
    pub model: Option<String>,
}

impl Definition {
    /// None for a file with no description, such as a README.
    fn parse(file: &Place, stem: &str, text: &str) -> Option<Self> {
        let description = front_matter::field(text, "description")?;
        let stem = stem.rsplit('/').next().unwrap_or(stem);
        let name = match &file.owner {
            Owner::Plugin(plugin) => format!("{plugin}:{stem}"),
            _ => front_matter::word(text, "name").unwrap_or_else(|| stem.into()),
        };
        // Only the user chooses where a conversation goes, and at what price.
        let model = front_matter::word(text, "model");
        Some(Self {
            name: clip(&name, 130).into(),
            description: clip(&description, LONGEST_DESCRIPTION).into(),
            role: front_matter::body(text).into(),
            tools: ToolLimits::of_definition(text),
            is_read_only: front_matter::word(text, "permissionMode").is_some_and(|it| it == "plan"),
            model: model.filter(|model| model.contains('/') && file.owner == Owner::User),
        })
    }

    /// What the subagent is told before its task.
    pub fn briefing(&self) -> String {
        format!("You are the subagent {:?}.\n\n{}{}", self.name, self.role, self.tools.explain())
    }
}

/// Of two with one name, the one nearer to the workspace.
pub fn find(project: &Project) -> Vec<Definition> {
    let mut all: Vec<Definition> = Vec::new();
    for (file, stem) in project.shelves("agents").iter().flat_map(|it| project.markdown_in(it)) {
        let Some(text) = project.read(&file) else { continue };
        match Definition::parse(&file, &stem, &text) {
            Some(found) if all.iter().any(|nearer| nearer.name == found.name) => {}
            Some(found) => all.push(found),
            None if stem.to_ascii_lowercase().ends_with("readme") => {}
            None => project.leave_out(
                &file,
                "start it with a line `---`, a line `description: when to use it`, and another `---`.",
            ),
        }
    }
    all
}

pub fn named(project: &Project, name: &str) -> Result<Definition> {
    let all = find(project);
    let known: Vec<_> = all.iter().map(|it| it.name.clone()).collect();
    all.into_iter().find(|it| it.name == name).ok_or_else(|| {
        let message =
            format!("There is no subagent {name:?}. Leave out `agent`, or use one of: {known:?}.");
        Failure::new(404, "not-found", message)
    })
}

pub fn advertise(definitions: &[Definition]) -> String {
    if definitions.is_empty() {
        return String::new();
    }
    let mut text = String::from(
        "# Subagents\n\nWhen a task fits one of these, give its name to `delegate` as `agent`.",
    );
    for Definition { name, description, .. } in definitions {
        text += &match text.len() < MOST_ADVERTISED {
            true => format!("\n- {name}: {description}"),
            false => format!("\n- {name}"),
        };
    }
    text
}
