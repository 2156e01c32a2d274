//! What an agent asks of its plugins around each message, request and turn.

use std::sync::Arc;

use async_trait::async_trait;
use serde_json::{Map, Value};

use crate::{Attributed, Call, ContextEditor, ContextHook, SessionId};

/// See `moment` in wit/session-hook.wit.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Moment {
    Started,
    Ended,
    Forking,
    Leaving,
}

/// What the input hooks have made of a message.
#[derive(Debug, PartialEq, Eq)]
pub enum Input {
    Send(String),
    /// With the text to show the user.
    Handled(String),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ModelChoice {
    /// `provider/name`.
    pub model: String,
    pub effort: Option<String>,
}

/// Says why a choice cannot be used.
pub type CheckChoice<'a> = &'a (dyn Fn(&ModelChoice) -> crate::Result<()> + Sync);

/// An `Err` is a refusal for the user, which names the plugin.
#[async_trait]
pub trait LoopHooks: Send + Sync {
    /// Tells each plugin only once that a session has started, and only then that it has ended.
    async fn on_session(&self, call: &Arc<Call>, moment: Moment) -> Result<(), String>;
    /// The sessions that a plugin has yet to be told the end of.
    fn started_sessions(&self) -> Vec<SessionId>;

    fn has_input_hook(&self) -> bool;
    async fn on_input(&self, call: &Arc<Call>, text: String) -> Result<Input, String>;

    /// In the order in which they are to edit a request.
    fn context_hooks(&self, call: &Call) -> Vec<ContextHook>;
    async fn edit_context(
        &self,
        call: &Arc<Call>,
        hook: &ContextHook,
        editor: Arc<dyn ContextEditor>,
    ) -> Result<(), String>;

    /// Gives none if no plugin wants another model or effort. Else it names the plugin too.
    async fn choose_model(
        &self,
        call: &Arc<Call>,
        usual: &ModelChoice,
        step: u32,
        check: CheckChoice<'_>,
    ) -> Option<(crate::PluginId, ModelChoice)>;

    /// Whether any plugin reads requests or their replies.
    fn taps_requests(&self) -> bool;
    /// The members that are to replace the body's own.
    async fn on_request(&self, call: &Arc<Call>, model: &str, body: &str) -> Map<String, Value>;

    /// The messages with which the turn is to go on.
    async fn before_turn_end(&self, call: &Arc<Call>, answer: &str, rounds: u32)
    -> Vec<Attributed>;
}
