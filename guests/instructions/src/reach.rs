//! Which instructions the model has from the start, and which it gets once its work reaches a file.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use agent_files::{Place, Project, is_news};
use sideroom_sdk::storage::Scope;
use sideroom_sdk::{Call, facts, workspaces};

use crate::instructions::{Gatherer, Given, Instruction};

/// The host cuts what a hook adds to a result at 32 KiB.
const MOST_WITH_A_RESULT: usize = 28 * 1024;

/// What one turn knows.
pub struct Reach {
    pub prompt: String,
    workspace: String,
    given: Given,
    /// Those that wait for a file which they apply to, and that this turn has not come to yet.
    waiting: Vec<Instruction>,
    /// The same for each of the workspace's subfolders that this turn has been in.
    in_subfolders: HashMap<String, Vec<Instruction>>,
}

impl Reach {
    /// The user's own come first, so that the nearest file has the last word.
    pub fn of(project: &Project) -> Self {
        let mut gatherer = Gatherer { project, given: Given::default(), found: Vec::new() };
        gatherer.add_the_users();
        project.folders.iter().for_each(|folder| gatherer.add_folder(folder));
        let Gatherer { given, found, .. } = gatherer;
        let (always, waiting): (Vec<_>, _) = found.into_iter().partition(|it| it.globs.is_empty());
        let prompt = always.into_iter().map(|it| it.text).collect::<Vec<_>>().join("\n\n");
        let workspace = project.workspace.clone();
        Self { prompt, workspace, given, waiting, in_subfolders: HashMap::new() }
    }

    /// The instructions for a file that the session's model has not been given yet.
    pub fn news(&mut self, call: &Call, path: &str) -> Option<String> {
        let is_absolute = path.starts_with('/') || path.starts_with("~/");
        let path = if is_absolute { path.into() } else { format!("{}/{path}", self.workspace) };
        let file = workspaces::normalize(&path).ok()?;
        let applies = |it: &mut Instruction| applies_to(it, &file);
        let mut due: Vec<_> = self.waiting.extract_if(.., applies).collect();
        for folder in self.folders_down_to(&file) {
            let own = self.in_subfolders.entry(folder).or_insert_with_key(|folder| {
                let (workspace, folders) = (self.workspace.clone(), Vec::new());
                let project = &Project { call, workspace, folders };
                let mut gatherer = Gatherer { project, given: self.given.clone(), found: vec![] };
                gatherer.add_folder(&Place::in_project(&self.workspace).with_path(folder.clone()));
                gatherer.found
            });
            due.extend(own.extract_if(.., applies));
        }
        let (session, mut seen) = (Scope::Session(call.session_id()?), HashSet::new());
        // A summary may have left out what was given before it.
        let since_compaction = |text| format!("{}:{text}", facts::compactions().unwrap_or(0));
        due.retain(|it| {
            seen.insert(it.path.clone()) && is_news(&session, &since_compaction(it.text.clone()))
        });
        (!due.is_empty()).then(|| announce(&file, due))
    }

    /// The folders between the workspace and a file.
    fn folders_down_to(&self, file: &str) -> Vec<String> {
        let is_below = |it: &&Path| it.starts_with(&self.workspace) && **it != *self.workspace;
        let upwards = Path::new(file).ancestors().skip(1).take_while(is_below);
        let mut folders: Vec<_> = upwards.map(|it| it.to_string_lossy().into_owned()).collect();
        folders.reverse();
        folders
    }
}

fn applies_to(Instruction { globs, base, .. }: &Instruction, file: &str) -> bool {
    let Some(path) = Path::new(file).strip_prefix(base).ok().and_then(Path::to_str) else {
        return false;
    };
    // A glob that matches a folder applies to all in it.
    let matches = |glob: &String| {
        let glob = glob.trim_start_matches("./").trim_matches('/');
        let mut places = Path::new(path).ancestors().filter_map(Path::to_str);
        places.any(|place| !place.is_empty() && fast_glob::glob_match(glob, place))
    };
    let (exceptions, wanted): (Vec<_>, Vec<_>) = globs.iter().partition(|it| it.starts_with('!'));
    let is_excepted = exceptions.iter().any(|glob| matches(&glob[1..].into()));
    !is_excepted && (wanted.is_empty() || wanted.into_iter().any(matches))
}

fn announce(file: &str, due: Vec<Instruction>) -> String {
    let mut all = format!("These instructions also apply to {file:?} and to files like it.");
    for Instruction { path, text, .. } in due {
        all += &match all.len() + text.len() <= MOST_WITH_A_RESULT {
            true => format!("\n\n{text}"),
            false => format!("\n\nThose in {path:?} are too long to give here. Read that file."),
        };
    }
    all
}
