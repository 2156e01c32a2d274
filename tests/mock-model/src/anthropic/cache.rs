//! The prompt cache: written only at a marker, and searched for 20 blocks back from each.
//!
//! Entries never expire, and no prefix is too short. Each call and result counts as a block, which is
//! stricter than Anthropic's own host.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use serde_json::{Value, json};

use crate::reply::Usage;
use crate::rules::{self, Checked, require};

const MARKERS: usize = 4;
const LOOK_BACK: usize = 20;

/// The tokens of each stored prefix, by its hash.
#[derive(Default)]
pub(crate) struct Cache(HashMap<u64, u64>);

/// A request up to the end of one block.
pub(crate) struct Prefix {
    hash: u64,
    tokens: u64,
    is_marked: bool,
}

pub(super) fn prefixes(bytes: &[u8]) -> Checked<Vec<Prefix>> {
    let body: Value = rules::parse(bytes)?;
    // An effort applies to the messages, so a change in it leaves the tools and system text cached.
    let effort = json!([body["thinking"], body["output_config"]]);
    let mut sections =
        vec![("tools".to_owned(), &body["tools"]), ("system".to_owned(), &body["system"])];
    let messages = body["messages"].as_array().into_iter().flatten();
    sections.extend(messages.map(|it| (format!("{}{effort}", it["role"]), &it["content"])));

    let mut hasher = DefaultHasher::new();
    body["model"].as_str().hash(&mut hasher);
    let (mut prefixes, mut length) = (Vec::new(), 0);
    for (place, blocks) in sections {
        let blocks = match blocks {
            Value::String(text) => vec![json!({"type": "text", "text": text})],
            other => other.as_array().cloned().unwrap_or_default(),
        };
        for mut block in blocks {
            let marker = block.as_object_mut().and_then(|it| it.remove("cache_control"));
            let is_marked = is_marker(marker.as_ref())?;
            let is_thinking = block["type"] == "thinking" || block["type"] == "redacted_thinking";
            require!(!(is_marked && is_thinking), "thinking cannot have cache_control");
            let text = block.to_string();
            (&place, &text).hash(&mut hasher);
            length += text.len();
            prefixes.push(Prefix {
                hash: hasher.finish(),
                tokens: Usage::estimate(length).input,
                is_marked,
            });
        }
    }
    if let Some(last) = prefixes.last_mut() {
        last.is_marked |= is_marker(body.get("cache_control"))?;
        last.tokens = Usage::estimate(bytes.len()).input;
    }
    let markers = prefixes.iter().filter(|prefix| prefix.is_marked).count();
    require!(markers <= MARKERS, "at most {MARKERS} blocks may have cache_control, not {markers}");
    Ok(prefixes)
}

fn is_marker(value: Option<&Value>) -> Checked<bool> {
    require!(value.is_none_or(|it| it["type"] == "ephemeral"), "cache_control is not ephemeral");
    Ok(value.is_some())
}

impl Cache {
    /// Reads and writes the cache for a request.
    pub fn serve(&mut self, prefixes: &[Prefix], estimate: Usage) -> Usage {
        let marked = || prefixes.iter().enumerate().filter(|(_, prefix)| prefix.is_marked);
        let searched = marked().flat_map(|(at, _)| prefixes[..=at].iter().rev().take(LOOK_BACK));
        let read = searched.filter_map(|prefix| self.0.get(&prefix.hash).copied()).max();
        let cached_input = read.unwrap_or(0).min(estimate.input);
        let stored = marked().map(|(_, it)| *self.0.entry(it.hash).or_insert(it.tokens)).max();
        let cache_written = stored.unwrap_or(0).min(estimate.input).saturating_sub(cached_input);
        Usage { cached_input, cache_written, ..estimate }
    }
}
