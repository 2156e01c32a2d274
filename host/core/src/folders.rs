use std::path::{Path, PathBuf};

use sideroom_agent::blocking;
use sideroom_protocol::Result;

use crate::Host;

const OFFERED: usize = 20;
/// How many entries a search looks at, which keeps a keystroke quick in a huge folder.
const LOOKED_AT: usize = 50_000;

/// Finds folders and files for the user to pick.
pub struct Folders<'a>(pub(crate) &'a Host);

impl Folders<'_> {
    /// The canonical path of an existing folder that tools may use.
    pub fn resolve(&self, path: &Path) -> Result<PathBuf> {
        self.0.parts.agent.folders.existing(path)
    }

    /// Completes an `@file` mention, best first, each ready to stand in a message. Ignored and hidden
    /// files are left out.
    pub async fn complete_mention(&self, workspace: &Path, typed: String) -> Result<Vec<String>> {
        let workspace = self.resolve(workspace)?;
        blocking(move || Ok(search(&workspace, &typed))).await
    }
}

fn search(workspace: &Path, typed: &str) -> Vec<String> {
    let typed = typed.trim_start_matches('"').to_lowercase();
    let entries = ignore::Walk::new(workspace).flatten().take(LOOKED_AT);
    let files = entries.filter(|entry| entry.file_type().is_some_and(|kind| !kind.is_dir()));
    let mut found: Vec<_> = files
        .filter_map(|file| {
            let path = file.path().strip_prefix(workspace).ok()?.to_str()?;
            let (whole, name) = (path.to_lowercase(), file.file_name().to_str()?.to_lowercase());
            let rank = [name.starts_with(&typed), name.contains(&typed), whole.contains(&typed)];
            Some((rank.iter().position(|holds| *holds)?, path.len(), path.to_owned()))
        })
        .collect();
    found.sort();
    let mention = |(.., path): (_, _, String)| match path.contains(char::is_whitespace) {
        true => format!("@\"{path}\""),
        false => format!("@{path}"),
    };
    found.into_iter().take(OFFERED).map(mention).collect()
}
