//! What plugins may ask of an agent.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use async_trait::async_trait;

use crate::{
    AnswerForm, Author, Call, Error, Exec, ExecOutput, FileInfo, ForkOptions, Header, Level,
    Located, LoggedMessage, Page, PluginId, Receipt, Result, Revert, RevertOptions, RevertPlan,
    Seq, TakenBack, ToolOutput, Waiting, WhenBusy,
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
/// An agent implements what it can offer, and the rest is refused.
#[allow(unused_variables)]
#[async_trait]
pub trait Agent: Send + Sync {
    fn header(&self, session: &str) -> Result<Header> {
        unsupported("header")
    }
    /// The id of the turn that this process is running.
    fn running_turn(&self, session: &str) -> Option<String> {
        None
    }
    fn messages(&self, session: &str, page: Page) -> Result<Vec<LoggedMessage>> {
        unsupported("messages")
    }
    fn set_model(&self, session: &str, model: &str, author: Author) -> Result<()> {
        unsupported("set_model")
    }
    fn append_entry(&self, session: &str, plugin: &PluginId, data: &str) -> Result<()> {
        unsupported("append_entry")
    }
    fn entries(&self, session: &str, plugin: &PluginId, page: Page) -> Result<Vec<(Seq, String)>> {
        unsupported("entries")
    }

    fn fork(&self, parent: &str, owner: &PluginId, options: ForkOptions) -> Result<Header> {
        unsupported("fork")
    }
    fn forks(&self, parent: &str, owner: &PluginId) -> Result<Vec<Header>> {
        unsupported("forks")
    }
    fn promote(&self, fork: &str) -> Result<Header> {
        unsupported("promote")
    }
    /// Returns what was never delivered.
    fn delete(&self, session: &str) -> Result<Vec<Waiting>> {
        unsupported("delete")
    }

    fn submit(
        &self,
        session: &str,
        text: String,
        when_busy: WhenBusy,
        author: Author,
    ) -> Result<Receipt> {
        unsupported("submit")
    }
    fn queue(&self, session: &str) -> Result<Vec<Waiting>> {
        unsupported("queue")
    }
    /// Returns the queue's depth.
    fn edit_queued(&self, session: &str, id: &str, text: String) -> Result<usize> {
        unsupported("edit_queued")
    }
    fn cancel_queued(&self, session: &str, id: &str) -> Result<TakenBack> {
        unsupported("cancel_queued")
    }
    fn resume(&self, session: &str) -> Result<()> {
        unsupported("resume")
    }
    /// Returns once the turn has ended.
    async fn stop(&self, session: &str) -> Result<()> {
        unsupported("stop")
    }

    /// Runs a turn on behalf of `call`, and stops it if the future is dropped.
    async fn ask(&self, call: &Arc<Call>, session: &str, text: String) -> Result<String> {
        unsupported("ask")
    }
    async fn compact(&self, call: &Arc<Call>, session: &str, instructions: &str) -> Result<()> {
        unsupported("compact")
    }
    /// [`Error::TooLarge`] says that the prompt does not fit.
    async fn complete(
        &self,
        call: &Arc<Call>,
        model: Option<&str>,
        system: String,
        prompt: String,
    ) -> Result<String> {
        unsupported("complete")
    }

    async fn call_tool(&self, call: &Arc<Call>, name: &str, arguments: &str) -> Result<ToolOutput> {
        unsupported("call_tool")
    }

    fn tell_model(
        &self,
        plugin: &PluginId,
        to: Audience,
        key: Option<&str>,
        text: &str,
    ) -> Result<()> {
        unsupported("tell_model")
    }
    fn tell_user(&self, plugin: &PluginId, to: Option<Audience>, level: Level, text: &str) {}
    /// Returns what the user chose or typed, an empty text for a yes, and none for a no.
    async fn ask_user(
        &self,
        call: &Arc<Call>,
        plugin: &PluginId,
        question: String,
        form: AnswerForm,
    ) -> Option<String> {
        None
    }
    /// `data` is valid JSON. The frame is dropped if the session `about` has been closed.
    fn send_frame(&self, about: Option<&str>, kind: &str, data: String) {}

    fn storage_get(&self, shelf: &Shelf<'_>, key: &str) -> Result<Option<Vec<u8>>> {
        unsupported("storage_get")
    }
    /// No value deletes the key. Returns whether the condition held.
    fn storage_set(
        &self,
        shelf: &Shelf<'_>,
        key: &str,
        value: Option<&[u8]>,
        when: Condition<'_>,
    ) -> Result<bool> {
        unsupported("storage_set")
    }
    fn storage_keys(&self, shelf: &Shelf<'_>, prefix: &str) -> Result<Vec<String>> {
        unsupported("storage_keys")
    }

    /// Refuses what no tool may read. A path in `{sideroom}` keeps that spelling.
    async fn locate(&self, call: &Arc<Call>, path: &Path, with_roots: bool) -> Result<Located> {
        unsupported("locate")
    }
    /// These take a path from [`Agent::locate`] that the plugin has been granted.
    fn read_file(&self, path: &Path) -> Result<Vec<u8>> {
        unsupported("read_file")
    }
    fn stat(&self, path: &Path) -> Result<Option<FileInfo>> {
        unsupported("stat")
    }
    fn list_folder(&self, path: &Path) -> Result<Vec<FileInfo>> {
        unsupported("list_folder")
    }
    /// No content removes the file.
    async fn write_file(
        &self,
        call: &Arc<Call>,
        path: &Path,
        content: Option<&[u8]>,
    ) -> Result<()> {
        unsupported("write_file")
    }

    async fn exec(&self, call: &Arc<Call>, plugin: &PluginId, command: Exec) -> Result<ExecOutput> {
        unsupported("exec")
    }
    fn data_folder(&self, call: &Call, plugin: &PluginId) -> Result<PathBuf> {
        unsupported("data_folder")
    }
    async fn writable_roots(&self, call: &Arc<Call>) -> Result<Vec<PathBuf>> {
        unsupported("writable_roots")
    }
    /// Asks the user whether the plugin may make `request` to a host that it has not been granted.
    async fn approve_host(
        &self,
        call: &Arc<Call>,
        plugin: &PluginId,
        host: &str,
        request: &str,
    ) -> Result<()> {
        unsupported("approve_host")
    }

    async fn journal_turns(&self, call: &Arc<Call>) -> Result<Vec<String>> {
        unsupported("journal_turns")
    }
    /// None if there is nothing to redo.
    async fn plan_revert(&self, call: &Arc<Call>, revert: Revert) -> Result<Option<RevertPlan>> {
        unsupported("plan_revert")
    }
    async fn journal_diff(&self, call: &Arc<Call>, revert: Revert) -> Result<String> {
        unsupported("journal_diff")
    }
    /// `is_by_user`: the user has caused the call in which the plugin asks for this.
    async fn revert(
        &self,
        call: &Arc<Call>,
        revert: Revert,
        options: RevertOptions,
        is_by_user: bool,
    ) -> Result<RevertPlan> {
        unsupported("revert")
    }

    /// The canonical path of an existing folder that tools may use.
    fn resolve_folder(&self, path: &Path) -> Result<PathBuf> {
        unsupported("resolve_folder")
    }
    /// Like [`Agent::resolve_folder`], for a folder that need not exist.
    fn normalize_folder(&self, path: &Path) -> Result<PathBuf> {
        unsupported("normalize_folder")
    }
}

fn unsupported<T>(method: &str) -> Result<T> {
    Err(Error::Other(format!("this agent does not offer `{method}` to plugins")))
}
