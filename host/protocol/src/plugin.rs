//! What front ends show of plugins, and of those that wait for consent.

use std::fmt;

use serde::Serialize;
use serde_json::Value;
pub use sideroom_manifest::{CommandClaim, Grant, RemoteClaim};
use utoipa::ToSchema;

use crate::text::spelled_out;

#[derive(Serialize, ToSchema)]
pub struct PluginInfo {
    pub name: String,
    pub version: String,
    pub description: String,
    /// `bundled`, a path, a URL or a registry's repository. With its name, its identity.
    pub origin: String,
    pub enabled: bool,
    pub quarantined: bool,
    pub permissions: Vec<Grant>,
    pub commands: Vec<CommandClaim>,
    pub tools: Vec<String>,
    /// Why it does not load, its last crash, and the names that it has lost to another.
    pub problems: Vec<String>,
    /// The last rebuild of a watched plugin.
    pub build: Option<BuildState>,
    /// For one that can be updated and removed.
    pub installed: Option<InstalledInfo>,
    /// For one that lies in the workspace and has never been allowed: the id of its consent.
    pub awaits_consent: Option<String>,
}

#[derive(Serialize, ToSchema)]
pub struct InstalledInfo {
    /// What an update fetches.
    pub source: String,
    pub digest: String,
    /// What a rollback goes to.
    pub previous_version: Option<String>,
}

/// The data of a plugin that was removed, or that ran only with `--plugin`.
#[derive(Serialize, ToSchema)]
pub struct KeptInfo {
    pub name: String,
    pub origin: String,
    pub storage_bytes: u64,
    /// The keys of the settings that the user had chosen.
    pub settings: Vec<String>,
    /// The keys of its secrets.
    pub secrets: Vec<String>,
}

#[derive(Serialize, ToSchema)]
pub struct CommandInfo {
    /// None for the host's own.
    pub plugin: Option<String>,
    #[serde(flatten)]
    pub command: CommandClaim,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Reload {
    Live,
    Unchanged,
    /// The old version answers until the user has allowed these.
    NeedsConsent(Vec<Grant>),
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, ToSchema)]
#[serde(tag = "state", content = "message", rename_all = "kebab-case")]
pub enum BuildState {
    Building,
    /// With the compiler's or the loader's message.
    Failed(String),
    Done,
}

#[derive(Debug, Serialize, ToSchema)]
#[serde(tag = "status", rename_all = "kebab-case")]
pub enum Installation {
    Installed {
        name: String,
        version: String,
        digest: String,
    },
    Unchanged {
        name: String,
        version: String,
    },
    /// Nothing changes until the consent has been given.
    NeedsConsent {
        consent: Consent,
    },
}

#[derive(Serialize, ToSchema)]
pub struct PluginSettings {
    pub settings: Vec<SettingInfo>,
    pub secrets: Vec<SecretInfo>,
}

#[derive(Serialize, ToSchema)]
pub struct SettingInfo {
    pub key: String,
    pub description: String,
    /// A value must have its type.
    pub default: Value,
    pub value: Value,
    /// What config.toml gives it, which counts unless a value is chosen.
    pub configured: Option<Value>,
    /// Whether the user has set it here, so that a null would take something back.
    pub is_chosen: bool,
}

/// Its value is never given out.
#[derive(Serialize, ToSchema)]
pub struct SecretInfo {
    pub key: String,
    pub description: String,
    /// Where it is sent.
    pub hosts: Vec<String>,
    pub is_set: bool,
    /// Whether the user has set it here. One that is set and not chosen comes from config.toml.
    pub is_chosen: bool,
}

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct Consent {
    pub id: String,
    pub reason: ConsentReason,
    pub name: String,
    pub version: String,
    pub origin: String,
    /// The one component that it is for. A reload has none.
    pub digest: Option<String>,
    /// What it asks for and has not been granted; for one in a workspace, all that it asks for.
    pub grants: Vec<Grant>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "kebab-case")]
pub enum ConsentReason {
    Install,
    Update,
    /// A rebuild of a `--plugin`.
    Reload,
    /// It lies in the workspace, and is new or has changed.
    Workspace,
}

impl fmt::Display for Consent {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { name, version, origin, digest, reason, grants, .. } = self;
        let asks = match reason {
            _ if grants.is_empty() => "asks for no permissions.",
            ConsentReason::Install | ConsentReason::Workspace => "asks to:",
            ConsentReason::Update | ConsentReason::Reload => {
                "asks for more than you have allowed it:"
            }
        };
        let plugin = as_one_line(&format!("{name} {version}, from {origin}"));
        write!(out, "{plugin}, {asks}{}", listed_grants(grants))?;
        digest.iter().try_for_each(|digest| write!(out, "\nIts digest is {digest}"))
    }
}

impl fmt::Display for KeptInfo {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { name, origin, storage_bytes, settings, secrets } = self;
        write!(
            out,
            "{}: {storage_bytes} bytes of storage",
            as_one_line(&format!("{name}@{origin}"))
        )?;
        for (label, keys) in [("settings", settings), ("secrets", secrets)] {
            if !keys.is_empty() {
                write!(out, "; {label}: {}", as_one_line(&keys.join(", ")))?;
            }
        }
        Ok(())
    }
}

/// Lists grants, each on a line of its own.
pub fn listed_grants(grants: &[Grant]) -> String {
    let line = |Grant { name, meaning }: &Grant| as_one_line(&format!("{name}: {meaning}"));
    grants.iter().map(|grant| format!("\n  {}", line(grant))).collect()
}

/// Spells out the line breaks and invisible characters that a manifest has put in a text.
fn as_one_line(text: &str) -> String {
    spelled_out(text).replace('\n', "\\n")
}
