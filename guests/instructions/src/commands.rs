//! Each skill, and each Markdown file in a `commands` folder, is a command that sends its text.

use agent_files::{Project, front_matter};
use sideroom_sdk::AddedCommand;

use crate::arguments::{with_arguments, with_folders};
use crate::skills::{self, Prompt};

/// The host takes no more from one plugin.
const MOST: usize = 1000;

const NOT_RUN: &str = "The shell commands that are marked with `!` above have not been run. Where you \
    need the output of one, run it with `bash`.";

/// Each under the name that the user types. A skill wins over a file of the same name.
pub fn find(project: &Project) -> Vec<Prompt> {
    let mut all = skills::find(project);
    for (file, stem) in project.shelves("commands").iter().flat_map(|it| project.markdown_in(it)) {
        let prompt = |text| Prompt::new(&stem.replace('/', ":"), &file.owner, text, None);
        all.extend(project.read(&file).map(prompt));
    }
    all.retain(|it| front_matter::flag(&it.text, "user-invocable") != Some(false));
    let mut commands: Vec<Prompt> = Vec::new();
    for prompt in all {
        let name = typable(&prompt.name);
        if commands.len() < MOST && commands.iter().all(|nearer| nearer.name != name) {
            commands.push(Prompt { name, ..prompt });
        }
    }
    commands
}

pub fn describe(command: &Prompt) -> AddedCommand {
    let usage = front_matter::field(&command.text, "argument-hint").unwrap_or_default();
    AddedCommand { name: command.name.clone(), usage, description: command.description() }
}

/// What a command sends. It runs nothing and attaches no file, so all that it leads to passes the
/// session's guards.
pub fn message(
    project: &Project,
    Prompt { name, text, folder }: &Prompt,
    arguments: &str,
) -> String {
    let body = with_folders(front_matter::body(text), project, folder.as_ref());
    let mut parts = vec![with_arguments(&body, &front_matter::words(text, "arguments"), arguments)];
    let runs_commands = |word: &str| word.starts_with("!`") || word == "```!";
    parts.extend(body.split_whitespace().any(runs_commands).then(|| NOT_RUN.into()));
    parts.extend(folder.iter().map(|folder| skills::whereabouts(name, folder)));
    parts.join("\n\n")
}

/// Makes `Code-Review` of `Code Review`.
fn typable(name: &str) -> String {
    let words = name.split(|it: char| !it.is_alphanumeric() && !"-_.:".contains(it));
    let name = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-");
    name.trim_start_matches(|it: char| !it.is_alphanumeric()).into()
}
