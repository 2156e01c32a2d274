//! Finds programs on the host's `PATH`, and tells which of them a tool could have put there.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::{env, iter};

pub(crate) struct Installed {
    /// As `PATH` spells it. Some programs act on the name that they are run by.
    pub named: PathBuf,
    pub real: PathBuf,
    pub owner: u32,
    /// Whoever can write to one of these chooses the program.
    reached_through: Vec<PathBuf>,
}

impl Installed {
    pub fn lies_in(&self, roots: &[&Path]) -> bool {
        self.reached_through.iter().any(|path| roots.iter().any(|root| path.starts_with(root)))
    }

    pub fn refusal(&self) -> String {
        format!(
            "{} is in a folder that tools can write to, so it is never run",
            self.named.display()
        )
    }
}

/// In the order of `PATH`, without its relative entries.
pub(crate) fn on_path(name: &str) -> impl Iterator<Item = Installed> {
    let folders: Vec<_> = env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect();
    folders.into_iter().filter(|folder| folder.is_absolute()).filter_map(move |folder| {
        let named = folder.join(name);
        let file = named.metadata().ok().filter(|f| f.is_file() && f.mode() & 0o111 != 0)?;
        let real = named.canonicalize().ok()?;
        let real_steps = named.ancestors().filter_map(|step| step.canonicalize().ok());
        let reached_through = iter::once(named.clone()).chain(real_steps).collect();
        Some(Installed { named, real, owner: file.uid(), reached_through })
    })
}

pub(crate) fn missing(name: &str) -> String {
    format!("there is no `{name}` in an absolute folder on PATH")
}
