use super::{Answer, State};
use crate::Permission;
use crate::bindings::host::model::Host;

impl Host for State {
    async fn complete(
        &mut self,
        system: String,
        prompt: String,
        model: Option<String>,
    ) -> Answer<String> {
        self.require(Permission::Model)?;
        let call = self.nested_call()?;
        Ok(self
            .pauses
            .during(call.agent.completion()?.complete(&call, model.as_deref(), system, prompt))
            .await?)
    }

    fn count_cached(&mut self, read: u64, written: u64) {
        self.cached_tokens = (read, written);
    }

    fn stream_text(&mut self, text: String) {
        // The agent keeps what was streamed, so it counts as the guest's memory.
        if let Some(on_text) = &self.on_text
            && self.handles.charge(text.len(), &mut self.account).is_ok()
        {
            on_text(&text);
        }
    }
}
