//! What a model has seen of a file, which is all that it may replace.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use sideroom_journal::Version;

/// A call has shown the model this file, or has written it whole.
#[derive(Debug, Clone, PartialEq)]
pub struct Seen {
    /// Canonical.
    pub path: String,
    pub version: Version,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Sight {
    Current,
    Outdated,
    Never,
}

type Recall = dyn Fn(&str, &Version) -> sideroom_api::Result<Sight> + Send + Sync;

/// Says whether the model has seen a version of the file at a path. It may block.
#[derive(Clone)]
pub struct Memory(pub Arc<Recall>);

impl Seen {
    pub(crate) fn new(path: &Path, version: Version) -> Self {
        Self { path: path.display().to_string(), version }
    }
}

impl fmt::Debug for Memory {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("Memory")
    }
}
