//! A skill is a folder with a SKILL.md.

use sideroom_sdk::{Failure, Result, clip, files, read_text};

use crate::front_matter;
use crate::project::Project;

const IN_A_PROJECT: [&str; 2] = [".agents/skills", ".claude/skills"];
const OF_THE_USER: [&str; 3] = ["{sideroom}/skills", "~/.agents/skills", "~/.claude/skills"];

const LONGEST_DESCRIPTION: usize = 1024;

pub struct Skill {
    pub name: String,
    pub description: String,
    folder: String,
}

/// Of two with one name, the one nearer to the workspace.
pub fn find(project: &Project) -> Vec<Skill> {
    let shelves_in = |folder| IN_A_PROJECT.map(|shelf| format!("{folder}/{shelf}"));
    let shelves = project.folders.iter().rev().flat_map(shelves_in);
    let mut skills: Vec<Skill> = Vec::new();
    for shelf in shelves.chain(OF_THE_USER.map(String::from)) {
        for entry in files::list_folder(&shelf).unwrap_or_default() {
            if entry.is_folder
                && let Some(skill) = read(project, format!("{shelf}/{}", entry.name), entry.name)
                && skills.iter().all(|nearer| nearer.name != skill.name)
            {
                skills.push(skill);
            }
        }
    }
    skills
}

pub fn advertise(skills: &[Skill]) -> String {
    if skills.is_empty() {
        return String::new();
    }
    let lines: String =
        skills.iter().map(|it| format!("\n- {}: {}", it.name, it.description)).collect();
    format!(
        "# Skills\n\nWhen a task fits one of these, load it with the `skill` tool first, and follow it.{lines}"
    )
}

pub fn load(skills: &[Skill], name: &str, file: Option<&str>) -> Result<String> {
    let Some(Skill { folder, .. }) = skills.iter().find(|skill| skill.name == name) else {
        let known: Vec<_> = skills.iter().map(|skill| &skill.name).collect();
        let message = format!("There is no skill {name:?}. The skills are: {known:?}.");
        return Err(Failure::new(404, "not-found", message));
    };
    let file = file.unwrap_or("SKILL.md");
    if file.split('/').any(|part| part == "..") {
        return Err(Failure::invalid("`file` must lie within the skill's folder."));
    }
    let missing =
        || Failure::new(404, "not-found", format!("The skill {name} has no file {file}."));
    let text = read_text(&format!("{folder}/{file}"))?.ok_or_else(missing)?;
    // Sideroom's home is shut to every other tool.
    let others = match folder.starts_with('{') {
        true => "Its other files can be read only with this tool's `file`.".into(),
        false => format!("Its other files are in {folder:?}."),
    };
    Ok(format!("{text}\n\n{others}"))
}

fn read(project: &Project, folder: String, folder_name: String) -> Option<Skill> {
    let text = project.read(&format!("{folder}/SKILL.md"))?;
    let Some(description) = front_matter::field(&text, "description") else {
        project.call.warn(&format!(
            "{folder}/SKILL.md was left out: start it with a line `---`, a line `description: when to use it`, and another `---`."
        ));
        return None;
    };
    let name = front_matter::field(&text, "name").unwrap_or(folder_name);
    Some(Skill { name, description: clip(&description, LONGEST_DESCRIPTION).into(), folder })
}
