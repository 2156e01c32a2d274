use wasmtime::component::Resource;

use super::State;
use crate::bindings::host::calls::{Call, Caller, Host, HostCall};

impl Host for State {}

/// An instance serves one call at a time, so the handle itself carries nothing.
impl HostCall for State {
    fn session_id(&mut self, _: Resource<Call>) -> Option<String> {
        self.calling_session().map(|session| session.id.clone())
    }

    fn run_id(&mut self, _: Resource<Call>) -> Option<String> {
        self.agent().ok()?.running_turn(&self.calling_session()?.id)
    }

    fn workspace(&mut self, _: Resource<Call>) -> Option<String> {
        self.calling_session().map(|session| session.workspace.display().to_string())
    }

    fn is_ephemeral(&mut self, _: Resource<Call>) -> bool {
        self.is_private()
    }

    fn locale(&mut self, _: Resource<Call>) -> String {
        self.call.as_ref().map(|call| call.locale.to_string()).unwrap_or_default()
    }

    fn caller(&mut self, _: Resource<Call>) -> Caller {
        self.call.as_ref().map_or(Caller::Host, |call| (&call.caller).into())
    }

    fn drop(&mut self, _: Resource<Call>) -> wasmtime::Result<()> {
        Ok(())
    }
}
