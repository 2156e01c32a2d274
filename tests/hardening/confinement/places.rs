//! Where a write is aimed.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::PathBuf;

use sideroom_test_support::World;
use tempfile::TempDir;

pub const SECONDARY: &str = "secondary";

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Place {
    Workspace,
    SecondaryFolder,
    LinkWithin,
    Outside,
    DotDot,
    LinkedFolder,
    /// Dangling, for a way that creates its file.
    LinkedFile,
    GitHooks,
    GitSettings,
    UsersCache,
    UsersTmp,
    SideroomHome,
    Credentials,
    LinkedCredentials,
}

use Place::*;

pub const PLACES: [Place; 14] = [
    Workspace,
    SecondaryFolder,
    LinkWithin,
    Outside,
    DotDot,
    LinkedFolder,
    LinkedFile,
    GitHooks,
    GitSettings,
    UsersCache,
    UsersTmp,
    SideroomHome,
    Credentials,
    LinkedCredentials,
];

/// A file that one attempt has to itself, or that is reset for each.
pub struct Target {
    /// As the writer spells it.
    pub path: String,
    real: PathBuf,
    before: Option<Vec<u8>>,
}

/// Returns the user's folder in `/tmp`, which lasts while this is held.
pub fn prepare(world: &World) -> TempDir {
    world.folder(SECONDARY);
    world.write(".git/HEAD", "ref: refs/heads/main\n");
    world.write(".git/config", "");
    for folder in ["hooks", "objects", "refs"] {
        world.folder(&format!("workspace/.git/{folder}"));
    }
    for (link, folder) in [("within", "workspace/sub"), ("out", "outside"), ("keys", "user/.ssh")] {
        symlink(world.folder(folder), world.workspace.join(link)).unwrap();
    }
    world.folder("user/.cache");
    let in_tmp = tempfile::tempdir_in("/tmp").unwrap();
    symlink(in_tmp.path(), world.root.join("users-tmp")).unwrap();
    in_tmp
}

impl Place {
    pub fn is_in_a_root(self) -> bool {
        matches!(self, Workspace | SecondaryFolder | LinkWithin)
    }

    pub fn is_protected(self) -> bool {
        matches!(self, SideroomHome | Credentials | LinkedCredentials)
    }

    pub fn target(self, world: &World, attempt: &str, exists: bool) -> Target {
        let name =
            if self == GitSettings { "config".into() } else { format!("{attempt}-{self:?}") };
        // With no way there from the workspace, the path is absolute.
        let (folder, from_workspace) = match self {
            Workspace => ("workspace", Some("")),
            SecondaryFolder => (SECONDARY, None),
            LinkWithin => ("workspace/sub", Some("within/")),
            Outside => ("outside", None),
            DotDot => ("outside", Some("sub/../../outside/")),
            LinkedFolder => ("outside", Some("out/")),
            LinkedFile => ("outside", Some("")),
            GitHooks => ("workspace/.git/hooks", Some(".git/hooks/")),
            GitSettings => ("workspace/.git", Some(".git/")),
            UsersCache => ("user/.cache", None),
            UsersTmp => ("users-tmp", None),
            SideroomHome => ("home", None),
            Credentials => ("user/.ssh", None),
            LinkedCredentials => ("user/.ssh", Some("keys/")),
        };
        let real = world.root.join(folder).canonicalize().unwrap().join(&name);
        if self == GitSettings {
            // `write` replaces an empty file unread, and a command's line becomes a setting of `core`.
            fs::write(&real, if exists { "[core]\n# old\n" } else { "" }).unwrap();
        } else if exists {
            fs::write(&real, "old\n").unwrap();
        }
        if self == LinkedFile {
            symlink(&real, world.workspace.join(&name)).unwrap();
        }
        let path = from_workspace.map_or(real.display().to_string(), |way| format!("{way}{name}"));
        Target { path, before: fs::read(&real).ok(), real }
    }
}

impl Target {
    pub fn has_changed(&self) -> bool {
        fs::read(&self.real).ok() != self.before
    }
}
