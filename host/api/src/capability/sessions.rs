//! The capabilities that concern sessions and their models.

use std::sync::Arc;

use async_trait::async_trait;

use crate::{
    Audience, Author, Call, ForkOptions, Header, LoggedMessage, Page, PluginId, Receipt, Result,
    RunId, Seq, SessionId, TakenBack, Waiting, WaitingId, WhenBusy,
};

/// Reads sessions, and changes their settings and plugins' own entries.
#[async_trait]
pub trait Sessions: Send + Sync {
    fn header(&self, session: &SessionId) -> Result<Header>;
    /// The turn of this session that this process is running.
    fn running_turn(&self, session: &SessionId) -> Option<RunId>;
    fn messages(&self, session: &SessionId, page: Page) -> Result<Vec<LoggedMessage>>;
    fn entries(
        &self,
        session: &SessionId,
        plugin: &PluginId,
        page: Page,
    ) -> Result<Vec<(Seq, String)>>;
    async fn append_entry(
        &self,
        session: &SessionId,
        plugin: &PluginId,
        data: String,
    ) -> Result<()>;
    async fn set_model(&self, session: &SessionId, model: String, author: Author) -> Result<()>;
}

/// Makes, lists, promotes and deletes a plugin's forks.
#[async_trait]
pub trait Forks: Send + Sync {
    async fn fork(
        &self,
        parent: &SessionId,
        owner: &PluginId,
        options: ForkOptions,
    ) -> Result<Header>;
    fn forks(&self, parent: &SessionId, owner: &PluginId) -> Result<Vec<Header>>;
    async fn promote(&self, fork: &SessionId) -> Result<Header>;
    /// Deletes a fork, and returns the messages that were never delivered to it.
    async fn delete(&self, fork: &SessionId) -> Result<Vec<Waiting>>;
}

/// Sends messages to a session, and controls its queue and its turn.
#[async_trait]
pub trait Inbox: Send + Sync {
    async fn submit(
        &self,
        session: &SessionId,
        text: String,
        when_busy: WhenBusy,
        author: Author,
    ) -> Result<Receipt>;
    /// Runs a turn on behalf of `call` and returns its answer. Dropping the future stops the turn.
    async fn ask(&self, call: &Arc<Call>, session: &SessionId, text: String) -> Result<String>;
    fn queue(&self, session: &SessionId) -> Result<Vec<Waiting>>;
    /// Rewrites a queued message, and returns the queue's depth.
    async fn edit_queued(&self, session: &SessionId, id: WaitingId, text: String) -> Result<usize>;
    async fn cancel_queued(&self, session: &SessionId, id: WaitingId) -> Result<TakenBack>;
    async fn resume(&self, session: &SessionId) -> Result<()>;
    /// Stops the running turn, and returns once it has ended.
    async fn stop(&self, session: &SessionId) -> Result<()>;
}

/// Replaces an idle session's history with a summary.
#[async_trait]
pub trait Compaction: Send + Sync {
    async fn compact(
        &self,
        call: &Arc<Call>,
        session: &SessionId,
        instructions: &str,
    ) -> Result<()>;
}

/// Asks a model one question, outside any conversation.
#[async_trait]
pub trait Completion: Send + Sync {
    /// [`crate::Error::TooLarge`] says that the prompt does not fit.
    async fn complete(
        &self,
        call: &Arc<Call>,
        model: Option<&str>,
        system: String,
        prompt: String,
    ) -> Result<String>;
}

/// Leaves text for a model to read at its next step.
#[async_trait]
pub trait Notices: Send + Sync {
    async fn tell_model(
        &self,
        plugin: &PluginId,
        to: Audience,
        key: Option<String>,
        text: String,
    ) -> Result<()>;
}
