//! Calls into plugins, a file per exported interface.

mod commands;
mod compactor;
mod events;
mod hooks;
mod model_provider;
mod prompt_sections;
mod remotes;
mod roots;
mod services;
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
pub(crate) use self::services::Chain;
pub use self::views::Place;
use crate::Runtime;
use crate::claims::{Claim, PluginSet};
use crate::plugin::Plugin;

#[async_trait]
impl Plugins for Runtime {
    fn is_enabled(&self, plugin: &PluginId) -> bool {
        self.plugin_set().enabled.iter().any(|enabled| enabled.id() == plugin)
    }

    fn may_run(&self, plugin: &PluginId, command: &sideroom_api::Exec) -> bool {
        self.plugin_set().enabled.iter().filter(|it| it.id() == plugin).any(|it| {
            let grants = &it.manifest().exec;
            grants.programs.contains(&command.program) && grants.network() == command.network
        })
    }

    async fn tools(&self, call: &Arc<Call>) -> Vec<Arc<ToolDefinition>> {
        tools::list(&self.plugin_set(), call).await
    }

    fn runs_concurrently(&self, tool: &str) -> bool {
        let plugin_set = self.plugin_set();
        let holder = plugin_set.holder(&Claim::Tool(tool.into()));
        holder.is_some_and(|plugin| plugin.manifest().concurrent_tools.iter().any(|it| it == tool))
    }

    async fn run_tool(&self, call: &Arc<Call>, name: &str, arguments: &str) -> ToolOutput {
        tools::run(&self.plugin_set(), call, name, arguments).await
    }

    async fn before_tool(
        &self,
        call: &Arc<Call>,
        name: &str,
        arguments: &str,
    ) -> Result<Clearance, String> {
        hooks::before(&self.plugin_set(), call, name, arguments).await
    }

    fn has_after_tool_hook(&self, call: &Call, name: &str) -> bool {
        hooks::any_after(&self.plugin_set(), call, name)
    }

    async fn after_tool(
        &self,
        call: &Arc<Call>,
        name: &str,
        arguments: &str,
        output: &mut ToolOutput,
    ) -> Vec<Attributed> {
        hooks::after(&self.plugin_set(), call, name, arguments, output).await
    }

    async fn prompt_sections(&self, call: &Arc<Call>) -> Vec<Section> {
        prompt_sections::collect(&self.plugin_set(), call).await
    }

    async fn roots(&self, call: &Arc<Call>) -> Result<Vec<Root>, String> {
        roots::collect(&self.plugin_set(), call).await
    }

    async fn summarize(
        &self,
        call: &Arc<Call>,
        messages: Vec<LoggedMessage>,
        instructions: &str,
    ) -> Result<Attributed, String> {
        compactor::summarize(&self.plugin_set(), call, messages, instructions).await
    }

    fn provides_model(&self, model: &str) -> bool {
        model.contains('/') && self.plugin_set().holder(&Claim::provider_of(model)).is_some()
    }

    async fn reply_to(
        &self,
        call: &Arc<Call>,
        request: ModelRequest<'_>,
        on_text: OnText,
    ) -> Result<ModelReply, Error> {
        model_provider::reply_to(&self.plugin_set(), call, request, on_text).await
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
fn unclaimed(plugin_set: &PluginSet, claim: &Claim) -> Failure {
    match plugin_set.disabled_claimant(claim) {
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
