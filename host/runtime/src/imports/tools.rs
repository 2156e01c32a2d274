use std::sync::Arc;

use sideroom_api::{Author, Call};

use super::State;
use crate::Permission;
use crate::bindings::host::tools::{Host, Output};
use crate::bindings::host::types::Error;

impl Host for State {
    async fn call_tool(&mut self, name: String, arguments: String) -> Result<Output, Error> {
        self.require(Permission::CallTools)?;
        let outer = self.call()?.clone();
        let caller = Author::Plugin(self.plugin().clone());
        let inner = Arc::new(Call { caller, depth: outer.depth + 1, ..Call::clone(&outer) });
        let running = outer.agent.call_tool(inner, &name, &arguments);
        Ok(self.pauses.during(running).await?.into())
    }
}
