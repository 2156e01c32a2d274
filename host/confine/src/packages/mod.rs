//! Lets cargo, npm and pip work in the sandbox: caches that they can write, and the user's settings
//! without the user's credentials.

mod settings;

use std::ffi::OsString;
use std::fs::DirBuilder;
use std::io::{self, Write};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use cap_std::fs::Dir;
use cap_tempfile::TempFile;

pub(crate) use self::settings::UserSettings;
use crate::Access;
use crate::environment::Variables;
use crate::layout::Layout;
use crate::paths::is_canonical;
use crate::protocol::Sandbox;

/// In the temporary folder.
const TEMPORARY: &str = ".packages";

/// Where package managers keep what they fetch.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Caches {
    /// A folder beneath Sideroom's home, which is made when a command starts.
    Lasting(PathBuf),
    /// In the shell's temporary folder.
    Temporary,
}

#[derive(PartialEq, Eq)]
pub(crate) struct Packages {
    /// None where the user's own can be written.
    caches: Option<PathBuf>,
    /// Until cargo can fetch, or has, it is better off reading the user's cache than an empty one.
    has_own_cargo_home: bool,
    has_network: bool,
}

impl Packages {
    /// Opens a lasting cache in `layout`.
    pub fn plan(caches: &Caches, sandbox: &Sandbox, scratch: &Path, layout: &mut Layout) -> Self {
        // The user's lie beside credentials, where Landlock lets commands make nothing new.
        if layout.is_full_access() && *sandbox != Sandbox::Landlock {
            return Self { caches: None, has_own_cargo_home: false, has_network: true };
        }
        let folder = match caches {
            Caches::Lasting(folder) if make(folder) => {
                layout.private.insert(folder.clone());
                folder.clone()
            }
            // A full disk must not keep a command from running: it may be the one that makes room.
            _ => scratch.join(TEMPORARY),
        };
        let has_fetched =
            || ["cargo/registry", "cargo/git"].iter().any(|it| folder.join(it).exists());
        Self {
            has_own_cargo_home: layout.network || has_fetched(),
            caches: Some(folder),
            has_network: layout.network,
        }
    }

    pub fn set_up(
        &self,
        access: &Access,
        scratch: &Path,
        variables: &mut Variables,
    ) -> io::Result<()> {
        let user = access.protected().user_settings();
        let copies = [
            ("npm_config_userconfig", "npmrc", user.npm()),
            ("PIP_CONFIG_FILE", "pip.conf", user.pip()),
        ];
        for (variable, name, text) in copies {
            if let Some(text) = text {
                let file = Path::new(TEMPORARY).join(name);
                put(scratch, &file, &text)?;
                set(variables, variable, scratch.join(file));
            }
        }
        let Some(caches) = &self.caches else { return Ok(()) };
        settings::remove_logins(variables);
        set(variables, "npm_config_cache", caches.join("npm"));
        set(variables, "PIP_CACHE_DIR", caches.join("pip"));
        if !self.has_network {
            // Otherwise npm takes over a minute to say that it has none.
            for retries in ["CARGO_NET_RETRY", "npm_config_fetch_retries", "PIP_RETRIES"] {
                set(variables, retries, "0");
            }
        }
        if self.has_own_cargo_home {
            let top = if caches.starts_with(scratch) { scratch } else { caches };
            let file = caches.join("cargo/config.toml");
            put(
                top,
                file.strip_prefix(top).map_err(io::Error::other)?,
                &user.cargo(access.workspace()),
            )?;
            set(variables, "CARGO_HOME", caches.join("cargo"));
        }
        Ok(())
    }
}

fn make(folder: &Path) -> bool {
    DirBuilder::new().recursive(true).mode(0o700).create(folder).is_ok() && is_canonical(folder)
}

/// npm reads its variables in either case.
fn set(variables: &mut Variables, name: &str, value: impl Into<OsString>) {
    variables.retain(|other, _| !other.eq_ignore_ascii_case(name));
    variables.insert(name.into(), value.into());
}

/// Commands can write beneath `top`, so this works beneath its handle, where no link leads out, and
/// opens nothing that they may have left. Another session's build may be reading the file.
fn put(top: &Path, file: &Path, text: &str) -> io::Result<()> {
    let write = || {
        let top = Dir::open_ambient_dir(top, cap_std::ambient_authority())?;
        top.create_dir_all(file.with_file_name(""))?;
        let mut fresh = TempFile::new(&top)?;
        fresh.write_all(text.as_bytes())?;
        fresh.replace(file)
    };
    write().map_err(|error| {
        let (file, top) = (top.join(file), top.display());
        io::Error::other(format!(
            "cannot write {}: {error}; make room, or remove {top}",
            file.display()
        ))
    })
}
