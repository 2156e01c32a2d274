//! Puts plugin.toml, and the files that it ships, into a component.

use anyhow::{Result, ensure};
use sideroom_runtime::{FILE_SECTION, MANIFEST_SECTION, ShippedFiles};
use wasm_encoder::{Component, CustomSection, RawSection};
use wasmparser::{Parser, Payload};

/// It replaces one that an earlier build has put there. One in a nested module stays, since the
/// compiler has just taken it from the same file. Each set of files comes with the start of its sections' names.
pub fn with_manifest<'a>(
    component: &[u8],
    manifest: &str,
    files: impl IntoIterator<Item = (&'a str, &'a ShippedFiles)>,
) -> Result<Vec<u8>> {
    ensure!(
        !Parser::is_core_wasm(component),
        "it is a core WebAssembly module; build it for wasm32-wasip2"
    );
    ensure!(Parser::is_component(component), "it is not a WebAssembly component; build it again");
    let (mut output, mut depth, mut has_own) = (Component::new(), 0, false);
    for payload in Parser::new(0).parse_all(component) {
        match payload.map_err(damaged)? {
            Payload::Version { .. } => depth += 1,
            Payload::End(_) => depth -= 1,
            Payload::CustomSection(section) if section.name() == MANIFEST_SECTION => {
                has_own |= depth > 1
            }
            Payload::CustomSection(section) if section.name().starts_with(FILE_SECTION) => {}
            other => {
                if let Some((id, range)) = other.as_section().filter(|_| depth == 1) {
                    let data = component.get(range).ok_or_else(|| damaged("it ends early"))?;
                    output.section(&RawSection { id, data });
                }
            }
        }
    }
    if !has_own {
        output.section(&CustomSection {
            name: MANIFEST_SECTION.into(),
            data: manifest.as_bytes().into(),
        });
    }
    for (start, files) in files {
        for (path, content) in files {
            let name = format!("{start}{path}");
            output.section(&CustomSection { name: name.into(), data: content.into() });
        }
    }
    Ok(output.finish())
}

/// The component of a plugin that has no code.
pub fn empty() -> Vec<u8> {
    Component::new().finish()
}

fn damaged(cause: impl std::fmt::Display) -> anyhow::Error {
    anyhow::anyhow!("it is damaged ({cause}); build it again")
}
