//! From a path as a model wrote it to the one place that it means.

use std::fmt;
use std::io;
use std::path::{Component, Path, PathBuf};

use sideroom_confine::Access;

use crate::Rejection;

/// Linux's own limits.
const LONGEST_PATH: usize = 4096;
const MOST_LINKS: u8 = 40;

#[derive(Debug)]
pub struct Place {
    /// Absolute, with no symlink and no `..`. It need not exist.
    pub path: PathBuf,
    /// For messages: relative if it is in the workspace, and empty for the workspace itself.
    pub label: PathBuf,
}

impl Place {
    pub fn find(given: &Path, access: &Access) -> Result<Self, Rejection> {
        if given.as_os_str().len() > LONGEST_PATH {
            let message =
                format!("The path is longer than {LONGEST_PATH} bytes; no file's can be.");
            return Err(Rejection::Failed(message));
        }
        let path = resolve(&absolute(given, access.workspace())).map_err(|error| {
            Rejection::Failed(format!("Cannot follow {}: {error}.", given.display()))
        })?;
        let label = path.strip_prefix(access.workspace()).unwrap_or(&path).to_owned();
        Ok(Self { path, label })
    }

    pub fn find_readable(given: &Path, access: &Access) -> Result<Self, Rejection> {
        let place = Self::find(given, access)?;
        access.check_read(&place.path)?;
        Ok(place)
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.label.as_os_str().is_empty() { &self.path } else { &self.label }.display().fmt(f)
    }
}

/// A leading `~` is the user's home, as in a shell.
pub fn absolute(given: &Path, base: &Path) -> PathBuf {
    let in_home =
        given.strip_prefix("~").ok().and_then(|rest| Some(std::env::home_dir()?.join(rest)));
    in_home.unwrap_or_else(|| base.join(given))
}

/// Like `canonicalize`, but a missing part, or a link to one, is no error.
pub fn resolve(absolute: &Path) -> io::Result<PathBuf> {
    absolute.canonicalize().or_else(|_| {
        let mut resolved = PathBuf::new();
        follow(&mut resolved, absolute, &mut { MOST_LINKS })?;
        // Only `canonicalize` gives a name's true case, where the file system ignores case.
        let respelled = resolved.ancestors().find_map(|existing| {
            let mut path = existing.canonicalize().ok()?;
            path.extend(resolved.strip_prefix(existing).ok()?);
            Some(path)
        });
        Ok(respelled.unwrap_or(resolved))
    })
}

fn follow(resolved: &mut PathBuf, path: &Path, links_left: &mut u8) -> io::Result<()> {
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir => _ = resolved.pop(),
            part => {
                resolved.push(part);
                if let Ok(target) = resolved.read_link() {
                    let looping = || io::Error::other("its symlinks form a loop");
                    *links_left = links_left.checked_sub(1).ok_or_else(looping)?;
                    resolved.pop();
                    follow(resolved, &target, links_left)?;
                }
            }
        }
    }
    Ok(())
}
