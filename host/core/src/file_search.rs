//! Completes `@file` mentions.

use std::path::{Path, PathBuf};

use crate::Host;

const OFFERED: usize = 20;
/// Keeps a keystroke quick in a huge folder.
const LOOKED_AT: usize = 50_000;

impl Host {
    /// Best first, each ready to stand in a message. Ignored and hidden files are left out.
    pub async fn complete_mention(&self, workspace: PathBuf, typed: String) -> Vec<String> {
        tokio::task::spawn_blocking(move || search(&workspace, &typed)).await.unwrap_or_default()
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
