//! What `{{name}}` stands for.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

#[derive(Default)]
pub struct Names(BTreeMap<String, String>);

impl Names {
    pub fn set(&mut self, name: &str, value: impl ToString) {
        self.0.insert(format!("{{{{{name}}}}}"), value.to_string());
    }

    /// In each text and each key.
    pub fn fill<T: Serialize + DeserializeOwned>(&self, value: &T) -> Result<T> {
        Ok(serde_json::from_value(self.fill_json(serde_json::to_value(value)?))?)
    }

    fn fill_json(&self, value: Value) -> Value {
        let fill = |text: String| {
            self.0.iter().fold(text, |text, (name, value)| text.replace(name, value))
        };
        match value {
            Value::String(text) => fill(text).into(),
            Value::Array(items) => items.into_iter().map(|it| self.fill_json(it)).collect(),
            Value::Object(fields) => {
                fields.into_iter().map(|(key, it)| (fill(key), self.fill_json(it))).collect()
            }
            other => other,
        }
    }
}
