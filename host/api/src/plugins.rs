//! What an agent asks of its plugins.

use std::sync::Arc;

use async_trait::async_trait;

use crate::{
    Call, Error, Happening, LoggedMessage, ModelReply, ModelRequest, OnText, PluginId, Root,
    Timestamp, ToolDefinition, ToolOutput,
};

/// Text from a plugin.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Attributed {
    pub plugin: PluginId,
    pub text: String,
}

/// What the before-tool hooks made of a call that none of them denied.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Clearance {
    /// The final arguments, if a hook rewrote them. Every other hook has seen these.
    pub rewritten: Option<String>,
    /// Reasons to ask the user first.
    pub asks: Vec<Attributed>,
    /// A result to give in the tool's place.
    pub answer: Option<ToolOutput>,
}

#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Section {
    /// `plugin:name`.
    pub name: String,
    pub order: i32,
    pub text: String,
}

/// Guards fail closed: their `Err` is a refusal for the model, which names the plugin. Any other
/// plugin that fails is skipped, and the user is told through [`crate::capability::Ui::tell_user`].
#[async_trait]
pub trait Plugins: crate::LoopHooks {
    fn is_enabled(&self, plugin: &PluginId) -> bool;
    /// Whether the plugin is enabled, and in its current version could start this command.
    fn may_run(&self, plugin: &PluginId, command: &crate::Exec) -> bool;

    /// In a steady order, with distinct names. Those that were added to the call's session come last.
    async fn tools(&self, call: &Arc<Call>) -> Vec<Arc<ToolDefinition>>;
    /// Whether a call of this tool may run beside others of its step, since their order cannot matter.
    fn runs_concurrently(&self, tool: &str) -> bool;
    /// Whether a plugin's manifest marks this tool as changing nothing.
    fn only_reads(&self, tool: &str) -> bool;
    async fn run_tool(&self, call: &Arc<Call>, name: &str, arguments: &str) -> ToolOutput;
    async fn before_tool(
        &self,
        call: &Arc<Call>,
        name: &str,
        arguments: &str,
    ) -> Result<Clearance, String>;
    /// Whether [`Plugins::after_tool`] could rewrite this tool's result.
    fn has_after_tool_hook(&self, call: &Call, name: &str) -> bool;
    /// May rewrite or withhold `output`. Returns context to show the model after it.
    async fn after_tool(
        &self,
        call: &Arc<Call>,
        name: &str,
        arguments: &str,
        output: &mut ToolOutput,
    ) -> Vec<Attributed>;

    /// In no particular order.
    async fn prompt_sections(&self, call: &Arc<Call>) -> Vec<Section>;
    /// Each is an existing, canonical folder.
    async fn roots(&self, call: &Arc<Call>) -> Result<Vec<Root>, String>;

    /// The text to stand in for these messages, or why there is none.
    async fn summarize(
        &self,
        call: &Arc<Call>,
        messages: Vec<LoggedMessage>,
        instructions: &str,
    ) -> Result<Attributed, String>;

    /// `model` is `provider/name`.
    fn provides_model(&self, model: &str) -> bool;
    fn context_window(&self, model: &str) -> Option<u64>;
    /// [`Error::TooLarge`] says that the context is full.
    async fn reply_to(
        &self,
        call: &Arc<Call>,
        request: ModelRequest<'_>,
        on_text: OnText,
    ) -> Result<ModelReply, Error>;

    /// Queues an event of the call's session. Returns at once, and calls nothing on the agent.
    fn notify(&self, call: &Arc<Call>, at: Timestamp, happening: &Happening);
    /// Waits until no event is queued or being delivered. Returns whether there were any.
    async fn settle(&self) -> bool;
}
