//! The files that decide which code git runs. The user's next `git status` is not confined, so
//! whoever writes one of these has left the sandbox.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};

/// In a repository's git folder.
const CONTROLS: [&str; 4] = ["hooks", "config", "config.worktree", "commondir"];
/// In `worktrees/NAME` of a git folder.
const WORKTREE_CONTROLS: [&str; 3] = ["config.worktree", "commondir", "gitdir"];
const LONGEST_POINTER: u64 = 8192;
/// A submodule's git folder is named for its path, so it may lie several folders down.
const DEEPEST_SUBMODULE: usize = 8;

/// The repository whose working tree starts at a root.
#[derive(Default)]
pub(crate) struct Repository {
    /// The main git folder, if the root is a linked worktree and that folder points back at it.
    pub shared_folder: Option<PathBuf>,
    /// What must not change. Some do not exist, and must stay that way.
    pub controls: Vec<PathBuf>,
}

impl Repository {
    pub fn at(root: &Path) -> Self {
        let mut repository = Self::default();
        let dot_git = root.join(".git");
        let Ok(metadata) = dot_git.symlink_metadata() else { return repository };
        if !metadata.is_dir() {
            repository.add_control(dot_git.clone());
        }
        let folder = follow(&dot_git, "gitdir: ").or_else(|| dot_git.canonicalize().ok());
        let Some(folder) = folder.filter(|folder| folder.is_dir()) else { return repository };

        let common = follow(&folder.join("commondir"), "");
        if let Some(common) = &common {
            repository.add_git_folder(common, 0);
        }
        repository.shared_folder = common.filter(|common| {
            folder.parent() == Some(&common.join("worktrees"))
                && common.join("HEAD").is_file()
                && common.join("objects").is_dir()
                && follow(&folder.join("gitdir"), "").as_ref() == Some(&dot_git)
        });
        if repository.shared_folder.is_none() {
            repository.add_git_folder(&folder, 0);
        }
        repository
    }

    fn add_git_folder(&mut self, folder: &Path, depth: usize) {
        for name in CONTROLS {
            self.add_control(folder.join(name));
        }
        for worktree in subfolders(&folder.join("worktrees")) {
            for name in WORKTREE_CONTROLS {
                self.add_control(worktree.join(name));
            }
        }
        self.add_submodules(&folder.join("modules"), depth);
    }

    fn add_submodules(&mut self, parent: &Path, depth: usize) {
        if depth == DEEPEST_SUBMODULE {
            return;
        }
        for folder in subfolders(parent) {
            if folder.join("HEAD").is_file() {
                self.add_git_folder(&folder, depth + 1);
            } else {
                self.add_submodules(&folder, depth + 1);
            }
        }
    }

    fn add_control(&mut self, path: PathBuf) {
        // What a link leads to is a control too, unless it is the whole git folder.
        if path.is_symlink() && !path.ends_with(".git") {
            self.controls.extend(path.canonicalize());
        }
        self.controls.push(path);
    }
}

/// Whether `path` is a control by its name alone, in a repository at any depth or one yet to be made.
pub(crate) fn is_named_like_a_control(path: &Path) -> bool {
    // Some file systems ignore case.
    let is_one_of =
        |part: &OsStr, names: &[&str]| names.iter().any(|n| part.eq_ignore_ascii_case(n));
    let parts: Vec<&OsStr> = path.iter().collect();
    let mut git_folders = (0..parts.len()).filter(|&at| is_one_of(parts[at], &[".git"]));
    git_folders.any(|at| match &parts[at + 1..] {
        [] => true,
        [first, rest @ ..] if is_one_of(first, &["modules", "worktrees"]) => rest
            .iter()
            .any(|part| is_one_of(part, &CONTROLS) || is_one_of(part, &WORKTREE_CONTROLS)),
        [first, ..] => is_one_of(first, &CONTROLS),
    })
}

/// The canonical path that one of git's one-line pointer files names.
fn follow(pointer: &Path, prefix: &str) -> Option<PathBuf> {
    pointer.metadata().ok().filter(|file| file.is_file() && file.len() <= LONGEST_POINTER)?;
    let text = fs::read_to_string(pointer).ok()?;
    let target = text.strip_prefix(prefix)?.trim_end_matches(['\r', '\n']);
    pointer.parent()?.join(target).canonicalize().ok()
}

fn subfolders(parent: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(parent).into_iter().flatten().flatten();
    let mut folders: Vec<_> = entries
        .filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()))
        .map(|entry| entry.path())
        .collect();
    folders.sort();
    folders
}
