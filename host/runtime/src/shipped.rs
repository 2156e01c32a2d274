//! The files and MCP servers that plugins ship. Each file is a custom section of the component.

use std::collections::BTreeMap;
use std::sync::Arc;

use sideroom_api::{Error, PluginId, Result};
use sideroom_manifest::McpServer;
use tokio::sync::OnceCell;
use wasmparser::{Parser, Payload};

use crate::Runtime;
use crate::package::Source;
use crate::plugin::Plugin;

/// Starts the name of a section that holds a file. The file's path is the rest.
pub const FILE_SECTION: &str = "sideroom:file/";

/// The content of each file, by its path from the plugin's folder.
pub type ShippedFiles = BTreeMap<String, Vec<u8>>;

/// One plugin's files, read from its component when they are first needed.
pub(crate) struct Shipment {
    source: Arc<Source>,
    files: OnceCell<Arc<ShippedFiles>>,
}

/// An MCP server of one version of a plugin.
pub struct ShippedServer {
    pub name: String,
    pub settings: McpServer,
    plugin: Arc<Plugin>,
}

impl Shipment {
    pub fn new(source: Arc<Source>) -> Self {
        Self { source, files: OnceCell::new() }
    }

    pub async fn files(&self) -> Result<Arc<ShippedFiles>> {
        let source = self.source.clone();
        let read = move || -> Result<_, String> {
            let bytes = source.bytes()?;
            Ok(Arc::new(files_in(&bytes, FILE_SECTION)))
        };
        let reading = || async {
            let read = tokio::task::spawn_blocking(read).await;
            read.unwrap_or_else(|panic| Err(panic.to_string())).map_err(Error::Other)
        };
        self.files.get_or_try_init(reading).await.cloned()
    }
}

impl ShippedServer {
    pub fn plugin(&self) -> &PluginId {
        self.plugin.id()
    }

    pub async fn files(&self) -> Result<Arc<ShippedFiles>> {
        self.plugin.shipment.files().await
    }

    /// Tells this server from every other, and from its own later versions, for as long as it is held.
    pub fn identity(&self) -> String {
        format!("{:p} {}", self.plugin, self.name)
    }

    /// Whether its plugin has been disabled, removed or replaced.
    pub fn is_withdrawn(&self) -> bool {
        let plugin_set = self.plugin.profile.runtime.upgrade().map(|it| it.plugin_set());
        plugin_set.is_none_or(|set| !set.enabled.iter().any(|it| Arc::ptr_eq(it, &self.plugin)))
    }
}

impl Runtime {
    /// The MCP servers of the enabled plugins. Starting them is the agent's work.
    pub fn shipped_servers(&self) -> Vec<ShippedServer> {
        let mut servers = Vec::new();
        for plugin in &self.plugin_set().enabled {
            servers.extend(plugin.manifest().mcp_servers.iter().map(|(name, settings)| {
                ShippedServer {
                    name: name.clone(),
                    settings: settings.clone(),
                    plugin: plugin.clone(),
                }
            }));
        }
        servers
    }
}

/// The sections whose names have this start, by the rest of their names.
pub(crate) fn files_in(component: &[u8], start: &str) -> ShippedFiles {
    let sections = Parser::new(0).parse_all(component).map_while(Result::ok);
    let files = sections.filter_map(|payload| match payload {
        Payload::CustomSection(it) => {
            Some((it.name().strip_prefix(start)?.into(), it.data().into()))
        }
        _ => None,
    });
    files.collect()
}
