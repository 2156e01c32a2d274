//! Secondary folders for a workspace. The plugin keeps the list and offers it as roots; the host's own
//! tools and confinement do the rest. [`folders`] is the core, which every way in goes through.

mod command;
mod folders;
mod remotes;
mod view;

use sideroom_sdk::{Call, PromptSections, Result, Root, Roots, Section};

use crate::folders::Folder;

struct MultiFolder;

sideroom_sdk::export!(MultiFolder: Roots, PromptSections, Commands, Remotes, Views);

impl Roots for MultiFolder {
    fn roots(call: &Call) -> Result<Vec<Root>> {
        let root = |Folder { path, read_only }| Root { path, writable: !read_only };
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
        Ok(vec![Section { name: folders::SECTION.into(), order: 160, text }])
    }
}

fn folders_of(call: &Call) -> Result<Vec<Folder>> {
    call.workspace().map_or(Ok(Vec::new()), |workspace| folders::stored(&workspace).get())
}
