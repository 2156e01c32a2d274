//! The files that the user's editor, shell or other agents later run outside any sandbox. Changing one
//! takes an approval.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

/// Each counts in any folder, and so does all that is inside it.
const GUARDED: &[&str] = &[
    ".bash_aliases",
    ".bash_login",
    ".bash_logout",
    ".bash_profile",
    ".bashrc",
    ".claude/hooks",
    ".claude/settings.json",
    ".claude/settings.local.json",
    ".codex/config.toml",
    ".codex/hooks.json",
    ".cursor/hooks.json",
    ".cursor/mcp.json",
    ".devcontainer.json",
    ".devcontainer/devcontainer.json",
    ".dir-locals.el",
    ".envrc",
    ".exrc",
    ".gemini/settings.json",
    ".idea/runConfigurations",
    ".idea/watcherTasks.xml",
    ".idea/workspace.xml",
    ".lefthook.yml",
    ".mcp.json",
    ".mise.toml",
    ".nvim.lua",
    ".opencode/plugin",
    ".opencode/plugins",
    ".pi/extensions",
    ".pre-commit-config.yaml",
    ".profile",
    ".vscode/launch.json",
    ".vscode/mcp.json",
    ".vscode/settings.json",
    ".vscode/tasks.json",
    ".zed/settings.json",
    ".zed/tasks.json",
    ".zlogin",
    ".zprofile",
    ".zshenv",
    ".zshrc",
    "lefthook.yml",
    "mise.toml",
    "opencode.json",
];

/// Nobody opens an editor or a shell in these.
const PACKAGE_FOLDERS: [&str; 2] = ["node_modules", "site-packages"];

/// If a path in a root is a guarded one or lies in one, the folder where that counts. With `is_replaced`, a folder or a link is
/// being put there, which would bring what is beneath it along.
pub fn guarded_in(
    path: &Path,
    root: &Path,
    user_home: Option<&Path>,
    is_replaced: bool,
) -> Option<PathBuf> {
    // Where the home folder lies in the root, each of its hidden entries may be one.
    let in_home = user_home
        .filter(|home| home.starts_with(root))
        .and_then(|home| path.strip_prefix(home).ok());
    if in_home.is_some_and(|rest| rest.as_os_str().as_encoded_bytes().starts_with(b".")) {
        return Some(root.into());
    }
    let inside = path.strip_prefix(root).unwrap_or(path).iter();
    let parts: Vec<_> = inside.take_while(|part| !is_among(part, &PACKAGE_FOLDERS)).collect();
    let start = (0..parts.len()).filter(|&at| may_start_one(parts[at])).find(|&at| {
        GUARDED.iter().any(|guarded| {
            let mut given = parts[at..].iter();
            let is_next =
                |name| given.next().map_or(is_replaced, |it| it.eq_ignore_ascii_case(name));
            guarded.split('/').all(is_next)
        })
    })?;
    Some(root.iter().chain(parts[..start].iter().copied()).collect())
}

/// A quick test that most names fail.
pub fn may_start_one(name: &OsStr) -> bool {
    name.as_encoded_bytes().starts_with(b".") || is_among(name, GUARDED)
}

/// Those at the top of a root, for a back end that cannot ask.
pub fn at_top_of(root: &Path) -> impl Iterator<Item = PathBuf> {
    GUARDED.iter().map(|path| root.join(path))
}

/// Some file systems ignore case.
fn is_among(name: &OsStr, names: &[&str]) -> bool {
    names.iter().any(|it| name.eq_ignore_ascii_case(it))
}
