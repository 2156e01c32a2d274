//! A plugin's one file, read without compiling it.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use sideroom_api::{Limits, PluginId, limit_advice};
use sideroom_manifest::toml_text;
use wasmparser::{Parser, Payload};

use crate::{FILE_SECTION, LoadError, Manifest};

pub const MANIFEST_SECTION: &str = "sideroom:manifest";

/// A component whose manifest agrees with its exports.
#[derive(Clone)]
pub struct Package {
    pub(crate) component: Arc<Source>,
    manifest_text: String,
    pub(crate) origin: String,
    pub(crate) manifest: Manifest,
    /// The names of the interfaces of ours that it exports.
    pub(crate) exports: BTreeSet<String>,
}

type Read = dyn Fn() -> Result<Vec<u8>, String> + Send + Sync;

pub(crate) enum Source {
    InMemory(Cow<'static, [u8]>),
    Elsewhere { digest: String, read: Box<Read> },
}

impl Source {
    /// Names its compiled code in the cache.
    pub fn key(&self) -> blake3::Hash {
        match self {
            Self::InMemory(bytes) => blake3::hash(bytes),
            Self::Elsewhere { digest, .. } => {
                blake3::derive_key("sideroom digest", digest.as_bytes()).into()
            }
        }
    }

    /// wasmtime says that a type differs, but not in which member.
    pub fn explain_mismatch(&self, error: &wasmtime::Error) -> String {
        let differences =
            self.bytes().map(|bytes| sideroom_wit::explain(&bytes)).unwrap_or_default();
        let cause =
            if differences.is_empty() { format!("{error:#}") } else { differences.join("; ") };
        format!("{cause}; build it against the WIT of this version of Sideroom")
    }

    pub fn bytes(&self) -> Result<Cow<'_, [u8]>, String> {
        match self {
            Self::InMemory(bytes) => Ok(Cow::Borrowed(bytes)),
            Self::Elsewhere { read, .. } => read().map(Cow::Owned),
        }
    }
}

impl Package {
    /// `origin` says where the bytes come from. With the plugin's name, it is its identity.
    pub fn new(bytes: impl Into<Cow<'static, [u8]>>, origin: &str) -> Result<Self, LoadError> {
        let bytes = bytes.into();
        let fail = |cause| LoadError { origin: origin.into(), cause };
        let Contents { manifest, exports, files } = scan(&bytes).map_err(fail)?;
        let manifest_text = manifest.ok_or_else(|| fail(format!(
            "it has no manifest; embed its plugin.toml as the custom section `{MANIFEST_SECTION}`, as the SDK does"
        )))?;
        let package = Self::described_by(manifest_text, origin, Source::InMemory(bytes))?;
        package.manifest.check_exports(&exports).map_err(fail)?;
        package.manifest.ships.check_files(&files).map_err(fail)?;
        Ok(package)
    }

    /// For a package that was read and checked before. `read` is called only if its code is not in the
    /// compile cache, and must give the bytes that have this digest.
    pub fn lazy(
        manifest: &str,
        origin: &str,
        digest: &str,
        read: impl Fn() -> Result<Vec<u8>, String> + Send + Sync + 'static,
    ) -> Result<Self, LoadError> {
        let source = Source::Elsewhere { digest: digest.into(), read: Box::new(read) };
        Self::described_by(manifest.into(), origin, source)
    }

    fn described_by(
        manifest_text: String,
        origin: &str,
        source: Source,
    ) -> Result<Self, LoadError> {
        let manifest = Manifest::parse(&manifest_text).map_err(|cause| LoadError {
            origin: origin.into(),
            cause: format!("its plugin.toml is wrong: {cause}"),
        })?;
        let exports = manifest.claimed_exports().map(String::from).collect();
        Ok(Self {
            component: Arc::new(source),
            manifest_text,
            origin: origin.into(),
            manifest,
            exports,
        })
    }

    pub fn read(file: &Path, origin: &str, limits: &Limits) -> Result<Self, LoadError> {
        let fail = |cause| LoadError { origin: file.display().to_string(), cause };
        let metadata = file.metadata().map_err(|error| fail(error.to_string()))?;
        if !metadata.is_file() {
            return Err(fail("it is not a file; give the path of a .wasm component".into()));
        }
        if metadata.len() > limits.component_bytes as u64 {
            let advice = limit_advice("component_bytes", limits.component_bytes);
            return Err(fail(format!("it has {} bytes, and {advice}", metadata.len())));
        }
        let bytes = std::fs::read(file).map_err(|error| fail(error.to_string()))?;
        Self::new(bytes, origin).map_err(|error| fail(error.cause))
    }

    /// The same component under another identity.
    pub fn with_origin(self, origin: &str) -> Self {
        Self { origin: origin.into(), ..self }
    }

    pub fn id(&self) -> PluginId {
        PluginId::new(&self.manifest.name, &self.origin)
    }

    /// Empty for a lazy one.
    pub fn bytes(&self) -> &[u8] {
        match &*self.component {
            Source::InMemory(bytes) => bytes,
            Source::Elsewhere { .. } => &[],
        }
    }

    pub fn manifest_text(&self) -> &str {
        &self.manifest_text
    }

    pub fn manifest(&self) -> &Manifest {
        &self.manifest
    }
}

/// Whether these bytes are a component that has no manifest, and exports nothing of Sideroom's.
pub fn is_foreign(bytes: &[u8]) -> bool {
    scan(bytes).is_ok_and(|found| found.manifest.is_none() && found.exports.is_empty())
}

struct Contents {
    manifest: Option<String>,
    exports: BTreeSet<String>,
    /// The paths of the files that it ships.
    files: Vec<String>,
}

/// The manifest may lie in a nested module, which is where a Rust linker leaves it.
fn scan(bytes: &[u8]) -> Result<Contents, String> {
    if Parser::is_core_wasm(bytes) {
        return Err(
            "it is a core WebAssembly module, not a component; build it for wasm32-wasip2".into()
        );
    }
    if !Parser::is_component(bytes) {
        return Err(
            "it is not a WebAssembly component; give the .wasm file that its build made, or a file that ends in .ts, .js or .py".into()
        );
    }
    let damaged = |error| format!("the file is damaged ({error}); build or fetch it again");
    let (mut manifests, mut exports, mut depth) = (Vec::new(), BTreeSet::new(), 0);
    let mut files = Vec::new();
    for payload in Parser::new(0).parse_all(bytes) {
        match payload.map_err(damaged)? {
            Payload::Version { .. } => depth += 1,
            Payload::End(_) => depth -= 1,
            Payload::CustomSection(section) if section.name() == MANIFEST_SECTION => {
                manifests.push(section.data());
            }
            Payload::CustomSection(section) => {
                files.extend(section.name().strip_prefix(FILE_SECTION).map(String::from));
            }
            Payload::ComponentExportSection(section) if depth == 1 => {
                for export in section {
                    let name = export.map_err(damaged)?.name.name;
                    let ours = name.strip_prefix("sideroom:plugin/");
                    exports.extend(ours.and_then(|rest| rest.split('@').next()).map(String::from));
                }
            }
            _ => {}
        }
    }
    if manifests.len() > 1 {
        return Err("it holds two manifests; embed plugin.toml once".into());
    }
    let manifest = manifests.pop().map(|bytes| toml_text::decode(bytes.to_vec())).transpose();
    let manifest = manifest.map_err(|cause| format!("its plugin.toml {cause}, and build again"))?;
    Ok(Contents { manifest, exports, files })
}
