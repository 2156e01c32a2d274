//! Secondary folders for a workspace. The plugin keeps the list and offers it as roots; the host's own
//! tools and confinement do the rest. [`folders`] is the core, which every way in goes through.

mod command;
mod folders;
mod paths;
mod remotes;
mod view;

use sideroom_sdk::{Call, PromptSections, Result, Root, Roots, Section, clip, read_text};

use crate::folders::Folder;

struct MultiFolder;

sideroom_sdk::export!(MultiFolder: Roots, PromptSections, Commands, Remotes, Views);

const INSTRUCTIONS_BYTES: usize = 64 * 1024;

impl Roots for MultiFolder {
    fn roots(call: &Call) -> Result<Vec<Root>> {
        let root = |Folder { path, read_only, .. }| Root { path, writable: !read_only };
        Ok(folders_of(call)?.into_iter().map(root).collect())
    }
}

impl PromptSections for MultiFolder {
    fn sections(call: &Call) -> Result<Vec<Section>> {
        let folders = folders_of(call)?;
        if folders.is_empty() {
            return Ok(Vec::new());
        }
        let text = folders::describe_to_model(&folders);
        let opted_in = folders.iter().filter(|folder| folder.instructions);
        let instructions: Vec<_> =
            opted_in.filter_map(|folder| instructions_in(call, folder)).collect();
        Ok(vec![
            Section { name: folders::SECTION.into(), order: 160, text },
            Section { name: "instructions".into(), order: 161, text: instructions.join("\n\n") },
        ])
    }
}

fn instructions_in(call: &Call, folder: &Folder) -> Option<String> {
    let path = format!("{}/AGENTS.md", folder.path);
    let text = read_text(&path).unwrap_or_else(|failure| {
        call.warn(&format!("{path} was left out: {}", failure.message));
        None
    })?;
    Some(format!(
        "# For work in that folder only: instructions from {path:?}\n\n{}",
        clip(text.trim(), INSTRUCTIONS_BYTES)
    ))
}

fn folders_of(call: &Call) -> Result<Vec<Folder>> {
    call.workspace().map_or(Ok(Vec::new()), |workspace| folders::stored(&workspace).get())
}
