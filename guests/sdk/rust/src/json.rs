//! Typed values, where the WIT has JSON or bytes.

use std::marker::PhantomData;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::bindings::host::config;
use crate::storage::{self, Scope};
use crate::{Failure, Result, ui};

/// Reads a remote's body or a tool's arguments. The failure is a 400 that says what is wrong.
pub fn parse<T: DeserializeOwned>(json: &str) -> Result<T> {
    serde_json::from_str(json).map_err(|error| Failure::invalid(error.to_string()))
}

/// Panics on what JSON cannot hold, such as a map whose keys are not text.
pub fn to_json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("the value has a JSON form")
}

/// A setting that plugin.toml declares.
pub fn setting<T: DeserializeOwned>(key: &str) -> Result<T> {
    parse(&config::get(key)?)
}

/// Sends a frame of a type that plugin.toml claims.
pub fn send_frame(kind: &str, data: &impl Serialize) -> Result<()> {
    Ok(ui::send_frame(kind, &to_json(data))?)
}

/// One key of the plugin's storage. It reads as the default until it is set.
pub struct Stored<T> {
    scope: Scope,
    key: String,
    value: PhantomData<T>,
}

impl<T: Serialize + DeserializeOwned + Default> Stored<T> {
    pub fn new(scope: Scope, key: impl Into<String>) -> Self {
        Self { scope, key: key.into(), value: PhantomData }
    }

    pub fn get(&self) -> Result<T> {
        self.decode(storage::get(&self.scope, &self.key)?.as_deref())
    }

    /// Use [`Self::update`] if the new value depends on the old one.
    pub fn set(&self, value: &T) -> Result<()> {
        Ok(storage::set(&self.scope, &self.key, Self::encode(value).as_deref())?)
    }

    /// Changes the value without losing another call's change: if one came between, `change` runs again.
    pub fn update<R>(&self, mut change: impl FnMut(&mut T) -> Result<R>) -> Result<R> {
        loop {
            let old = storage::get(&self.scope, &self.key)?;
            let mut value = self.decode(old.as_deref())?;
            let returned = change(&mut value)?;
            let new = Self::encode(&value);
            let (old, new) = (old.as_deref(), new.as_deref());
            if old == new || storage::compare_and_swap(&self.scope, &self.key, old, new)? {
                return Ok(returned);
            }
        }
    }

    /// The default takes no room.
    fn encode(value: &T) -> Option<Vec<u8>> {
        let json = to_json(value);
        (json != to_json(&T::default())).then(|| json.into())
    }

    fn decode(&self, bytes: Option<&[u8]>) -> Result<T> {
        let Some(bytes) = bytes else { return Ok(T::default()) };
        parse(&String::from_utf8_lossy(bytes)).map_err(|Failure { message, .. }| {
            Failure::new(500, "damaged", format!("the stored `{}` is damaged: {message}", self.key))
        })
    }
}
