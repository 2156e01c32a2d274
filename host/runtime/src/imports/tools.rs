use super::{Answer, State};
use crate::Permission;
use crate::bindings::host::tools::{Host, Output};

impl Host for State {
    async fn call_tool(&mut self, name: String, arguments: String) -> Answer<Output> {
        self.require(Permission::CallTools)?;
        let call = self.nested_call()?;
        let running = call.agent.tools()?.call_tool(&call, &name, &arguments);
        Ok(self.pauses.during(running).await?.into())
    }
}
