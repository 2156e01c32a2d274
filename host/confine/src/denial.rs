//! Why a path may not be touched, and what would allow it.

use std::fmt;
use std::path::PathBuf;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Denial {
    pub(crate) path: PathBuf,
    pub cause: Cause,
    pub(crate) writable_roots: String,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Cause {
    /// Nothing lifts this one.
    Protected,
    /// It may hold secrets.
    Hidden,
    ReadOnlyMode,
    ReadOnlyRoot(PathBuf),
    OutsideRoots,
    GitControl,
}

impl fmt::Display for Denial {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let path = self.path.display();
        write!(f, "access to {path} is denied: ")?;
        match &self.cause {
            Cause::Protected => {
                write!(f, "Sideroom's home and its other data can be neither read nor written")
            }
            Cause::Hidden => write!(
                f,
                "it is hidden, as it may hold credentials. The user can open it with \
                 `/permissions allow read {path}`"
            ),
            Cause::ReadOnlyMode => write!(f, "the session is read-only"),
            Cause::ReadOnlyRoot(root) => write!(f, "the folder {} is read-only", root.display()),
            Cause::OutsideRoots => write!(f, "it is outside the writable roots"),
            Cause::GitControl => {
                write!(f, "git's hooks and configuration are read-only; the user can change them")
            }
        }?;
        write!(f, ". {}", self.writable_roots)
    }
}

impl std::error::Error for Denial {}
