//! Plugins that wait for the user. A consent covers what it showed, and is answered only by its id.

use std::collections::BTreeSet;
use std::path::PathBuf;

use serde::Serialize;
use sideroom_api::{Error, Failure, PluginId};
use sideroom_runtime::{Grant, Manifest, Package};
use utoipa::ToSchema;

use crate::Host;

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct Consent {
    pub id: String,
    pub name: String,
    pub version: String,
    pub origin: String,
    /// What it asks for and has not been granted.
    pub grants: Vec<Grant>,
}

pub(super) struct Pending {
    pub plugin: PluginId,
    pub consent: Consent,
    pub source: PathBuf,
    pub package: Package,
}

impl Consent {
    pub(super) fn new(package: &Package, origin: &str, grants: Vec<Grant>) -> Self {
        let Manifest { name, version, .. } = package.manifest().clone();
        let names: Vec<_> = grants.iter().map(|grant| &grant.name).collect();
        let id = blake3::hash(serde_json::json!([origin, names]).to_string().as_bytes());
        Self { id: id.to_hex()[..12].into(), name, version, origin: origin.into(), grants }
    }
}

impl std::fmt::Display for Consent {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { name, version, origin, grants, .. } = self;
        write!(out, "{name} {version}, from {origin}, asks to:{}", listed(grants))
    }
}

/// Each on a new line.
pub(super) fn listed(grants: &[Grant]) -> String {
    grants.iter().map(|it| format!("\n  {}: {}", it.name, it.meaning)).collect()
}

pub(super) fn ungranted(manifest: &Manifest, granted: &BTreeSet<String>) -> Vec<Grant> {
    manifest.requested_grants().into_iter().filter(|it| !granted.contains(&it.name)).collect()
}

impl Host {
    /// Oldest first.
    pub fn pending_consents(&self) -> Vec<Consent> {
        self.plugins.pending.lock().iter().map(|it| it.consent.clone()).collect()
    }

    pub async fn answer_consent(&self, id: &str, allow: bool) -> Result<(), Error> {
        let _changing = self.plugins.changing.lock().await;
        let found = self.plugins.pending.lock().extract_if(.., |it| it.consent.id == id).next();
        let Pending { source, package, .. } = found.ok_or_else(|| {
            Error::NotFound(format!(
                "no consent {id} is waiting; it was answered, or the plugin has changed"
            ))
        })?;
        let swapped = if allow { self.swap_in(&source, package).await } else { Ok(()) };
        self.announce_plugins();
        swapped.map_err(|error| Error::Invalid(error.to_string()))
    }

    /// `/allow`.
    pub async fn allow_command(&self, id: Option<&str>) -> Result<String, Failure> {
        if let Some(id) = id {
            self.answer_consent(id, true).await?;
            return Ok("Allowed.".into());
        }
        let ask = |it: Consent| format!("{it}\nTo allow it, send /allow {}", it.id);
        let asks: Vec<_> = self.pending_consents().into_iter().map(ask).collect();
        Ok(if asks.is_empty() { "No plugin waits for consent.".into() } else { asks.join("\n\n") })
    }

    /// Returns whether a consent was waiting.
    pub(super) fn withdraw_consent(&self, plugin: &PluginId) -> bool {
        self.plugins.pending.lock().extract_if(.., |it| it.plugin == *plugin).count() > 0
    }
}
