//! What plugins may ask of an agent.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use async_trait::async_trait;

use crate::{
    Author, Call, ForkOptions, Header, Level, LoggedMessage, Page, PluginId, Receipt, Result, Seq,
    ToolOutput, Waiting, WhenBusy,
};

/// Whom a notice is for. A workspace is canonical.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Audience {
    Session(String),
    Workspace(PathBuf),
}

/// What a stored key belongs to. A workspace is canonical.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Scope {
    Memory,
    Session(String),
    Workspace(PathBuf),
    Everywhere,
}

/// One plugin's keys in one scope, as one call sees them.
pub struct Shelf<'a> {
    pub plugin: &'a PluginId,
    pub scope: Scope,
    pub call: &'a Call,
}

/// What must hold for a storage write to happen.
#[derive(Debug, Clone, Copy)]
pub enum Condition<'a> {
    Always,
    IfValueIs(Option<&'a [u8]>),
}

/// The WIT in wit/ documents each of these for plugin authors. The runtime has checked the plugin's
/// permissions and reach before it calls one; the agent enforces postures and its own limits.
#[async_trait]
pub trait Agent: Send + Sync {
    fn header(&self, session: &str) -> Result<Header>;
    fn is_running(&self, session: &str) -> bool;
    fn messages(&self, session: &str, page: Page) -> Result<Vec<LoggedMessage>>;
    fn set_model(&self, session: &str, model: &str, author: Author) -> Result<()>;
    fn append_entry(&self, session: &str, plugin: &PluginId, data: &str) -> Result<()>;
    fn entries(&self, session: &str, plugin: &PluginId, page: Page) -> Result<Vec<(Seq, String)>>;

    fn fork(&self, parent: &str, owner: &PluginId, options: ForkOptions) -> Result<Header>;
    fn forks(&self, parent: &str, owner: &PluginId) -> Result<Vec<Header>>;
    fn promote(&self, fork: &str) -> Result<Header>;
    /// Returns what was never delivered.
    fn delete(&self, session: &str) -> Result<Vec<Waiting>>;

    fn submit(
        &self,
        session: &str,
        text: String,
        when_busy: WhenBusy,
        author: Author,
    ) -> Result<Receipt>;
    fn queue(&self, session: &str) -> Result<Vec<Waiting>>;
    /// Returns the queue's depth.
    fn edit_queued(&self, session: &str, id: &str, text: String) -> Result<usize>;
    /// Returns the entry's text and the queue's depth.
    fn cancel_queued(&self, session: &str, id: &str) -> Result<(String, usize)>;
    fn resume(&self, session: &str) -> Result<()>;
    /// Returns once the turn has ended.
    async fn stop(&self, session: &str) -> Result<()>;

    async fn call_tool(&self, call: Arc<Call>, name: &str, arguments: &str) -> Result<ToolOutput>;

    fn tell_model(
        &self,
        plugin: &PluginId,
        to: Audience,
        key: Option<&str>,
        text: &str,
    ) -> Result<()>;
    fn tell_user(&self, plugin: &PluginId, to: Option<Audience>, level: Level, text: &str);
    /// `data` is valid JSON. The frame is dropped if the session `about` has been closed.
    fn send_frame(&self, about: Option<&str>, kind: &str, data: String);

    fn storage_get(&self, shelf: &Shelf<'_>, key: &str) -> Result<Option<Vec<u8>>>;
    /// No value deletes the key. Returns whether the condition held.
    fn storage_set(
        &self,
        shelf: &Shelf<'_>,
        key: &str,
        value: Option<&[u8]>,
        when: Condition<'_>,
    ) -> Result<bool>;
    fn storage_keys(&self, shelf: &Shelf<'_>, prefix: &str) -> Result<Vec<String>>;

    /// The canonical path of an existing folder that tools may use.
    fn resolve_folder(&self, path: &Path) -> Result<PathBuf>;
    /// Like [`Agent::resolve_folder`], for a folder that need not exist.
    fn normalize_folder(&self, path: &Path) -> Result<PathBuf>;
}
