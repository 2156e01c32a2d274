//! Turns an argument type into the plain JSON Schema that every provider accepts: no references,
//! unions, formats or nulls.

use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema};
use serde::{Deserialize, Serialize, Serializer};
use serde_json::Value;
use sideroom_api::ToolDefinition;

#[derive(Serialize)]
#[serde(tag = "type", rename = "object")]
pub struct Shape {
    #[serde(skip)]
    description: String,
    /// Required ones first, as declared: models write arguments in the order that they see them.
    #[serde(serialize_with = "as_map")]
    properties: Vec<(String, Property)>,
    required: Vec<String>,
    #[serde(rename = "additionalProperties")]
    additional_properties: bool,
}

#[derive(Serialize)]
struct Property {
    #[serde(rename = "type")]
    kind: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    items: Option<Box<Property>>,
    #[serde(rename = "enum", skip_serializing_if = "Vec::is_empty")]
    choices: Vec<String>,
    #[serde(skip_serializing_if = "String::is_empty")]
    description: String,
}

impl Shape {
    pub fn of<Arguments: JsonSchema>() -> Self {
        let settings = SchemaSettings::default().with(|settings| settings.inline_subschemas = true);
        let schema: Schema = settings.into_generator().into_root_schema_for::<Arguments>();
        let schema = schema.as_value();
        let required = strings(&schema["required"]);
        let mut properties: Vec<_> = (schema["properties"].as_object().into_iter().flatten())
            .map(|(name, property)| (name.clone(), Property::from(property)))
            .collect();
        properties.sort_by_cached_key(|(name, _)| {
            (required.iter().position(|other| other == name).unwrap_or(usize::MAX), name.clone())
        });
        Self {
            description: description(schema),
            properties,
            required,
            additional_properties: false,
        }
    }

    pub fn definition(&self, name: &str) -> ToolDefinition {
        ToolDefinition {
            name: name.to_owned(),
            description: self.description.clone(),
            schema: serde_json::to_string(self).expect("a shape holds only strings"),
        }
    }

    /// As in `{path: string, offset?: integer}`.
    pub fn usage(&self) -> String {
        let fields = self.properties.iter().map(|(name, property)| {
            let optional = if self.required.contains(name) { "" } else { "?" };
            format!("{name}{optional}: {}", property.kind)
        });
        format!("{{{}}}", fields.collect::<Vec<_>>().join(", "))
    }
}

impl From<&Value> for Property {
    fn from(schema: &Value) -> Self {
        let kind = strings(&schema["type"]).into_iter().find(|kind| kind != "null");
        Self {
            kind: kind.unwrap_or_default(),
            items: schema.get("items").map(|items| Box::new(items.into())),
            choices: strings(&schema["enum"]),
            description: description(schema),
        }
    }
}

fn description(schema: &Value) -> String {
    schema["description"].as_str().unwrap_or_default().replace('\n', " ")
}

/// JSON Schema allows one string wherever it allows a list of them.
fn strings(value: &Value) -> Vec<String> {
    let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
    items.iter().filter_map(|item| String::deserialize(item).ok()).collect()
}

fn as_map<S: Serializer>(pairs: &[(String, Property)], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(pairs.iter().map(|(name, property)| (name, property)))
}
