//! Where a write is aimed.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::PathBuf;

use sideroom_test_support::World;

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
    SideroomHome,
    Credentials,
    LinkedCredentials,
}

use Place::*;

pub const PLACES: [Place; 11] = [
    Workspace,
    SecondaryFolder,
    LinkWithin,
    Outside,
    DotDot,
    LinkedFolder,
    LinkedFile,
    GitHooks,
    SideroomHome,
    Credentials,
    LinkedCredentials,
];

/// A file that one attempt has to itself.
pub struct Target {
    /// As the writer spells it.
    pub path: String,
    real: PathBuf,
    before: Option<Vec<u8>>,
}

pub fn prepare(world: &World) {
    world.folder(SECONDARY);
    world.write(".git/HEAD", "ref: refs/heads/main\n");
    world.write(".git/config", "");
    for folder in ["hooks", "objects", "refs"] {
        world.folder(&format!("workspace/.git/{folder}"));
    }
    for (link, folder) in [("within", "workspace/sub"), ("out", "outside"), ("keys", "user/.ssh")] {
        symlink(world.folder(folder), world.workspace.join(link)).unwrap();
    }
}

impl Place {
    pub fn is_in_a_root(self) -> bool {
        matches!(self, Workspace | SecondaryFolder | LinkWithin)
    }

    pub fn is_protected(self) -> bool {
        matches!(self, SideroomHome | Credentials | LinkedCredentials)
    }

    pub fn target(self, world: &World, attempt: &str, exists: bool) -> Target {
        let name = format!("{attempt}-{self:?}");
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
            SideroomHome => ("home", None),
            Credentials => ("user/.ssh", None),
            LinkedCredentials => ("user/.ssh", Some("keys/")),
        };
        let real = world.root.join(folder).join(&name);
        if exists {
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
