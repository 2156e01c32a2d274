//! Where a plugin's keys and values are kept. See wit/storage.wit.

use std::path::PathBuf;

use crate::{Call, PluginId, SessionId};

/// What a stored key belongs to. A workspace is canonical.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum StorageScope {
    Memory,
    Session(SessionId),
    Workspace(PathBuf),
    Everywhere,
}

/// One plugin's keys in one scope, as one call sees them.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct StorageArea {
    pub plugin: PluginId,
    pub scope: StorageScope,
    /// The ephemeral session that the call is made for. Its writes must stay in memory.
    pub ephemeral_caller: Option<SessionId>,
}

impl StorageArea {
    pub fn new(plugin: PluginId, scope: StorageScope, call: &Call) -> Self {
        let ephemeral_caller = call.ephemeral_session().map(|session| session.id.clone());
        Self { plugin, scope, ephemeral_caller }
    }
}

/// What must hold for a storage write to happen.
#[derive(Debug, Clone)]
pub enum Condition {
    Always,
    IfValueIs(Option<Vec<u8>>),
}
