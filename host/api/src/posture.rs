//! What a session may do.

use std::path::PathBuf;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::Error;

/// Ordered from the strictest to the widest, as are [`Approval`] and [`ToolSet`].
#[derive(
    Debug,
    Clone,
    Copy,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    ToSchema,
)]
#[serde(rename_all = "kebab-case")]
pub enum Mode {
    ReadOnly,
    #[default]
    WorkspaceWrite,
    FullAccess,
}

impl Mode {
    pub const ALL: [Self; 3] = [Self::ReadOnly, Self::WorkspaceWrite, Self::FullAccess];

    pub fn name(self) -> &'static str {
        match self {
            Self::ReadOnly => "read-only",
            Self::WorkspaceWrite => "workspace-write",
            Self::FullAccess => "full-access",
        }
    }
}

impl FromStr for Mode {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let unknown =
            || Error::Invalid(format!("the modes are {}", Self::ALL.map(Self::name).join(", ")));
        Self::ALL.into_iter().find(|mode| mode.name() == name).ok_or_else(unknown)
    }
}

/// Whether the user may be asked to allow more than the mode does.
#[derive(
    Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema,
)]
#[serde(rename_all = "kebab-case")]
pub enum Approval {
    Never,
    #[default]
    Ask,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "kebab-case")]
pub enum ToolSet {
    None,
    BuiltIn,
    All,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Posture {
    pub mode: Mode,
    pub approval: Approval,
    pub tools: ToolSet,
    pub jobs: bool,
    pub forks: bool,
}

impl Posture {
    /// Restricts nothing: a fork that asks for this gets its parent's posture.
    pub const WIDEST: Self = Self {
        mode: Mode::FullAccess,
        approval: Approval::Ask,
        tools: ToolSet::All,
        jobs: true,
        forks: true,
    };

    /// The stricter of the two in every respect.
    pub fn narrowed_to(self, other: Self) -> Self {
        Self {
            mode: self.mode.min(other.mode),
            approval: self.approval.min(other.approval),
            tools: self.tools.min(other.tools),
            jobs: self.jobs && other.jobs,
            forks: self.forks && other.forks,
        }
    }

    pub fn is_within(self, other: Self) -> bool {
        self.narrowed_to(other) == self
    }
}

impl Default for Posture {
    fn default() -> Self {
        Self { mode: Mode::WorkspaceWrite, ..Self::WIDEST }
    }
}

/// A folder beside the workspace. Where roots nest, the deepest decides.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Root {
    pub path: PathBuf,
    pub writable: bool,
}
