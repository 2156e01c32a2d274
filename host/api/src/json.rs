use serde_json::Value;

use crate::{Error, Limits, Result, limit_advice};

/// Parses JSON from a client or a model, within the limit on nesting.
pub fn parse_json(text: &[u8], limits: &Limits) -> Result<Value> {
    let too_deep = || {
        Error::Invalid(format!(
            "the JSON is nested too deeply: {}",
            limit_advice("json_depth", limits.json_depth)
        ))
    };
    match serde_json::from_slice(text) {
        Ok(value) if depth(&value) > limits.json_depth => Err(too_deep()),
        Ok(value) => Ok(value),
        // serde_json gives up at 128 levels, and says so only in words.
        Err(error) if error.to_string().starts_with("recursion limit") => Err(too_deep()),
        Err(error) => Err(Error::Invalid(format!("it is not JSON: {error}"))),
    }
}

fn depth(value: &Value) -> usize {
    match value {
        Value::Array(items) => 1 + items.iter().map(depth).max().unwrap_or(0),
        Value::Object(fields) => 1 + fields.values().map(depth).max().unwrap_or(0),
        _ => 0,
    }
}
