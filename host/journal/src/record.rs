//! What a turn's log is made of. Each line is the JSON of a [`Line`]; this is a stored format.

use std::io::Read;
use std::path::{Path, PathBuf};

use rustix::fs::OFlags;
use serde::{Deserialize, Serialize};

use crate::Spot;
use crate::state::{Digest, State};

/// Records that were written at once. One that a kill has torn is not read.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Line<Records = Vec<Record>> {
    /// The number of the undo that made these changes or took them back. None for the turn's own.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub undo: Option<u32>,
    pub records: Records,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) enum Record {
    /// Something is about to change this path, and may fail to.
    Touch {
        #[serde(with = "raw_path")]
        path: PathBuf,
        before: State,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        intent: Option<Intent>,
    },
    /// How a touched path was left.
    Settle {
        #[serde(with = "raw_path")]
        path: PathBuf,
        after: State,
        /// Someone else may have made this change.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        is_uncertain: bool,
    },
    /// A rename is about to be tried.
    Moving(Rename),
    Moved {
        rename: Rename,
        has_happened: bool,
    },
    /// Something changed in a folder whose content is not recorded.
    Generated(#[serde(with = "raw_path")] PathBuf),
    /// Git has pointed this `HEAD` file elsewhere.
    Switch(Switch),
    /// Changes may be missing, for this reason.
    Gap(String),
    /// One gap with this reason has been filled.
    GapClosed(String),
    /// What the user should know of a path when the turn is undone.
    Note {
        #[serde(with = "raw_path")]
        path: PathBuf,
        text: String,
    },
}

/// What the host itself is about to do, by which its work is known again after a kill.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Intent {
    /// A file with this content, whatever its mode.
    Content(Digest),
    /// This, or for a file or a folder, one of that kind.
    Like(State),
    /// The path is a temporary name, so whatever lies there is the host's.
    Scratch,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Rename {
    #[serde(with = "raw_path")]
    pub from: PathBuf,
    #[serde(with = "raw_path")]
    pub to: PathBuf,
    /// Of what is moved.
    pub state: State,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Switch {
    #[serde(with = "raw_path")]
    pub head: PathBuf,
    pub from: String,
    pub to: String,
    /// The same process has changed recorded files, to match.
    pub has_changed_files: bool,
}

impl Rename {
    /// Whether the disk shows it done.
    pub fn has_happened(&self) -> bool {
        let holds = |path: &PathBuf| State::at(path).is_ok_and(|it| it.is_same_object(&self.state));
        holds(&self.to) && !holds(&self.from)
    }
}

/// What one of git's `HEAD` files points at.
pub(crate) fn read_head(path: &Path) -> Option<String> {
    let file = Spot::find(path).ok()?.filter(Spot::is_file)?.open(OFlags::RDONLY).ok()?;
    std::io::read_to_string(file.take(1024)).ok()
}

/// A path as a string, or as its bytes where it is not UTF-8.
pub(crate) mod raw_path {
    use std::ffi::OsString;
    use std::os::unix::ffi::{OsStrExt, OsStringExt};
    use std::path::{Path, PathBuf};

    use serde::{Deserialize, Deserializer, Serializer};

    pub fn serialize<S: Serializer>(path: &Path, to: S) -> Result<S::Ok, S::Error> {
        match path.to_str() {
            Some(text) => to.serialize_str(text),
            None => to.serialize_bytes(path.as_os_str().as_bytes()),
        }
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<PathBuf, D::Error> {
        #[derive(Deserialize)]
        #[serde(untagged)]
        enum Raw {
            Text(String),
            Bytes(Vec<u8>),
        }
        Ok(match Raw::deserialize(from)? {
            Raw::Text(text) => text.into(),
            Raw::Bytes(bytes) => OsString::from_vec(bytes).into(),
        })
    }
}
