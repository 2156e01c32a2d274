use wasmtime::component::Resource;

use super::State;
use crate::bindings::host::calls::{Call, Caller, Host, HostCall};

impl Host for State {}

/// An instance serves one call at a time, so the handle itself carries nothing.
impl HostCall for State {
    fn session_id(&mut self, _: Resource<Call>) -> Option<String> {
        self.calling_session().map(|session| session.id.to_string())
    }

    fn run_id(&mut self, _: Resource<Call>) -> Option<String> {
        let call = self.call.as_ref()?;
        call.agent.sessions.as_ref()?.running_turn(&call.session.as_ref()?.id).map(String::from)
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
