//! The folders that a workspace's files for agents lie in.

use std::collections::HashSet;
use std::path::Path;

use sideroom_sdk::files::{self, Info};
use sideroom_sdk::{Call, clip};

use crate::{Owner, Place, warn_once};

const LONGEST_FILE: usize = 64 * 1024;
/// How many folders deep a walk goes.
const DEEPEST: usize = 5;
/// How many entries one walk looks at.
const MOST_ENTRIES: usize = 2000;

pub struct Project<'a> {
    pub call: &'a Call,
    pub workspace: String,
    /// From the repository's root down to the workspace; outside a repository, just the workspace.
    pub folders: Vec<Place>,
}

impl<'a> Project<'a> {
    pub fn of(call: &'a Call) -> Self {
        Self::at(call, &call.workspace().unwrap_or_default())
    }

    pub fn at(call: &'a Call, workspace: &str) -> Self {
        let upwards = Path::new(workspace).ancestors().filter_map(Path::to_str);
        let mut folders: Vec<_> = upwards.map(Place::in_project).collect();
        let is_root =
            |folder: &Place| matches!(files::stat(&folder.join(".git").path), Ok(Some(_)));
        folders.truncate(folders.iter().position(is_root).unwrap_or(0) + 1);
        folders.reverse();
        Self { call, workspace: workspace.into(), folders }
    }

    /// The folders that hold one kind of file, such as `skills`. The nearest to the workspace comes first.
    pub fn shelves(&self, kind: &str) -> Vec<Place> {
        let homes = self.folders.iter().rev().cloned().chain([Place::of_user("~")]);
        let own = homes.flat_map(|it| [".agents", ".claude"].map(|name| it.join(name).join(kind)));
        let shippers = files::list_folder("{plugins}").unwrap_or_default().into_iter();
        let shipped = shippers.map(|Info { name, .. }| Place {
            path: format!("{{plugins}}/{name}/{kind}"),
            owner: Owner::Plugin(name),
        });
        own.chain(shipped).collect()
    }

    /// None if it is missing or empty. Of any other trouble, the user is told.
    pub fn read(&self, file: &Place) -> Option<String> {
        let text = file.text().map_err(|failure| self.leave_out(file, &failure.message)).ok()??;
        if text.len() > LONGEST_FILE {
            let path = &file.path;
            self.warn(&format!(
                "The model reads only the first {LONGEST_FILE} bytes of {path}; shorten it."
            ));
        }
        Some(clip(text.trim(), LONGEST_FILE).into_owned()).filter(|text| !text.is_empty())
    }

    /// Visits each entry of a folder, with its path from there, and goes into the folders for which
    /// `visit` returns true. It follows links, and passes over what is hidden.
    pub fn walk(&self, top: &Place, mut visit: impl FnMut(&Place, &str, &Info) -> bool) {
        let (mut pending, mut listed, mut count) = (vec![(top.clone(), 0)], HashSet::new(), 0);
        while let Some((folder, depth)) = pending.pop() {
            let real = folder.real().map_err(|failure| self.leave_out(&folder, &failure.message));
            if !real.is_ok_and(|real| listed.insert(real)) {
                continue;
            }
            let mut inner = Vec::new();
            for entry in files::list_folder(&folder.path).unwrap_or_default() {
                if entry.name.starts_with('.') || entry.name == "node_modules" {
                    continue;
                }
                count += 1;
                if count > MOST_ENTRIES {
                    let path = &top.path;
                    return self.warn(&format!(
                        "Only {MOST_ENTRIES} entries of {path} are read; move the others elsewhere."
                    ));
                }
                let place = folder.join(&entry.name);
                let goes_in = visit(&place, &place.path[top.path.len() + 1..], &entry);
                if goes_in && entry.is_folder && depth < DEEPEST {
                    inner.push((place, depth + 1));
                }
            }
            pending.extend(inner.into_iter().rev());
        }
    }

    /// The Markdown files in and beneath a folder, each with its path from there, less the `.md`.
    pub fn markdown_in(&self, top: &Place) -> Vec<(Place, String)> {
        let mut found = Vec::new();
        self.walk(top, |place, path, entry| {
            let stem = path.rsplit_once('.').filter(|(_, end)| end.eq_ignore_ascii_case("md"));
            let stem = stem.filter(|_| !entry.is_folder);
            found.extend(stem.map(|(stem, _)| (place.clone(), stem.into())));
            true
        });
        found
    }

    pub fn leave_out(&self, place: &Place, why: &str) {
        self.warn(&format!("{} was left out: {why}", place.path));
    }

    pub fn warn(&self, text: &str) {
        warn_once(self.call, text);
    }
}
