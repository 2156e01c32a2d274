use std::sync::Arc;

use sideroom_api::{Call, capability};

use super::{Answer, State};
use crate::Permission;
use crate::bindings::host::facts::{Host, ListedTool, MessageLabel, SessionUsage};

impl Host for State {
    fn usage(&mut self) -> Answer<SessionUsage> {
        let session = self.current_session(Permission::Sessions)?;
        let capability::SessionUsage { usage, cost, context_tokens, context_window } =
            self.agent()?.facts()?.usage(&session)?;
        Ok(SessionUsage {
            input_tokens: usage.input,
            cached_tokens: usage.cached_input,
            output_tokens: usage.output,
            cost,
            context_tokens,
            context_window,
        })
    }

    fn compactions(&mut self) -> Answer<u32> {
        let session = self.current_session(Permission::Sessions)?;
        Ok(self.agent()?.facts()?.compactions(&session.id)? as u32)
    }

    fn system_prompt(&mut self) -> Answer<String> {
        let session = self.current_session(Permission::Sessions)?;
        Ok(self.agent()?.facts()?.system_prompt(&session)?)
    }

    async fn tools(&mut self) -> Answer<Vec<ListedTool>> {
        let session = Arc::new(self.current_session(Permission::Sessions)?);
        let call = Call { session: Some(session.clone()), ..Call::clone(&*self.nested_call()?) };
        let call = Arc::new(call);
        let tools = self.pauses.during(call.agent.facts()?.tools(&call, &session)).await;
        let listed = |capability::ListedTool { definition, is_read_only, is_hidden }| ListedTool {
            name: definition.name.clone(),
            description: definition.description.clone(),
            schema: definition.schema.clone(),
            is_read_only,
            is_hidden,
        };
        Ok(tools.into_iter().map(listed).collect())
    }

    fn effort(&mut self) -> Answer<Option<String>> {
        Ok(self.current_session(Permission::Sessions)?.settings.effort)
    }

    fn labels(&mut self) -> Answer<Vec<MessageLabel>> {
        let session = self.current_session(Permission::Sessions)?;
        let labels = self.agent()?.facts()?.labels(&session.id)?.into_iter();
        Ok(labels.map(|(seq, label)| MessageLabel { message: seq.to_string(), label }).collect())
    }
}
