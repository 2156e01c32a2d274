//! From a path as a model wrote it to the one place that it means.

use std::fmt;
use std::path::{Path, PathBuf};

use sideroom_api::expand_home;
use sideroom_confine::{Access, resolve};

use crate::Rejection;

/// Linux's own limit.
const LONGEST_PATH: usize = 4096;

/// Models write these in a path as they would in a command.
const TMPDIR: [&str; 2] = ["$TMPDIR", "${TMPDIR}"];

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
        let follow = |path: &Path| {
            resolve(path).map_err(|error| {
                Rejection::Failed(format!("Cannot follow {}: {error}.", given.display()))
            })
        };
        let in_tmpdir = TMPDIR.iter().find_map(|name| {
            Some(access.temporary()?.tmpdir().join(given.strip_prefix(name).ok()?))
        });
        let named = in_tmpdir.unwrap_or_else(|| absolute(given, access.workspace()));
        let mut path = follow(&access.in_own_tmp(&named).unwrap_or(named))?;
        // A link may lead into the session's `/tmp` too.
        if let Some(own) = access.in_own_tmp(&path) {
            path = follow(&own)?;
        }
        let seen = access.temporary().and_then(|it| it.as_commands_see(&path));
        let label = seen
            .unwrap_or_else(|| path.strip_prefix(access.workspace()).unwrap_or(&path).to_owned());
        Ok(Self { path, label })
    }

    /// The folder with the session's own entries, if this is the `/tmp` in which commands see them.
    pub fn own_part_of_tmp(&self, access: &Access) -> Option<Self> {
        let own = access.temporary()?.slash_tmp();
        let label = access.temporary()?.as_commands_see(&own)?;
        (label == self.path && own.is_dir()).then_some(Self { path: own, label })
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
    base.join(expand_home(given))
}
