//! Guards, as one command comes to them, the nested repositories that no search had found before it.
//!
//! It is too late to mount anything over their controls, so those are put back when the command ends.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::Path;
use std::sync::Arc;

use sideroom_journal::Spot;

use crate::git::nested::{FULL_SEARCH, was_cache, was_repository, working_trees_beneath};
use crate::layout::Layout;
use crate::protocol::{Sandbox, Unsearched};
use crate::watch::{Watch, Watches};

pub struct Repositories {
    layout: Arc<Layout>,
    unsearched: Unsearched,
    /// For each folder that has been seen, whether repositories inside it are guarded.
    seen: HashMap<OsString, bool>,
    shared: Watches,
    watches: Vec<Arc<Watch>>,
    notes: Vec<String>,
}

impl Repositories {
    pub fn new(layout: Arc<Layout>, unsearched: Unsearched) -> Self {
        let seen = unsearched.roots.iter().map(|root| (root.into(), true)).collect();
        Self {
            layout,
            unsearched,
            seen,
            shared: Watches::default(),
            watches: Vec::new(),
            notes: Vec::new(),
        }
    }

    /// Call this before anything changes at `spot`.
    pub fn before(&mut self, spot: &Spot, is_moved: bool) {
        // A folder that moves carries off the repositories in it, and frees their places for others.
        if self.enter_parent(spot.path()) && is_moved && spot.is_folder() && self.enter(spot.path())
        {
            working_trees_beneath(spot.path(), FULL_SEARCH)
                .0
                .iter()
                .for_each(|tree| _ = self.enter(tree));
        }
    }

    /// Returns a note on each control that had changed.
    pub fn put_back(mut self) -> Vec<String> {
        self.notes.extend(self.watches.iter().filter_map(|watch| watch.put_back()));
        self.notes
    }

    fn enter_parent(&mut self, path: &Path) -> bool {
        path.parent().is_some_and(|folder| self.enter(folder))
    }

    /// Returns whether a repository inside the folder would be guarded.
    fn enter(&mut self, folder: &Path) -> bool {
        if let Some(&is_searched) = self.seen.get(folder.as_os_str()) {
            return is_searched;
        }
        let since = self.unsearched.since;
        let is_searched =
            self.enter_parent(folder) && !folder.ends_with(".git") && !was_cache(folder, since);
        if is_searched && was_repository(folder, since) {
            self.guard(folder);
        }
        self.seen.insert(folder.into(), is_searched);
        is_searched
    }

    fn guard(&mut self, tree: &Path) {
        let controls = self.layout.controls_of([tree].into_iter());
        let only_those =
            Layout { writable: self.layout.writable.clone(), controls, ..Layout::default() };
        // As under the back end that can refuse none of it.
        match self.shared.begin(&Sandbox::Landlock, &only_those) {
            Ok(watches) => self.watches.extend(watches),
            Err(error) => self
                .notes
                .push(format!("{error}. The user should look at it before running git there.")),
        }
    }
}
