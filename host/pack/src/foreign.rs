//! Gives a manifest to a component that has none: a tool for each function, and no other grant.

use std::path::Path;

use anyhow::Result;
use serde_json::{Map, json};
use sideroom_manifest::Manifest;
use sideroom_wit::Exported;

use crate::{Packed, embed, name_from};

pub fn with_tools(component: Vec<u8>, origin: &str) -> Result<Packed> {
    let all = sideroom_wit::functions(&component);
    let (mut exports, mut tools, mut warnings) = (Map::new(), Map::new(), Vec::new());
    for function @ Exported { interface, name, description, schema } in &all {
        let tool = tool_name(function, &all);
        let Some(schema) = schema.as_ref().filter(|_| Manifest::check_tool_name(&tool).is_ok())
        else {
            warnings.push(format!(
                "{name} is no tool, as its name or one of its types cannot be a tool's"
            ));
            continue;
        };
        let export = interface.as_ref().map_or(name.clone(), |it| format!("{it}#{name}"));
        exports.insert(tool.clone(), export.into());
        tools.insert(tool, json!({ "description": description, "schema": schema }));
    }
    // Loading it then says that it has no manifest.
    if tools.is_empty() {
        return Ok(Packed { bytes: component, warnings, sources: Vec::new() });
    }
    let file = Path::new(origin.split(['#', '?']).next().unwrap_or(origin)).file_name();
    let file = file.unwrap_or_default().to_string_lossy();
    let manifest = toml::to_string(&json!({
        "name": name_from(file.split(['.', ':', '@']).next().unwrap_or_default()),
        "version": "0",
        "permissions": ["tools"],
        "tools": Vec::from_iter(tools.keys()),
        "functions": exports,
        "tool": tools,
    }))?;
    Ok(Packed {
        bytes: embed::with_manifest(&component, &manifest, [])?,
        warnings,
        sources: Vec::new(),
    })
}

/// Where two interfaces have a function of one name, each tool's name starts with its interface's.
fn tool_name(function: &Exported, all: &[Exported]) -> String {
    let is_shared = all.iter().filter(|it| it.name == function.name).count() > 1;
    let interface = function.interface.as_deref().filter(|_| is_shared);
    let short = interface.and_then(|it| it.split('@').next()?.rsplit('/').next());
    let name = short.map_or(function.name.clone(), |it| format!("{it}-{}", function.name));
    name.replace('-', "_")
}
