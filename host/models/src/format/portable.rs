//! Makes what one model or plugin wrote acceptable to any API. The log keeps the original.

use std::borrow::Cow;
use std::hash::{DefaultHasher, Hash, Hasher};

use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Map, Value, json};
use sideroom_api::{Image, Message, Part};

use crate::call_ids;

const TOOL_NAME_BYTES: usize = 64;
const CHOICES: [&str; 3] = ["allOf", "anyOf", "oneOf"];

/// For a message or result that has to be there, though it says nothing.
pub(super) const NOTHING: &str = "(empty)";

pub(super) fn is_blank(text: &str) -> bool {
    text.trim().is_empty()
}

pub(super) fn or_nothing(text: &str) -> &str {
    if is_blank(text) { NOTHING } else { text }
}

pub(super) fn is_identifier(text: &str) -> bool {
    text.chars().all(is_identifier_char)
}

fn is_identifier_char(character: char) -> bool {
    character.is_ascii_alphanumeric() || matches!(character, '_' | '-')
}

pub(super) fn data_url(image: &Image) -> String {
    format!("data:{};base64,{}", image.media_type, super::images::data(image))
}

/// With a note in each image's place. `None` if it has no image.
pub(super) fn without_images(message: &Message, reason: &str) -> Option<Message> {
    let is_image = |part: &Part| matches!(part, Part::Image(_));
    if !message.parts.iter().any(is_image) {
        return None;
    }
    let text =
        format!("\n[An image is left out here. With it, the request was refused: {reason}]\n");
    let note = Part::Text { text };
    let parts = message.parts.iter().map(|part| if is_image(part) { &note } else { part });
    Some(Message {
        role: message.role,
        parts: parts.cloned().collect(),
        model: message.model.clone(),
    })
}

/// An illegal id becomes its hash, so that a call and its result agree though encoded apart.
pub(super) fn call_id(id: &str, is_legal: bool) -> Cow<'_, str> {
    if is_legal && !id.is_empty() {
        return id.into();
    }
    let mut hasher = DefaultHasher::new();
    id.hash(&mut hasher);
    call_ids::short(hasher.finish()).into()
}

/// A model may call a tool by a name that no API takes back, or by none.
pub(super) fn tool_name(name: &str) -> String {
    if name.is_empty() {
        return "unnamed".into();
    }
    let legal = name.chars().map(|it| if is_identifier_char(it) { it } else { '_' });
    legal.take(TOOL_NAME_BYTES).collect()
}

/// Arguments that were cut short, or are no object, are sent back as none.
pub(super) fn arguments(text: &str) -> &RawValue {
    let is_object = serde_json::from_str::<Map<String, Value>>(text).is_ok();
    serde_json::from_str(if is_object { text } else { "{}" }).expect("the text is JSON")
}

/// The APIs want a plain object at the top. The host still checks calls against the whole schema.
pub(super) fn schema(text: &str) -> Box<RawValue> {
    let written: Map<String, Value> = serde_json::from_str(text).unwrap_or_default();
    let mut plain = written.clone();
    plain.retain(|key, _| !CHOICES.contains(&key.as_str()) && key != "enum" && key != "not");
    plain.insert("type".into(), json!("object"));
    plain.insert("properties".into(), all_properties(&written).into());
    // As written, the properties keep their order, which is the order that models fill them in.
    let schema =
        if plain == written { RawValue::from_string(text.into()) } else { to_raw_value(&plain) };
    schema.expect("the schema is JSON")
}

/// A schema's own, and those of the cases of a choice at its top, which the model must still see.
fn all_properties(schema: &Map<String, Value>) -> Map<String, Value> {
    let own = schema.get("properties").and_then(Value::as_object).cloned().unwrap_or_default();
    let cases = CHOICES.iter().filter_map(|key| schema.get(*key)?.as_array()).flatten();
    let mut all = Map::new();
    for (name, property) in cases.filter_map(|case| case["properties"].as_object()).flatten() {
        let known = all.entry(name).or_insert_with(|| property.clone());
        if known != property {
            *known = json!({"anyOf": [known.take(), property]});
        }
    }
    all.extend(own);
    all
}
