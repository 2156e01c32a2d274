//! The folders that a session's instructions come from.

use std::path::Path;

use sideroom_sdk::notices::{self, Audience};
use sideroom_sdk::{Call, Level, clip, files};

const LONGEST_FILE: usize = 64 * 1024;

pub struct Project {
    session: String,
    /// From the repository's root down to the workspace; outside a repository, just the workspace.
    pub folders: Vec<String>,
}

impl Project {
    pub fn of(call: &Call) -> Self {
        let workspace = call.workspace().unwrap_or_default();
        let upwards = Path::new(&workspace).ancestors().filter_map(Path::to_str);
        let mut folders: Vec<String> =
            upwards.map(|folder| folder.trim_end_matches('/').into()).collect();
        let is_root =
            |folder: &String| matches!(files::stat(&format!("{folder}/.git")), Ok(Some(_)));
        folders.truncate(folders.iter().position(is_root).unwrap_or(0) + 1);
        folders.reverse();
        Self { session: call.session_id().unwrap_or_default(), folders }
    }

    /// The user's own come first, so that the nearest file has the last word.
    pub fn instructions(&self) -> String {
        let own = self
            .read("{sideroom}/AGENTS.md")
            .map(|text| ("the user, for every project".into(), text));
        let in_folder = |folder| {
            let mut paths =
                ["AGENTS.md", "CLAUDE.md"].into_iter().map(|name| format!("{folder}/{name}"));
            paths.find_map(|path| Some((format!("{path:?}"), self.read(&path)?)))
        };
        let label =
            |(source, text): (String, String)| format!("# Instructions from {source}\n\n{text}");
        let all: Vec<_> =
            own.into_iter().chain(self.folders.iter().filter_map(in_folder)).map(label).collect();
        all.join("\n\n")
    }

    /// None if it is missing or empty. Of any other trouble, the user is told.
    pub fn read(&self, path: &str) -> Option<String> {
        let text = sideroom_sdk::read_text(path).unwrap_or_else(|failure| {
            self.warn(&format!("{path} was left out: {}", failure.message));
            None
        })?;
        if text.len() > LONGEST_FILE {
            self.warn(&format!(
                "The model reads only the first {LONGEST_FILE} bytes of {path}; shorten it."
            ));
        }
        Some(clip(text.trim(), LONGEST_FILE).into_owned()).filter(|text| !text.is_empty())
    }

    pub fn warn(&self, text: &str) {
        // Past a call's share of notices, the rest go unsaid.
        let _ = notices::tell_user(&Audience::Session(self.session.clone()), Level::Warning, text);
    }
}
