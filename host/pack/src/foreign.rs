//! Gives a manifest to a component that has none: a tool for each function, and no other grant.

use std::path::Path;

use anyhow::Result;
use serde_json::{Map, Value, json};
use sideroom_manifest::Manifest;
use sideroom_wit::Exported;
use wasmparser::{Parser, Payload};

use crate::{Packed, embed, name_from};

/// The section in which a component may carry its WIT's comments: a version byte, and JSON.
const COMMENTS: &str = "package-docs";

pub fn with_tools(component: Vec<u8>, origin: &str) -> Result<Packed> {
    let (all, comments) = functions_and_comments(&component);
    let (mut exports, mut tools, mut warnings) = (Map::new(), Map::new(), Vec::new());
    for function @ Exported { interface, name, signature, schema } in &all {
        let tool = tool_name(function, &all);
        let Some(schema) = schema.as_ref().filter(|_| Manifest::check_tool_name(&tool).is_ok())
        else {
            warnings.push(format!(
                "{name} is no tool, as its name or one of its types cannot be a tool's"
            ));
            continue;
        };
        let export = interface.as_ref().map_or(name.clone(), |it| format!("{it}#{name}"));
        let description =
            format!("{}\n\n{signature}", comment_on(function, &comments).unwrap_or_default());
        exports.insert(tool.clone(), export.into());
        tools.insert(tool, json!({ "description": description.trim(), "schema": schema }));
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

fn functions_and_comments(component: &[u8]) -> (Vec<Exported>, Value) {
    let (mut plain, mut comments) = (component.to_vec(), Value::Null);
    for payload in Parser::new(0).parse_all(component).map_while(Result::ok) {
        if let Payload::CustomSection(section) = payload
            && section.name() == COMMENTS
        {
            let json = section.data().get(1..).unwrap_or_default();
            comments = serde_json::from_slice(json).unwrap_or_default();
            // The decoder refuses comments that name the author's world, so it must not know the section.
            plain[section.data_offset() - 1] = b'_';
        }
    }
    (sideroom_wit::functions(&plain), comments)
}

fn comment_on<'a>(function: &Exported, comments: &'a Value) -> Option<&'a str> {
    let worlds = comments["worlds"].as_object().into_iter().flat_map(Map::values);
    let lists: Vec<_> = match short_interface(function) {
        Some(name) => {
            let inline = worlds.flat_map(|it| [&it["interface_exports"], &it["interfaces"]]);
            inline.chain([&comments["interfaces"]]).map(|it| &it[name]["funcs"]).collect()
        }
        None => worlds.flat_map(|it| [&it["func_exports"], &it["funcs"]]).collect(),
    };
    let mut found = lists.into_iter().map(|list| &list[&function.name]);
    found.find_map(|it| it.as_str().or(it["docs"].as_str()))
}

/// `math`, of `example:calc/math@1.0.0`.
fn short_interface(function: &Exported) -> Option<&str> {
    function.interface.as_deref()?.split('@').next()?.rsplit('/').next()
}

/// Where two interfaces have a function of one name, each tool's name starts with its interface's.
fn tool_name(function: &Exported, all: &[Exported]) -> String {
    let is_shared = all.iter().filter(|it| it.name == function.name).count() > 1;
    let short = short_interface(function).filter(|_| is_shared);
    let name = short.map_or(function.name.clone(), |it| format!("{it}-{}", function.name));
    name.replace('-', "_")
}
