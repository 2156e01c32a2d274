//! The CNCF layout of a Wasm OCI artifact: a config that describes the component, and one layer.

use std::collections::BTreeMap;

use oci_client::annotations::{
    ORG_OPENCONTAINERS_IMAGE_DESCRIPTION, ORG_OPENCONTAINERS_IMAGE_TITLE,
    ORG_OPENCONTAINERS_IMAGE_VERSION,
};
use oci_client::client::{Config, ImageLayer};
use oci_client::manifest::{OCI_IMAGE_MEDIA_TYPE, OciDescriptor, OciImageManifest};
use serde_json::{Value, json};
use wasmparser::{Parser, Payload};

const CONFIG_TYPE: &str = "application/vnd.wasm.config.v0+json";
const LAYER_TYPE: &str = "application/wasm";

/// What a registry shows of a plugin.
pub struct About<'a> {
    pub name: &'a str,
    pub version: &'a str,
    pub description: &'a str,
}

pub(super) struct Artifact {
    pub manifest: OciImageManifest,
    pub config: Config,
    pub layer: ImageLayer,
}

impl Artifact {
    pub fn new(component: &[u8], about: &About) -> wasmparser::Result<Self> {
        let config = json!({
            "created": jiff::Timestamp::now().to_string(),
            "architecture": "wasm",
            "os": "wasip2",
            "layerDigests": [crate::digest(component)],
            "component": interfaces(component)?,
        });
        let config = Config::new(config.to_string(), CONFIG_TYPE.into(), None);
        // Other tools save a layer under its title.
        let title = [(ORG_OPENCONTAINERS_IMAGE_TITLE.into(), format!("{}.wasm", about.name))];
        let layer = ImageLayer::new(component.to_vec(), LAYER_TYPE.into(), Some(title.into()));
        let notes = [
            (ORG_OPENCONTAINERS_IMAGE_TITLE, about.name),
            (ORG_OPENCONTAINERS_IMAGE_VERSION, about.version),
            (ORG_OPENCONTAINERS_IMAGE_DESCRIPTION, about.description),
        ];
        let notes = BTreeMap::from(notes.map(|(key, value)| (key.into(), value.into())));
        let mut manifest =
            OciImageManifest::build(std::slice::from_ref(&layer), &config, Some(notes));
        manifest.media_type = Some(OCI_IMAGE_MEDIA_TYPE.into());
        Ok(Self { manifest, config, layer })
    }
}

/// None for an image that is no Wasm artifact.
pub(super) fn component_layer(manifest: &OciImageManifest) -> Option<&OciDescriptor> {
    let first = manifest.layers.first().filter(|layer| layer.media_type == LAYER_TYPE);
    first.filter(|_| manifest.config.media_type == CONFIG_TYPE)
}

fn interfaces(component: &[u8]) -> wasmparser::Result<Value> {
    let (mut imports, mut exports, mut depth) = (Vec::new(), Vec::new(), 0);
    for payload in Parser::new(0).parse_all(component) {
        match payload? {
            Payload::Version { .. } => depth += 1,
            Payload::End(_) => depth -= 1,
            Payload::ComponentImportSection(section) if depth == 1 => {
                for import in section {
                    imports.push(import?.name.name);
                }
            }
            Payload::ComponentExportSection(section) if depth == 1 => {
                for export in section {
                    exports.push(export?.name.name);
                }
            }
            _ => {}
        }
    }
    Ok(json!({ "imports": imports, "exports": exports }))
}
