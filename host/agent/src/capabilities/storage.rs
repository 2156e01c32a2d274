use std::sync::Arc;

use async_trait::async_trait;
use sideroom_api::{Condition, Result, StorageArea, capability};
use sideroom_store::Store;

pub struct PluginStorage(pub Arc<Store>);

#[async_trait]
impl capability::Storage for PluginStorage {
    fn get(&self, area: &StorageArea, key: &str) -> Result<Option<Vec<u8>>> {
        self.0.value(area, key)
    }

    async fn set(
        &self,
        area: StorageArea,
        key: String,
        value: Option<Vec<u8>>,
        when: Condition,
    ) -> Result<bool> {
        self.0.set_value(area, key, value, when).await
    }

    fn keys(&self, area: &StorageArea, prefix: &str) -> Result<Vec<String>> {
        self.0.keys(area, prefix)
    }
}
