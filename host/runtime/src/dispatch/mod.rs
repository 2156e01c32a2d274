//! Calls into plugins, a file per exported interface.

pub(crate) mod added_commands;
mod cards;
mod commands;
mod compactor;
mod completions;
mod context;
mod events;
mod hooks;
mod input;
mod loop_hooks;
mod model_choice;
mod model_provider;
mod prompt_sections;
mod remotes;
mod requests;
mod roots;
mod services;
mod session_hook;
mod timers;
mod tools;
mod turn_end;
mod view_checks;
mod views;

use std::sync::Arc;

use async_trait::async_trait;
use sideroom_api::{
    Attributed, Audience, Call, Clearance, Error, Failure, Happening, Level, LoggedMessage,
    ModelReply, ModelRequest, OnText, PluginId, Plugins, Root, Section, Timestamp, ToolDefinition,
    ToolOutput, limit_advice,
};

pub use self::cards::{CardDrawers, CardSource, Subject};
pub(crate) use self::events::{EventQueues, kind_of};
pub(crate) use self::services::Chain;
pub(crate) use self::session_hook::StartedSessions;
pub(crate) use self::tools::checked_schema;
pub use self::views::Place;
use crate::Runtime;
use crate::bindings::host::types;
use crate::claims::{Claim, PluginSet};
use crate::error::{CallError, Cause};
use crate::plugin::Plugin;

#[async_trait]
impl Plugins for Runtime {
    fn is_enabled(&self, plugin: &PluginId) -> bool {
        self.plugin_set().enabled.iter().any(|enabled| enabled.id() == plugin)
    }

    fn may_run(&self, plugin: &PluginId, command: &sideroom_api::Exec) -> bool {
        self.plugin_set().enabled.iter().filter(|it| it.id() == plugin).any(|it| {
            let grants = &it.manifest().exec;
            let is_named = grants.programs.contains(&command.program);
            (is_named || it.manifest().asks_at_first_use) && grants.network() == command.network
        })
    }

    async fn tools(&self, call: &Arc<Call>) -> Vec<Arc<ToolDefinition>> {
        tools::list(&self.plugin_set(), call).await
    }

    fn runs_concurrently(&self, tool: &str) -> bool {
        let plugin_set = self.plugin_set();
        let holder = plugin_set.holder(&Claim::Tool(tool.into()));
        holder.is_some_and(|plugin| plugin.manifest().concurrent_tools.iter().any(|it| it == tool))
            || self.only_reads(tool)
    }

    fn only_reads(&self, tool: &str) -> bool {
        let plugin_set = self.plugin_set();
        let holder = plugin_set.holder(&Claim::Tool(tool.into()));
        holder.is_some_and(|plugin| plugin.manifest().read_only_tools.iter().any(|it| it == tool))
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

    fn context_window(&self, model: &str) -> Option<u64> {
        let plugin_set = self.plugin_set();
        let figures = plugin_set.holder(&Claim::provider_of(model))?.manifest().model.get(model)?;
        Some(figures.context_window.get().into())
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

/// Makes one error of a hook's trap and of the failure that it returns.
fn flatten<T>(
    plugin: &Plugin,
    answer: Result<Result<T, types::Failure>, CallError>,
) -> Result<T, CallError> {
    answer?.map_err(|failure| plugin.error(Cause::Failed(failure.message)))
}

/// Refuses a text that is longer than a message may be.
fn check_length(plugin: &Plugin, text: &str) -> Result<(), CallError> {
    let limit = plugin.profile.limits.message_bytes;
    if text.len() <= limit {
        return Ok(());
    }
    let advice = limit_advice("message_bytes", limit);
    Err(plugin.error(Cause::Failed(format!("it gave {} bytes, and {advice}", text.len()))))
}

/// The plugins with this hook, but for the one that has caused the call.
fn hooked<'a>(
    plugin_set: &'a PluginSet,
    interface: &'a str,
    call: &'a Call,
) -> impl Iterator<Item = &'a Arc<Plugin>> {
    plugin_set.exporting(interface).filter(|plugin| call.caller.plugin() != Some(plugin.id()))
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
