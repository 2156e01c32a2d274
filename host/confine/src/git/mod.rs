//! The files that decide which code git runs. The user's next `git status` is not confined, so
//! whoever writes one of these has left the sandbox.

mod change;
mod config;
pub(crate) mod nested;

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::fs;
use std::path::{Component, Path, PathBuf};

#[cfg(target_os = "linux")]
pub(crate) use self::change::with_uses_renamed;
pub(crate) use self::config::Named;
pub(crate) use self::nested::Nested;
use crate::layout::Layout;
use crate::paths::resolve_or_keep;

/// In a repository's git folder.
const CONTROLS: [&str; 4] = ["hooks", "config", "config.worktree", "commondir"];
const HISTORY: &[&str] = &[
    "HEAD",
    "index",
    "info",
    "lfs",
    "logs",
    "modules",
    "objects",
    "packed-refs",
    "refs",
    "reftable",
    "shallow",
    "worktrees",
];
/// In `worktrees/NAME` of a git folder.
const WORKTREE_CONTROLS: [&str; 3] = ["config.worktree", "commondir", "gitdir"];
const LONGEST_POINTER: u64 = 8192;
/// A submodule's git folder is named for its path, so it may lie several folders down.
const DEEPEST_SUBMODULE: usize = 8;

/// The main git folder, if `root` is a linked worktree and that folder points back at it.
pub(crate) fn shared_folder(root: &Path) -> Option<PathBuf> {
    let dot_git = root.join(".git");
    let folder = follow(&dot_git, "gitdir: ")?;
    follow(&folder.join("commondir"), "").filter(|common| {
        folder.parent() == Some(&common.join("worktrees"))
            && common.join("HEAD").is_file()
            && common.join("objects").is_dir()
            && follow(&folder.join("gitdir"), "").as_ref() == Some(&dot_git)
    })
}

/// Whether a path in a git folder is a part of what the repository cannot do without.
pub(crate) fn is_history(path: &Path, git_folder: &Path) -> bool {
    let first = path.strip_prefix(git_folder).ok().and_then(|inside| inside.iter().next());
    first.is_none_or(|name| HISTORY.iter().chain(&CONTROLS).any(|it| name == *it))
        && !is_temporary(path)
}

/// Libraries for git make and remove such files too.
pub(crate) fn is_temporary(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().as_encoded_bytes();
    name.ends_with(b".lock") || name.ends_with(b".tmp") || name.starts_with(b"tmp_")
}

/// Whether a control holds a repository's own settings.
pub(crate) fn is_settings_file(path: &Path) -> bool {
    path.ends_with("config") && path.with_file_name("HEAD").is_file()
}

/// The key of a setting that differs between two texts of this file, and could make git run code.
pub(crate) fn risky_change(file: &Path, old: &[u8], new: &[u8], layout: &Layout) -> Option<String> {
    let tree =
        file.ancestors().find(|it| it.ends_with(".git")).and_then(Path::parent).unwrap_or(file);
    change::risky_difference(old, new, |remote| {
        // A relative one starts from whichever working tree the user is in.
        let mut starts = layout.writable.iter().map(PathBuf::as_path).chain([tree]);
        starts.any(|start| passes_through_root(start, &sideroom_api::expand_home(remote), layout))
    })
}

/// Whether a command could change where a path leads, or what is there.
fn passes_through_root(start: &Path, path: &Path, layout: &Layout) -> bool {
    let is_changeable = |step: &Path| {
        layout.is_in_writable_root(step) || ["/dev", "/proc"].iter().any(|it| step.starts_with(it))
    };
    let mut reached = start.to_owned();
    for part in path.components() {
        let step = reached.join(part);
        reached = resolve_or_keep(&step);
        if matches!(part, Component::Normal(_)) && is_changeable(&step) {
            return true;
        }
    }
    // Git also tries the path with this ending.
    is_changeable(&reached) || is_changeable(&reached.with_added_extension("git"))
}

/// What must not change for those of these folders that are working trees. Some of it does not
/// exist, and must stay that way.
pub(crate) fn controls_of<'a>(trees: impl Iterator<Item = &'a Path>) -> BTreeSet<PathBuf> {
    let mut controls = Controls::default();
    let mut everywhere = None;
    for tree in trees.collect::<BTreeSet<_>>() {
        if let Ok(dot_git) = tree.join(".git").symlink_metadata() {
            let named = everywhere.get_or_insert_with(Named::everywhere).clone();
            controls.add_repository(tree, dot_git.is_dir(), named);
        }
    }
    controls.0
}

#[derive(Default)]
struct Controls(BTreeSet<PathBuf>);

impl Controls {
    fn add_repository(&mut self, tree: &Path, holds_git_folder: bool, mut named: Named) {
        let dot_git = tree.join(".git");
        if !holds_git_folder {
            self.add_control(dot_git.clone());
        }
        let folder = follow(&dot_git, "gitdir: ").or_else(|| dot_git.canonicalize().ok());
        let Some(folder) = folder.filter(|folder| folder.is_dir()) else { return };
        let common = follow(&folder.join("commondir"), "");
        if let Some(common) = &common {
            self.add_git_folder(common, 0);
        }
        if common.is_none() || shared_folder(tree).is_none() {
            self.add_git_folder(&folder, 0);
        }

        let common = common.as_ref().unwrap_or(&folder);
        named.read(&common.join("config"));
        named.read(&folder.join("config.worktree"));
        named.included.iter().for_each(|file| self.add_named(file, tree));
        self.add_linked_hooks(&common.join("hooks"), tree);
        for hooks in named.hooks.iter().map(|hooks| tree.join(hooks)) {
            // Husky's hooks only run those of the same names in the folder above.
            let husky = hooks.parent().filter(|_| hooks.ends_with(".husky/_"));
            self.add_named(husky.unwrap_or(&hooks), tree);
            self.add_linked_hooks(&hooks, tree);
        }
    }

    fn add_linked_hooks(&mut self, folder: &Path, tree: &Path) {
        for hook in fs::read_dir(folder).into_iter().flatten().flatten() {
            if hook.file_type().is_ok_and(|kind| kind.is_symlink())
                && let Ok(target) = hook.path().read_link()
            {
                self.add_named(&folder.join(target), tree);
            }
        }
    }

    /// Adds where `path` leads, and each link in the tree on the way there.
    fn add_named(&mut self, path: &Path, tree: &Path) {
        let real = resolve_or_keep(path);
        // Guarding the whole tree would leave nothing to work on.
        if tree.starts_with(&real) {
            return;
        }
        if real != path {
            let links = path.ancestors().filter(|step| step.is_symlink());
            let links = links
                .filter_map(|link| Some(resolve_or_keep(link.parent()?).join(link.file_name()?)));
            self.0.extend(links.filter(|link| link.starts_with(tree)));
        }
        self.0.insert(real);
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
            self.0.extend(path.canonicalize());
        }
        self.0.insert(path);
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
