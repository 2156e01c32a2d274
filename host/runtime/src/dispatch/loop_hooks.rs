use std::sync::Arc;

use async_trait::async_trait;
use serde_json::{Map, Value};
use sideroom_api::{
    Attributed, Call, CheckChoice, ContextEditor, ContextHook, Input, LoopHooks, ModelChoice,
    Moment, PluginId, SessionId,
};

use super::{context, input, model_choice, requests, session_hook, turn_end};
use crate::{Permission, Runtime};

#[async_trait]
impl LoopHooks for Runtime {
    async fn on_session(&self, call: &Arc<Call>, moment: Moment) -> Result<(), String> {
        session_hook::tell(&self.plugin_set(), &self.shared.started, call, moment).await
    }

    fn started_sessions(&self) -> Vec<SessionId> {
        self.shared.started.sessions()
    }

    fn has_input_hook(&self) -> bool {
        self.plugin_set().exporting("input-hook").next().is_some()
    }

    async fn on_input(&self, call: &Arc<Call>, text: String) -> Result<Input, String> {
        input::filter(&self.plugin_set(), call, text).await
    }

    fn context_hooks(&self, call: &Call) -> Vec<ContextHook> {
        context::hooks(&self.plugin_set(), call)
    }

    async fn edit_context(
        &self,
        call: &Arc<Call>,
        hook: &ContextHook,
        editor: Arc<dyn ContextEditor>,
    ) -> Result<(), String> {
        context::edit(&self.plugin_set(), call, hook, editor).await
    }

    async fn choose_model(
        &self,
        call: &Arc<Call>,
        usual: &ModelChoice,
        step: u32,
        check: CheckChoice<'_>,
    ) -> Option<(PluginId, ModelChoice)> {
        model_choice::choose(&self.plugin_set(), call, usual, step, check).await
    }

    fn taps_requests(&self) -> bool {
        self.plugin_set().enabled.iter().any(|it| it.manifest().grants(Permission::Requests))
    }

    async fn on_request(&self, call: &Arc<Call>, model: &str, body: &str) -> Map<String, Value> {
        requests::changes(&self.plugin_set(), call, model, body).await
    }

    async fn before_turn_end(
        &self,
        call: &Arc<Call>,
        answer: &str,
        rounds: u32,
    ) -> Vec<Attributed> {
        turn_end::follow_ups(&self.plugin_set(), call, answer, rounds).await
    }
}
