//! The capabilities that reach the user.

use std::sync::Arc;

use async_trait::async_trait;

use crate::{AnswerForm, Audience, Call, Level, PluginId, Result, SessionId, Signal, Timestamp};

/// Sends news to the user's clients, without waiting for them.
pub trait Ui: Send + Sync {
    fn tell_user(&self, plugin: &PluginId, to: Option<Audience>, level: Level, text: &str);
    /// Passes a signal on, unless the session that it is `about` has been closed.
    fn send(&self, about: Option<&SessionId>, signal: Signal);
}

/// Asks the user, and waits for the answer.
#[async_trait]
pub trait Questions: Send + Sync {
    /// Returns what the user chose or typed, an empty text for a yes, and none for a no. At
    /// `expires_at` the runtime drops the future, which must take the question back.
    async fn ask_user(
        &self,
        call: &Arc<Call>,
        plugin: &PluginId,
        question: String,
        form: AnswerForm,
        expires_at: Option<Timestamp>,
    ) -> Option<String>;
    /// Asks whether the plugin may make `request` to a host that it has not been granted.
    async fn approve_host(
        &self,
        call: &Arc<Call>,
        plugin: &PluginId,
        host: &str,
        request: &str,
    ) -> Result<()>;
    /// Asks whether the plugin may have a grant, whose `meaning` completes "This plugin may ...". A yes
    /// holds at least for the session.
    async fn approve_grant(
        &self,
        call: &Arc<Call>,
        plugin: &PluginId,
        name: &str,
        meaning: &str,
    ) -> Result<()>;
}
