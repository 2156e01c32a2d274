use sideroom_api::{self as api, Condition, StorageArea, StorageScope};

use super::{Answer, State};
use crate::bindings::host::storage::{Host, Scope};

impl State {
    fn area(&self, scope: Scope) -> api::Result<StorageArea> {
        let scope = match scope {
            Scope::Memory => StorageScope::Memory,
            Scope::Session(id) => StorageScope::Session(self.reach_session(&id.into())?.id),
            Scope::Workspace(path) => StorageScope::Workspace(self.reach_workspace(&path)?),
            Scope::Everywhere => StorageScope::Everywhere,
        };
        Ok(StorageArea::new(self.plugin().clone(), scope, self.call()?))
    }

    async fn set_if(
        &mut self,
        scope: Scope,
        key: String,
        value: Option<Vec<u8>>,
        when: Condition,
    ) -> Answer<bool> {
        let (agent, area) = (self.agent()?, self.area(scope)?);
        Ok(self.write(agent.storage()?.set(area, key, value, when)).await?)
    }
}

impl Host for State {
    fn get(&mut self, scope: Scope, key: String) -> Answer<Option<Vec<u8>>> {
        Ok(self.agent()?.storage()?.get(&self.area(scope)?, &key)?)
    }

    async fn set(&mut self, scope: Scope, key: String, value: Option<Vec<u8>>) -> Answer<()> {
        self.set_if(scope, key, value, Condition::Always).await.map(drop)
    }

    async fn compare_and_swap(
        &mut self,
        scope: Scope,
        key: String,
        expected: Option<Vec<u8>>,
        value: Option<Vec<u8>>,
    ) -> Answer<bool> {
        self.set_if(scope, key, value, Condition::IfValueIs(expected)).await
    }

    fn keys(&mut self, scope: Scope, prefix: String) -> Answer<Vec<String>> {
        Ok(self.agent()?.storage()?.keys(&self.area(scope)?, &prefix)?)
    }
}
