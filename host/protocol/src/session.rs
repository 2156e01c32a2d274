//! Sessions as they are listed, found and exported.

use serde::Serialize;
use serde_json::value::RawValue;
use sideroom_api::{Header, Seq};
use utoipa::ToSchema;

use crate::{Posture, SessionId, Timestamp};

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct SessionSummary {
    pub id: SessionId,
    pub workspace: String,
    /// Empty until the first message.
    pub title: String,
    pub model: String,
    pub effort: Option<String>,
    pub posture: Posture,
    pub parent: Option<SessionId>,
    /// The plugin whose fork it is.
    pub owner: Option<String>,
    pub ephemeral: bool,
    /// Whether this process runs a turn of it.
    pub running: bool,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
    /// Greater for a session that was active later, whatever the clock has said. Sort by this.
    pub activity: u64,
}

/// The newest place in a session, or in a plugin's fork of it, that holds what was searched for.
#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct SearchHit {
    pub session: SessionId,
    /// The fork that holds the text, if the session itself does not.
    pub fork: Option<SessionId>,
    /// The plugin whose fork that is.
    pub plugin: Option<String>,
    /// The message's id, or none for a hit in the title.
    pub message: Option<String>,
    /// With `found` and `after`, the excerpt.
    pub before: String,
    pub found: String,
    pub after: String,
}

/// A session's whole log, with what it inherits.
#[derive(Serialize, ToSchema)]
pub struct Export {
    pub session: SessionSummary,
    pub entries: Vec<ExportedEntry>,
}

/// An entry of the log, of whatever kind.
#[derive(Serialize, ToSchema)]
pub struct ExportedEntry {
    pub id: Seq,
    pub kind: String,
    pub version: u32,
    pub author: String,
    pub at: Timestamp,
    #[schema(value_type = Value)]
    pub body: Box<RawValue>,
}

impl SessionSummary {
    pub fn new(header: Header, running: bool) -> Self {
        Self {
            id: header.id,
            workspace: header.workspace.display().to_string(),
            title: header.title,
            model: header.settings.model,
            effort: header.settings.effort,
            posture: header.settings.posture,
            parent: header.parent,
            owner: header.owner.map(|owner| owner.name().into()),
            ephemeral: header.ephemeral,
            running,
            created_at: header.created_at,
            updated_at: header.updated_at,
            activity: header.activity,
        }
    }
}
