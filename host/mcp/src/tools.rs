//! A server's tools, under names that every model's API accepts.

use std::sync::Arc;

use serde_json::{Value, json};
use sideroom_api::ToolDefinition;

const NAME_BYTES: usize = 64;
const DIGEST_BYTES: usize = 8;

#[derive(Clone)]
pub struct Tool {
    pub definition: Arc<ToolDefinition>,
    /// What its server calls it.
    pub own_name: String,
    pub only_reads: bool,
}

/// Reads a server's list. Tools are sorted by name, so that a shuffled list does not spoil the prompt cache.
pub fn from_listing(server: &str, mut listed: Vec<Value>) -> Vec<Tool> {
    listed.sort_by(|a, b| a["name"].as_str().cmp(&b["name"].as_str()));
    listed.dedup_by(|a, b| a["name"] == b["name"]);
    let mut tools = Vec::<Tool>::new();
    for tool in &listed {
        let Some(own_name) = tool["name"].as_str() else { continue };
        let mut name = format!("{}__{}", spelled_for_models(server), spelled_for_models(own_name));
        if name.len() > NAME_BYTES || tools.iter().any(|other| other.definition.name == name) {
            let digest = blake3::hash(format!("{server}\0{own_name}").as_bytes()).to_string();
            name.truncate(NAME_BYTES - DIGEST_BYTES - 1);
            name = format!("{name}_{}", &digest[..DIGEST_BYTES]);
        }
        let description = tool["description"].as_str().or(tool["title"].as_str());
        let definition = ToolDefinition {
            name,
            description: description.unwrap_or(own_name).into(),
            schema: object_schema(&tool["inputSchema"]).to_string(),
        };
        tools.push(Tool {
            definition: Arc::new(definition),
            own_name: own_name.into(),
            only_reads: tool["annotations"]["readOnlyHint"] == true,
        });
    }
    tools
}

pub fn spelled_for_models(name: &str) -> String {
    name.replace(|letter: char| !letter.is_ascii_alphanumeric() && letter != '-', "_")
}

/// Mends a schema that is missing, or has `null` or `[]` for an empty part, which no call would fit.
fn object_schema(given: &Value) -> Value {
    let mut schema = given.as_object().cloned().unwrap_or_default();
    schema.retain(
        |key, value| if key == "properties" { value.is_object() } else { !value.is_null() },
    );
    schema.insert("type".into(), json!("object"));
    schema.into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_distinct_and_within_the_models_rules() {
        let long = "x".repeat(70);
        let names = ["a.b", "a/b", "a/b", "查", &format!("{long}1"), &format!("{long}2")];
        let tools = from_listing("My db", names.map(|name| json!({ "name": name })).into());
        let mut names: Vec<_> = tools.iter().map(|tool| tool.definition.name.clone()).collect();
        assert_eq!(names[0], "My_db__a_b");
        assert!(names.iter().all(|name| name.len() <= 64 && *name == spelled_for_models(name)));
        names.sort();
        names.dedup();
        assert_eq!(names.len(), 5);
    }

    #[test]
    fn empty_parts_of_a_schema_are_left_out() {
        for given in [json!(null), json!({ "properties": [], "required": null })] {
            assert_eq!(object_schema(&given), json!({ "type": "object" }));
        }
    }
}
