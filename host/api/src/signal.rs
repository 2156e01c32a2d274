//! What plugins tell the user's clients.

use std::path::PathBuf;

use serde::Serialize;
use serde_json::value::RawValue;
use sideroom_view::{Compose, Notify, Open, Show, Slot, Stale};
use utoipa::ToSchema;

use crate::SessionId;

/// Whom a notice is for. A workspace is canonical.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Audience {
    Session(SessionId),
    Workspace(PathBuf),
}

/// A message from a plugin to the clients that draw its views or follow its frames.
#[derive(Debug, Clone)]
pub enum Signal {
    Stale(Stale),
    Show(Show),
    Open(Open),
    Compose(Compose),
    Notify(Notify),
    Quit(SessionId),
    Frame(Frame),
}

/// A frame of a plugin's own, whose data the host passes on as it is.
#[derive(Debug, Clone, Serialize)]
pub struct Frame {
    #[serde(rename = "type")]
    pub kind: String,
    pub data: Box<RawValue>,
}

/// What one plugin shows on a screen.
#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct RenderedView {
    pub plugin: String,
    pub slots: Vec<Slot>,
    /// Why there are no slots.
    pub error: Option<String>,
}
