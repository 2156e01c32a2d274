//! Puts arguments whose meaning is plain into their documented form, before any guard sees them.

use serde_json::{Map, Value};

/// What other agents call the arguments of the built-in tools.
const ALIASES: [(&str, &str); 10] = [
    ("filepath", "path"),
    ("file", "path"),
    ("filename", "path"),
    ("oldstring", "old_text"),
    ("oldstr", "old_text"),
    ("newstring", "new_text"),
    ("newstr", "new_text"),
    ("cmd", "command"),
    ("cwd", "workdir"),
    ("runinbackground", "background"),
];

/// What has two readings stays as it is, for the tool to refuse.
pub fn tidy(tool: &str, is_builtin: bool, arguments: &mut Value, schema: &Value) {
    if let Some(fields) = arguments.as_object_mut().filter(|_| is_builtin) {
        rename(fields, schema, |name| {
            ALIASES.iter().find(|it| it.0 == name).map(|it| it.1.to_owned())
        });
        if tool == "bash" {
            fields.remove("description");
        }
    }
    conform(arguments, schema);
    if is_builtin && tool == "read" && arguments["offset"] == 0 {
        arguments["offset"] = 1.into();
    }
}

fn conform(value: &mut Value, schema: &Value) {
    let kinds = kinds_of(schema);
    if !kinds.is_empty() && !kinds.iter().any(|kind| is_of(value, kind)) {
        let read = value.as_str().and_then(|text| {
            let text = text.trim();
            let is_word = ["true", "false"].iter().any(|it| text.eq_ignore_ascii_case(it));
            serde_json::from_str(&if is_word { text.to_lowercase() } else { text.into() }).ok()
        });
        let as_text = || (value.is_i64() || value.is_u64()).then(|| value.to_string().into());
        let fits = |it: &Value| kinds.iter().any(|kind| is_of(it, kind));
        if let Some(meant) = read.or_else(as_text).filter(fits) {
            *value = meant;
        }
    }
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| conform(item, &schema["items"])),
        Value::Object(fields) => {
            // Where other keys are welcome, one that looks like a known one may be meant as it is.
            if schema["additionalProperties"] == false {
                let known = schema["properties"].as_object().into_iter().flat_map(Map::keys);
                rename(fields, schema, |name| known.clone().find(|it| folded(it) == name).cloned());
            }
            let is_required = |name: &str| {
                schema["required"].as_array().is_some_and(|all| all.iter().any(|it| it == name))
            };
            fields.retain(|name, value| {
                let kinds = kinds_of(&schema["properties"][name]);
                !value.is_null() || kinds.is_empty() || kinds.contains(&"null") || is_required(name)
            });
            fields.iter_mut().for_each(|(name, value)| conform(value, &schema["properties"][name]));
        }
        _ => {}
    }
}

/// `meant` gives the documented name for a folded one that the schema lacks.
fn rename(fields: &mut Map<String, Value>, schema: &Value, meant: impl Fn(&str) -> Option<String>) {
    let is_known = |name: &str| schema["properties"].get(name).is_some();
    let unknown: Vec<_> = fields.keys().filter(|name| !is_known(name)).cloned().collect();
    for given in unknown {
        let Some(name) = meant(&folded(&given)).filter(|name| is_known(name)) else { continue };
        if fields.get(&name).is_none_or(|other| *other == fields[&given]) {
            let value = fields.remove(&given).unwrap_or_default();
            fields.insert(name, value);
        }
    }
}

fn folded(name: &str) -> String {
    name.replace(['_', '-'], "").to_lowercase()
}

fn kinds_of(schema: &Value) -> Vec<&str> {
    let kind = &schema["type"];
    kind.as_array()
        .map_or(std::slice::from_ref(kind), Vec::as_slice)
        .iter()
        .filter_map(Value::as_str)
        .collect()
}

fn is_of(value: &Value, kind: &str) -> bool {
    match value {
        Value::Null => kind == "null",
        Value::Bool(_) => kind == "boolean",
        Value::Number(number) => {
            kind == "number"
                || kind == "integer" && number.as_f64().is_some_and(|it| it.fract() == 0.0)
        }
        Value::String(_) => kind == "string",
        Value::Array(_) => kind == "array",
        Value::Object(_) => kind == "object",
    }
}
