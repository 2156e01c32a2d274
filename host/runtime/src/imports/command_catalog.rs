use super::{Answer, State};
use crate::bindings::host::command_catalog::{Host, KnownCommand};
use crate::{CommandClaim, OfferedCommand, Permission};

impl Host for State {
    async fn all_commands(&mut self) -> Answer<Vec<KnownCommand>> {
        self.require(Permission::ListCommands)?;
        let call = self.nested_call()?;
        // A plugin that is being asked for its own would otherwise be asked again, without end.
        let session = call.session.as_ref().filter(|_| !self.is_listing_commands);
        let workspace = session.map(|session| session.workspace.as_path());
        let runtime = self.runtime()?;
        let known = |OfferedCommand { plugin, command, .. }| {
            let CommandClaim { name, usage, description } = command;
            KnownCommand { name, usage, description, plugin: plugin.map(|it| it.name().into()) }
        };
        Ok(runtime.all_commands(&call, workspace).await.into_iter().map(known).collect())
    }
}
