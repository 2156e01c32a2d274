//! The capabilities that reach the user's files and programs.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use async_trait::async_trait;

use crate::{
    Call, Exec, ExecOutput, FileInfo, Located, PluginId, Result, Revert, RevertOptions, RevertPlan,
    ToolOutput,
};

/// Runs a tool, past the same guards and approvals as a model's call.
#[async_trait]
pub trait Tools: Send + Sync {
    async fn call_tool(&self, call: &Arc<Call>, name: &str, arguments: &str) -> Result<ToolOutput>;
}

/// Reads and writes files. Each path comes from [`Files::locate`], and the plugin has a grant for it.
#[async_trait]
pub trait Files: Send + Sync {
    /// Finds where a path leads, and refuses what no tool may read. A path in `{sideroom}` keeps
    /// that spelling.
    async fn locate(&self, call: &Arc<Call>, path: &Path, with_roots: bool) -> Result<Located>;
    fn read(&self, path: &Path) -> Result<Vec<u8>>;
    fn stat(&self, path: &Path) -> Result<Option<FileInfo>>;
    fn list_folder(&self, path: &Path) -> Result<Vec<FileInfo>>;
    /// Replaces a file's content, or removes the file if there is none.
    async fn write(&self, call: &Arc<Call>, path: &Path, content: Option<&[u8]>) -> Result<()>;
}

/// Runs programs, confined like the calling session's commands.
#[async_trait]
pub trait Programs: Send + Sync {
    async fn exec(&self, call: &Arc<Call>, plugin: &PluginId, command: Exec) -> Result<ExecOutput>;
    fn data_folder(&self, call: &Call, plugin: &PluginId) -> Result<PathBuf>;
    async fn writable_roots(&self, call: &Arc<Call>) -> Result<Vec<PathBuf>>;
}

/// Shows and takes back what the calling session's turns have changed.
#[async_trait]
pub trait Journal: Send + Sync {
    async fn turns(&self, call: &Arc<Call>) -> Result<Vec<String>>;
    /// Says what a revert would do, or none if there is nothing to redo.
    async fn plan(&self, call: &Arc<Call>, revert: Revert) -> Result<Option<RevertPlan>>;
    async fn diff(&self, call: &Arc<Call>, revert: Revert) -> Result<String>;
    /// `is_by_user` says that the user has caused the call in which the plugin asks for this.
    async fn revert(
        &self,
        call: &Arc<Call>,
        revert: Revert,
        options: RevertOptions,
        is_by_user: bool,
    ) -> Result<RevertPlan>;
}

/// Gives each folder one spelling.
pub trait Folders: Send + Sync {
    /// The canonical path of an existing folder that tools may use.
    fn resolve(&self, path: &Path) -> Result<PathBuf>;
    /// Like [`Folders::resolve`], for a folder that need not exist.
    fn normalize(&self, path: &Path) -> Result<PathBuf>;
}
