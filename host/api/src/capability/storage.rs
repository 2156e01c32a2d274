use async_trait::async_trait;

use crate::{Condition, Result, StorageArea};

/// Keeps plugins' keys and values.
#[async_trait]
pub trait Storage: Send + Sync {
    fn get(&self, area: &StorageArea, key: &str) -> Result<Option<Vec<u8>>>;
    /// Sets a key, or deletes it if there is no value. Returns whether the condition held.
    async fn set(
        &self,
        area: StorageArea,
        key: String,
        value: Option<Vec<u8>>,
        when: Condition,
    ) -> Result<bool>;
    fn keys(&self, area: &StorageArea, prefix: &str) -> Result<Vec<String>>;
}
