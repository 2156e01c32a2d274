//! Mends the messages of servers that stray from the specification, which rmcp would refuse or drop.
//! Each function returns whether it changed anything.

use rmcp::model::{ErrorData, Implementation};
use serde::Deserialize;
use serde_json::{Map, Value, json};

pub fn message(message: &mut Value) -> bool {
    let Value::Object(message) = message else { return false };
    let mut is_changed = envelope(message);
    if let Some(Value::Object(result)) = message.get_mut("result") {
        is_changed |= handshake(result) | tool_list(result);
    }
    is_changed
}

/// A dropped answer would leave its request waiting until the time limit.
fn envelope(message: &mut Map<String, Value>) -> bool {
    let mut is_changed =
        message.insert("jsonrpc".into(), "2.0".into()).is_none_or(|it| it != "2.0");
    match message.get_mut("error") {
        None => {}
        Some(Value::Null) => is_changed |= message.remove("error").is_some(),
        Some(error) => {
            if ErrorData::deserialize(&*error).is_err() {
                *error = json!(ErrorData::internal_error(error.to_string(), None));
                is_changed = true;
            }
            is_changed |= message.remove("result").is_some();
        }
    }
    is_changed
}

/// Servers leave out their names, and write `true` or `[]` for a capability.
fn handshake(result: &mut Map<String, Value>) -> bool {
    if !result.contains_key("protocolVersion") {
        return false;
    }
    let mut is_changed = false;
    if result.get("serverInfo").is_none_or(|it| Implementation::deserialize(it).is_err()) {
        result.insert("serverInfo".into(), json!(Implementation::new("", "")));
        is_changed = true;
    }
    let capabilities = result.entry("capabilities").or_insert(Value::Null);
    is_changed |= make_object(capabilities);
    let each = capabilities.as_object_mut().into_iter().flat_map(Map::values_mut);
    each.filter(|it| !it.is_null()).for_each(|it| is_changed |= make_object(it));
    is_changed
}

fn make_object(value: &mut Value) -> bool {
    let is_other = !value.is_object();
    if is_other {
        *value = json!({});
    }
    is_other
}

/// Leaves out the tools that can be called only as tasks. rmcp drops the field that says so.
fn tool_list(result: &mut Map<String, Value>) -> bool {
    let Some(Value::Array(tools)) = result.get_mut("tools") else { return false };
    tools.extract_if(.., |tool| tool["execution"]["taskSupport"] == "required").count() > 0
}
