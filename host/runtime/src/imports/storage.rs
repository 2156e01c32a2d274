use sideroom_api::{self as api, Condition, Shelf};

use super::{Answer, State};
use crate::bindings::host::storage::{Host, Scope};

impl State {
    fn shelf(&self, scope: Scope) -> api::Result<Shelf<'_>> {
        let scope = match scope {
            Scope::Memory => api::Scope::Memory,
            Scope::Session(id) => api::Scope::Session(self.reach_session(&id)?.id),
            Scope::Workspace(path) => api::Scope::Workspace(self.reach_workspace(&path)?),
            Scope::Everywhere => api::Scope::Everywhere,
        };
        Ok(Shelf { plugin: self.plugin(), scope, call: self.call()? })
    }
}

impl Host for State {
    fn get(&mut self, scope: Scope, key: String) -> Answer<Option<Vec<u8>>> {
        Ok(self.agent()?.storage_get(&self.shelf(scope)?, &key)?)
    }

    fn set(&mut self, scope: Scope, key: String, value: Option<Vec<u8>>) -> Answer<()> {
        self.agent_to_write()?.storage_set(
            &self.shelf(scope)?,
            &key,
            value.as_deref(),
            Condition::Always,
        )?;
        Ok(())
    }

    fn compare_and_swap(
        &mut self,
        scope: Scope,
        key: String,
        expected: Option<Vec<u8>>,
        value: Option<Vec<u8>>,
    ) -> Answer<bool> {
        let when = Condition::IfValueIs(expected.as_deref());
        Ok(self.agent_to_write()?.storage_set(&self.shelf(scope)?, &key, value.as_deref(), when)?)
    }

    fn keys(&mut self, scope: Scope, prefix: String) -> Answer<Vec<String>> {
        Ok(self.agent()?.storage_keys(&self.shelf(scope)?, &prefix)?)
    }
}
