//! A skill is a folder with a SKILL.md.

use agent_files::{Owner, Place, Project, front_matter};
use sideroom_sdk::{Failure, Result, clip};

use crate::arguments::with_folders;

const LONGEST_DESCRIPTION: usize = 1536;
/// Of the list in the prompt. Past it, a skill is listed by its name alone.
const MOST_ADVERTISED: usize = 64 * 1024;

/// A skill's SKILL.md, or a command's file.
pub struct Prompt {
    pub name: String,
    /// With its front matter.
    pub text: String,
    /// None for a command, which is only a file.
    pub folder: Option<Place>,
}

impl Prompt {
    /// One that a plugin ships is named `PLUGIN:NAME`.
    pub fn new(name: &str, owner: &Owner, text: String, folder: Option<Place>) -> Self {
        let name = match owner {
            Owner::Plugin(plugin) => format!("{plugin}:{name}"),
            _ => name.into(),
        };
        Self { name, text, folder }
    }

    /// With no `description`, it is the first line.
    pub fn description(&self) -> String {
        let first_line = || front_matter::body(&self.text).lines().next().unwrap_or_default();
        let own = front_matter::field(&self.text, "description");
        let own = own.unwrap_or_else(|| first_line().trim_start_matches(['#', ' ']).into());
        let parts = [own].into_iter().chain(front_matter::field(&self.text, "when_to_use"));
        clip(&parts.collect::<Vec<_>>().join(" "), LONGEST_DESCRIPTION).into()
    }

    /// Any value but a clear no keeps it from the model.
    fn is_for_the_model(&self) -> bool {
        let key = "disable-model-invocation";
        front_matter::word(&self.text, key).is_none()
            || front_matter::flag(&self.text, key) == Some(false)
    }
}

/// Of two with one name, the one nearer to the workspace.
pub fn find(project: &Project) -> Vec<Prompt> {
    let mut shelves = project.shelves("skills");
    let in_project = shelves.iter().take_while(|it| matches!(it.owner, Owner::Project(_))).count();
    shelves.insert(in_project, Place::of_user("{sideroom}/skills"));
    let mut skills: Vec<Prompt> = Vec::new();
    for shelf in shelves {
        // A folder with no SKILL.md may be a group of skills.
        project.walk(&shelf, |folder, _, entry| {
            if !entry.is_folder || folder.real().is_err() {
                return true;
            }
            let read = |name| project.read(&folder.join(name));
            let Some(text) = read("SKILL.md").or_else(|| read("skill.md")) else { return true };
            // Consent has named a plugin's skill by its folder.
            let is_shipped = matches!(folder.owner, Owner::Plugin(_));
            let name = front_matter::word(&text, "name").filter(|_| !is_shipped);
            let name = clip(name.as_ref().unwrap_or(&entry.name), 64).into_owned();
            let skill = Prompt::new(&name, &folder.owner, text, Some(folder.clone()));
            if skills.iter().all(|nearer| nearer.name != skill.name) {
                skills.push(skill);
            }
            false
        });
    }
    skills
}

pub fn advertise(skills: &[Prompt]) -> String {
    let mut lines = String::new();
    for skill in skills.iter().filter(|skill| skill.is_for_the_model()) {
        lines += &match lines.len() < MOST_ADVERTISED {
            true => format!("\n- {}: {}", skill.name, skill.description()),
            false => format!("\n- {}", skill.name),
        };
    }
    if lines.is_empty() {
        return lines;
    }
    format!(
        "# Skills\n\nWhen a task fits one of these, load it with the `skill` tool first, and follow it.{lines}"
    )
}

pub fn load(project: &Project, name: &str, file: Option<&str>) -> Result<String> {
    let skills = find(project);
    let Some(skill @ Prompt { folder: Some(folder), .. }) =
        skills.iter().find(|it| it.name == name)
    else {
        let known = skills.iter().filter(|it| it.is_for_the_model()).map(|it| &it.name);
        let known: Vec<_> = known.collect();
        let message = format!("There is no skill {name:?}. The skills are: {known:?}.");
        return Err(Failure::new(404, "not-found", message));
    };
    let file = file.map(|it| it.trim_start_matches("./")).filter(|it| !it.is_empty());
    if file.is_some_and(|file| file.split('/').any(|part| matches!(part, "" | "." | ".."))) {
        return Err(Failure::invalid("`file` must lie within the skill's folder."));
    }
    // Once the user has started such a skill, the model needs its other files.
    let text = match file.filter(|file| !file.eq_ignore_ascii_case("SKILL.md")) {
        Some(file) => folder.join(file).text()?.ok_or_else(|| {
            Failure::new(404, "not-found", format!("The skill {name} has no file {file}."))
        })?,
        None if skill.is_for_the_model() => with_folders(&skill.text, project, Some(folder)),
        None => {
            let why = format!("Only the user can start the skill {name}, as a slash command.");
            return Err(Failure::new(403, "denied", why));
        }
    };
    Ok(format!("{text}\n\n{}", whereabouts(name, folder)))
}

/// Tells the model how to get at a skill's other files.
pub fn whereabouts(name: &str, folder: &Place) -> String {
    match folder.real() {
        Ok(real) if !folder.is_aliased() => format!("This skill's other files are in {real:?}."),
        _ => format!(
            "This skill's other files can be read only as the `file` of the `skill` tool, under the name {name:?}."
        ),
    }
}
