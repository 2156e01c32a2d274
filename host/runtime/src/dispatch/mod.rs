//! Calls into plugins, a file per exported interface.

mod commands;
mod compactor;
mod events;
mod hooks;
mod model_provider;
mod prompt_sections;
mod remotes;
mod roots;
mod timers;
mod tools;
mod views;

use std::sync::Arc;

use async_trait::async_trait;
use sideroom_api::{
    Attributed, Audience, Call, Clearance, Error, Failure, Happening, Level, LoggedMessage,
    ModelReply, ModelRequest, OnText, PluginId, Plugins, Root, Section, Timestamp, ToolDefinition,
    ToolOutput,
};

pub(crate) use self::events::EventQueues;
pub use self::views::Place;
use crate::Runtime;
use crate::claims::{Claim, Registry};
use crate::plugin::Plugin;

#[async_trait]
impl Plugins for Runtime {
    fn is_enabled(&self, plugin: &PluginId) -> bool {
        self.registry().enabled.iter().any(|enabled| enabled.id() == plugin)
    }

    async fn tools(&self, call: &Arc<Call>) -> Vec<Arc<ToolDefinition>> {
        tools::list(&self.registry(), call).await
    }

    fn runs_concurrently(&self, tool: &str) -> bool {
        let registry = self.registry();
        let holder = registry.holder(&Claim::Tool(tool.into()));
        holder.is_some_and(|plugin| plugin.manifest().concurrent_tools.iter().any(|it| it == tool))
    }

    async fn run_tool(&self, call: &Arc<Call>, name: &str, arguments: &str) -> ToolOutput {
        tools::run(&self.registry(), call, name, arguments).await
    }

    async fn before_tool(
        &self,
        call: &Arc<Call>,
        name: &str,
        arguments: &str,
    ) -> Result<Clearance, String> {
        hooks::before(&self.registry(), call, name, arguments).await
    }

    fn has_after_tool_hook(&self, call: &Call, name: &str) -> bool {
        hooks::any_after(&self.registry(), call, name)
    }

    async fn after_tool(
        &self,
        call: &Arc<Call>,
        name: &str,
        arguments: &str,
        output: &mut ToolOutput,
    ) -> Vec<Attributed> {
        hooks::after(&self.registry(), call, name, arguments, output).await
    }

    async fn prompt_sections(&self, call: &Arc<Call>) -> Vec<Section> {
        prompt_sections::collect(&self.registry(), call).await
    }

    async fn roots(&self, call: &Arc<Call>) -> Result<Vec<Root>, String> {
        roots::collect(&self.registry(), call).await
    }

    async fn summarize(
        &self,
        call: &Arc<Call>,
        messages: Vec<LoggedMessage>,
        instructions: &str,
    ) -> Result<Attributed, String> {
        compactor::summarize(&self.registry(), call, messages, instructions).await
    }

    fn provides_model(&self, model: &str) -> bool {
        model.contains('/') && self.registry().holder(&Claim::provider_of(model)).is_some()
    }

    async fn reply_to(
        &self,
        call: &Arc<Call>,
        request: ModelRequest<'_>,
        on_text: OnText,
    ) -> Result<ModelReply, Error> {
        model_provider::reply_to(&self.registry(), call, request, on_text).await
    }

    fn notify(&self, call: &Arc<Call>, at: Timestamp, happening: &Happening) {
        events::enqueue(self, call, at, happening);
    }

    async fn settle(&self) -> bool {
        self.events.settle().await
    }
}

/// Fails soft: the user is told, and the work goes on without the plugin.
fn warn(plugin: &Plugin, call: &Call, text: &str) {
    let to = call.session.as_ref().map(|session| Audience::Session(session.id.clone()));
    let shown = &text[..text.floor_char_boundary(plugin.profile.limits.notice_bytes)];
    if let Some(ui) = &call.agent.ui {
        ui.tell_user(plugin.id(), to, Level::Warning, shown);
    }
}

/// The answer to a name that no enabled plugin holds.
fn unclaimed(registry: &Registry, claim: &Claim) -> Failure {
    match registry.disabled_claimant(claim) {
        Some(plugin) => {
            let name = plugin.id().name();
            let message = format!(
                "{claim} belongs to the plugin {name}, which is disabled; run `sideroom plugin enable {name}`"
            );
            Failure::new(404, "plugin-disabled", message)
        }
        None => Failure::new(404, "not-found", format!("no plugin has {claim}")),
    }
}
