//! A git repository in the plugin's data folder whose work tree is one of the session's roots.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use sideroom_sdk::exec::{self, Command};
use sideroom_sdk::storage::Scope;
use sideroom_sdk::{Failure, Result, Stored};

use crate::git::{self, Path};

/// Another session's snapshot holds the index only briefly.
const TRIES_AT_A_LOCK: usize = 40;

/// Quicker than an object file for each, but never pruned, so only for the first snapshot. The packs
/// are small because git compares each file with all before it in the same pack.
const INTO_PACKS: [&str; 3] =
    ["core.bigFileThreshold=1", "pack.compression=0", "pack.packSizeLimit=16m"];

/// Stored only once something has gone wrong: the host slows down a call that keeps writing, and a
/// hook has many roots to cover.
#[derive(Default, Serialize, Deserialize)]
struct Mishaps {
    /// How many indexes a killed git has left locked.
    lost_indexes: u32,
    is_too_large: bool,
}

pub struct Shadow {
    pub root: String,
    data_folder: String,
    mishaps: Stored<Mishaps>,
}

pub struct Change {
    pub path: Path,
    is_new: bool,
}

impl Shadow {
    pub fn of(workspace: &str, root: &str) -> Result<Self> {
        let mishaps = Stored::new(Scope::Workspace(workspace.into()), root);
        Ok(Self { root: root.into(), data_folder: exec::data_folder()?, mishaps })
    }

    /// The id of a tree with all that is not ignored. None for a root that has been given up on.
    pub fn snapshot(&self) -> Result<Option<String>> {
        if self.mishaps.get()?.is_too_large {
            return Ok(None);
        }
        match self.write_tree_once_unlocked() {
            Err(failure) if git::was_too_slow(&failure) => {
                self.mishaps.set(&Mishaps { is_too_large: true, ..Mishaps::default() })?;
                let message = format!(
                    "{} is too large for checkpoints, and gets none from now on",
                    self.root
                );
                Err(Failure { message, ..failure })
            }
            tree => tree.map(Some),
        }
    }

    /// Like [`Self::snapshot`], for a root that has had one before.
    pub fn now(&self) -> Result<String> {
        let message = || format!("{} has grown too large for checkpoints", self.root);
        self.snapshot()?.ok_or_else(|| Failure::new(409, "conflict", message()))
    }

    pub fn diff(&self, from: &str, to: &str) -> Result<String> {
        self.git()?
            .args(["-c", "core.quotePath=false", "diff-tree", "-r", "--patch"])
            .args([
                format!("--src-prefix=a{}/", self.root),
                format!("--dst-prefix=b{}/", self.root),
            ])
            .args([from, to])
            .text()
    }

    /// Leaves out the repositories within the root, whose files are not in a snapshot.
    pub fn changes(&self, from: &str, to: &str) -> Result<Vec<Change>> {
        let arguments = ["diff-tree", "-r", "-z", "--name-status", "--ignore-submodules", from, to];
        let fields: Vec<_> = git::split(&self.git()?.args(arguments).output(0..=0)?);
        let change = |pair: &[Path]| Change { is_new: pair[0] == b"A", path: pair[1].clone() };
        Ok(fields.chunks_exact(2).map(change).collect())
    }

    /// Takes the changes back to how `tree` has them, and returns their paths. A file that only seems
    /// new, because the turn took it out of a .gitignore, is the user's and stays.
    pub fn restore(&self, tree: &str, changes: Vec<Change>) -> Result<Vec<Path>> {
        let (mut old, mut new) = (Vec::new(), Vec::new());
        for Change { path, is_new } in changes {
            // Each .gitignore goes back first, so that the rules from before the turn decide.
            if is_new && !path.ends_with(b".gitignore") { new.push(path) } else { old.push(path) }
        }
        self.restore_paths(tree, &old)?;
        let ignored = self.ignored_among(&new)?;
        new.retain(|path| !ignored.contains(path));
        // A restored folder or file may have taken a new one's place.
        let present = self.indexed()?;
        let left_over: Vec<_> =
            new.iter().filter(|path| present.contains(*path)).cloned().collect();
        self.restore_paths(tree, &left_over)?;
        Ok([old, new].concat())
    }

    pub fn prune(&self, kept_trees: impl IntoIterator<Item = String>) -> Result<()> {
        self.git()?.args(["prune", "--expire=1.hour.ago", "--"]).args(kept_trees).text().map(drop)
    }

    fn write_tree_once_unlocked(&self) -> Result<String> {
        for _ in 0..TRIES_AT_A_LOCK {
            match self.write_tree() {
                Err(failure) if git::met_a_lock(&failure) => {}
                tree => return tree,
            }
        }
        self.mishaps.update(|mishaps| {
            mishaps.lost_indexes += 1;
            Ok(())
        })?;
        self.write_tree()
    }

    fn write_tree(&self) -> Result<String> {
        match self.add_all(&[]) {
            Err(failure) if git::found_no_repository(&failure) => {
                git::init(&self.data_folder, &self.repository())?;
                self.add_all(&INTO_PACKS)?;
            }
            added => added?,
        }
        Ok(self.git()?.args(["write-tree"]).text()?.trim().into())
    }

    fn add_all(&self, settings: &[&str]) -> Result<()> {
        let settings = settings.iter().flat_map(|setting| ["-c", setting]);
        // Status 1 says that some file could not be read, and the others were added.
        self.git()?.args(settings).args(["add", "--all", "--ignore-errors"]).output(0..=1).map(drop)
    }

    fn restore_paths(&self, tree: &str, paths: &[Path]) -> Result<()> {
        if paths.is_empty() {
            return Ok(());
        }
        self.git()?
            .args(["--literal-pathspecs", "restore", "--staged", "--worktree", "--source", tree])
            .args(["--pathspec-from-file=-", "--pathspec-file-nul"])
            .input(git::join(paths))
            .text()
            .map(drop)
    }

    fn ignored_among(&self, paths: &[Path]) -> Result<BTreeSet<Path>> {
        let check = self.git()?.args(["check-ignore", "--no-index", "--stdin", "-z"]);
        // Status 1 says that none is.
        Ok(git::split(&check.input(git::join(paths)).output(0..=1)?))
    }

    fn indexed(&self) -> Result<BTreeSet<Path>> {
        Ok(git::split(&self.git()?.args(["ls-files", "-z"]).output(0..=0)?))
    }

    fn repository(&self) -> String {
        format!("{}/roots{}/shadow.git", self.data_folder, self.root)
    }

    fn git(&self) -> Result<Command> {
        let index = format!("{}/index-{}", self.repository(), self.mishaps.get()?.lost_indexes);
        Ok(git::command(&self.root)
            .env("GIT_DIR", self.repository())
            .env("GIT_INDEX_FILE", index)
            .env("GIT_WORK_TREE", &self.root))
    }
}
