//! The folders that a session's instructions come from.

use std::path::Path;

use sideroom_sdk::{Call, clip, files, read_text};

const LONGEST_FILE: usize = 64 * 1024;

pub struct Project<'a> {
    pub call: &'a Call,
    /// From the repository's root down to the workspace; outside a repository, just the workspace.
    pub folders: Vec<String>,
}

impl<'a> Project<'a> {
    pub fn of(call: &'a Call) -> Self {
        let workspace = call.workspace().unwrap_or_default();
        let upwards = Path::new(&workspace).ancestors().filter_map(Path::to_str);
        let mut folders: Vec<String> =
            upwards.map(|folder| folder.trim_end_matches('/').into()).collect();
        let is_root =
            |folder: &String| matches!(files::stat(&format!("{folder}/.git")), Ok(Some(_)));
        folders.truncate(folders.iter().position(is_root).unwrap_or(0) + 1);
        folders.reverse();
        Self { call, folders }
    }

    /// The user's own come first, so that the nearest file has the last word.
    pub fn instructions(&self) -> String {
        let mut files = Vec::new();
        if let Some(text) = self.read("{sideroom}/AGENTS.md") {
            files.push(format!("# Instructions from the user, for every project\n\n{text}"));
        }
        for folder in &self.folders {
            files.extend(["AGENTS.md", "CLAUDE.md"].iter().find_map(|name| {
                let path = format!("{folder}/{name}");
                Some(format!("# Instructions from {path:?}\n\n{}", self.read(&path)?))
            }));
        }
        files.join("\n\n")
    }

    /// None if it is missing or empty. Of any other trouble, the user is told.
    pub fn read(&self, path: &str) -> Option<String> {
        let text = read_text(path).unwrap_or_else(|failure| {
            self.call.warn(&format!("{path} was left out: {}", failure.message));
            None
        })?;
        if text.len() > LONGEST_FILE {
            self.call.warn(&format!(
                "The model reads only the first {LONGEST_FILE} bytes of {path}; shorten it."
            ));
        }
        Some(clip(text.trim(), LONGEST_FILE).into_owned()).filter(|text| !text.is_empty())
    }
}
