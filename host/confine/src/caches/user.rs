//! The folders where tools keep what they fetch and build.

use std::path::{Path, PathBuf};

use crate::home::variable;
use crate::paths::{is_canonical, resolve_or_keep};
use crate::temporary::TMP;

/// How a tool is told of another folder.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Pointer {
    Variable(&'static str),
    /// A variable, and the part of its folder that is the cache.
    Above(&'static str, &'static str),
    /// A variable of options, and the start of the option.
    Option(&'static str, &'static str),
}

use Pointer::{Above, Variable};

/// Each folder from the home folder, and those of its parts that are known to hold no secret. Commands
/// start from the user's copy of those, where the back end can do that.
const USUAL: &[(&str, Pointer, &[&str])] = &[
    (
        ".cache",
        Variable("XDG_CACHE_HOME"),
        &[
            "ccache",
            "deno",
            "go-build",
            "node",
            "node-gyp",
            "pip",
            "pnpm",
            "pre-commit",
            "pypoetry",
            "uv",
            "yarn",
            "zig",
        ],
    ),
    (".local/share", Variable("XDG_DATA_HOME"), &["pnpm/store"]),
    (".local/state", Variable("XDG_STATE_HOME"), &[]),
    (".bun/install/cache", Variable("BUN_INSTALL_CACHE_DIR"), &[""]),
    (".cargo", Variable("CARGO_HOME"), &["git", "registry"]),
    (".gradle", Variable("GRADLE_USER_HOME"), &["caches", "jdks", "wrapper"]),
    (".m2/repository", Pointer::Option("MAVEN_OPTS", "-Dmaven.repo.local="), &[""]),
    (".m2/wrapper", Above("MAVEN_USER_HOME", "wrapper"), &[""]),
    (".npm", Variable("npm_config_cache"), &["_cacache", "_npx"]),
    (".nuget/packages", Variable("NUGET_PACKAGES"), &[""]),
    (".yarn/berry", Variable("YARN_GLOBAL_FOLDER"), &["cache"]),
    ("go/pkg", Above("GOPATH", "pkg"), &["mod"]),
];

/// Variables that take a part of a cache elsewhere. Without them, that part is where the cache is.
pub const DIVERSIONS: &[&str] = &[
    "CCACHE_DIR",
    "COREPACK_HOME",
    "GOCACHE",
    "GOMODCACHE",
    "PIP_CACHE_DIR",
    "PNPM_HOME",
    "PRE_COMMIT_HOME",
    "UV_CACHE_DIR",
    "YARN_CACHE_FOLDER",
];

/// Variables that keep a part of a cache in its place. Where no hard link leads from there to the project,
/// pnpm would make a store in the project.
pub const PINS: &[(&str, &str)] = &[("pnpm_config_store_dir", ".local/share/pnpm/store")];

#[derive(Debug, PartialEq, Eq)]
pub struct UserCache {
    /// Where it usually is, from the home folder. A workspace's copy is at the same place in its own folder.
    pub name: &'static str,
    /// Where the user has it, or would.
    pub folder: PathBuf,
    pub exists: bool,
    pub pointer: Pointer,
    /// The parts to start from. Each exists if `is_filled` holds for it.
    pub parts: Vec<Part>,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Part {
    pub path: PathBuf,
    pub is_filled: bool,
}

impl UserCache {
    pub fn all(home: &Path) -> Vec<Self> {
        let find = |&(name, pointer, parts): &(&'static str, Pointer, &[&str])| {
            let moved = match pointer {
                Variable(name) => variable(name).or_else(|| variable(&name.to_uppercase())),
                Above(name, part) => variable(name).map(|folder| folder.join(part)),
                Pointer::Option(..) => None,
            };
            let named = moved.unwrap_or_else(|| home.join(name));
            // A folder that holds much else is no cache to hide, or to mount over.
            let is_shared = |it: PathBuf| home.starts_with(&it) || it == Path::new(TMP);
            let exists = named.is_dir() && !is_shared(resolve_or_keep(&named));
            let folder = if exists { resolve_or_keep(&named) } else { named };
            let part = |part: &&str| {
                let path = PathBuf::from_iter(folder.join(part).components());
                Part { is_filled: exists && path.is_dir() && is_canonical(&path), path }
            };
            Self { name, parts: parts.iter().map(part).collect(), folder, exists, pointer }
        };
        USUAL.iter().map(find).filter(|cache| cache.folder.to_str().is_some()).collect()
    }

    /// Where a path from the home folder is, if it lies in this cache and the user has moved that.
    pub fn moved(&self, home: &Path, usual: &str) -> Option<PathBuf> {
        let inside = Path::new(usual).strip_prefix(self.name).ok()?;
        Some(self.folder.join(inside)).filter(|path| self.exists && *path != home.join(usual))
    }

    pub fn warm_folders(&self) -> impl Iterator<Item = PathBuf> {
        self.parts.iter().filter(|part| part.is_filled).map(|part| part.path.clone())
    }
}
