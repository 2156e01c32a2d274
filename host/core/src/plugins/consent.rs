//! Plugins that wait for the user. A consent covers what it showed, and is answered only by its id.

use std::collections::BTreeSet;
use std::fmt;
use std::path::PathBuf;

use serde::Serialize;
use serde_json::json;
use sideroom_api::{Error, Failure, PluginId};
use sideroom_runtime::{Grant, Manifest, Package};
use utoipa::ToSchema;

use super::candidate::{Candidate, unloadable};
use crate::Host;
use crate::terminal::spelled_out;

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct Consent {
    pub id: String,
    pub reason: Reason,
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
#[schema(as = ConsentReason)]
pub enum Reason {
    Install,
    Update,
    /// A rebuild of a `--plugin`.
    Reload,
    /// It lies in the workspace, and is new or has changed.
    Workspace,
}

pub(super) struct Pending {
    plugin: PluginId,
    consent: Consent,
    held: Held,
}

pub(super) enum Held {
    Reload(PathBuf, Box<Package>),
    Install(Box<Candidate>),
}

impl Consent {
    pub(super) fn about(candidate: &Candidate, reason: Reason, grants: Vec<Grant>) -> Self {
        let digest = Some(candidate.release.digest.clone());
        Self::new(candidate.package.manifest(), &candidate.origin, digest, reason, grants)
    }

    pub(super) fn new(
        manifest: &Manifest,
        origin: &str,
        digest: Option<String>,
        reason: Reason,
        grants: Vec<Grant>,
    ) -> Self {
        let (name, version) = (manifest.name.clone(), manifest.version.clone());
        let mut terms = json!([origin, digest, grants]);
        terms.sort_all_objects();
        // Whoever writes the plugin chooses what is hashed, so it must be too long to match on purpose.
        let id = blake3::hash(terms.to_string().as_bytes()).to_hex();
        Self { id: id[..32].into(), reason, name, version, origin: origin.into(), digest, grants }
    }

    pub(super) fn plugin(&self) -> PluginId {
        PluginId::new(&self.name, &self.origin)
    }
}

impl fmt::Display for Consent {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { name, version, origin, digest, reason, grants, .. } = self;
        let asks = match reason {
            _ if grants.is_empty() => "asks for no permissions.",
            Reason::Install | Reason::Workspace => "asks to:",
            Reason::Update | Reason::Reload => "asks for more than you have allowed it:",
        };
        let plugin = as_one_line(&format!("{name} {version}, from {origin}"));
        write!(out, "{plugin}, {asks}{}", listed(grants))?;
        digest.iter().try_for_each(|digest| write!(out, "\nIts digest is {digest}"))
    }
}

/// Lists grants, each on a line of its own.
pub(super) fn listed(grants: &[Grant]) -> String {
    let line = |Grant { name, meaning }: &Grant| as_one_line(&format!("{name}: {meaning}"));
    grants.iter().map(|grant| format!("\n  {}", line(grant))).collect()
}

/// Spells out the line breaks and invisible characters that a manifest has put in a text.
fn as_one_line(text: &str) -> String {
    spelled_out(text).replace('\n', "\\n")
}

pub(super) fn ungranted(manifest: &Manifest, granted: &BTreeSet<String>) -> Vec<Grant> {
    manifest.requested_grants().into_iter().filter(|it| !granted.contains(&it.name)).collect()
}

impl Host {
    pub fn pending_consents(&self) -> Vec<Consent> {
        let found = self.unallowed_in_workspace().into_iter().filter(|it| !it.is_declined);
        let pending = self.plugins.pending.lock();
        pending.iter().map(|it| it.consent.clone()).chain(found.map(|it| it.consent)).collect()
    }

    /// Returns once an allowed plugin is live.
    pub async fn answer_consent(&self, id: &str, allow: bool) -> Result<(), Error> {
        let _changing = self.plugins.changing.lock().await;
        let pending = self.plugins.pending.lock().extract_if(.., |it| it.consent.id == id).next();
        let outcome = match pending.map(|it| it.held) {
            Some(_) if !allow => Ok(()),
            Some(Held::Reload(source, package)) => {
                self.swap_in(&source, *package).await.map_err(unloadable)
            }
            Some(Held::Install(candidate)) => self.commit(*candidate).await.map(drop),
            None => {
                match self.unallowed_in_workspace().into_iter().find(|it| it.consent.id == id) {
                    Some(found) if allow => self.allow_found(found).await,
                    Some(found) => {
                        self.decline_found(&found.file);
                        Ok(())
                    }
                    None => Err(Error::NotFound(format!(
                        "no consent {id} is waiting; it was answered, or the plugin has changed"
                    ))),
                }
            }
        };
        self.announce_plugins();
        outcome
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

    /// It replaces any that the plugin was waiting for.
    pub(super) fn hold(&self, plugin: PluginId, consent: Consent, held: Held) {
        {
            let mut pending = self.plugins.pending.lock();
            pending.retain(|it| it.plugin != plugin);
            pending.push(Pending { plugin, consent, held });
        }
        self.announce_plugins();
    }

    pub(super) fn withdraw_consent(&self, plugin: &PluginId) {
        if self.plugins.pending.lock().extract_if(.., |it| it.plugin == *plugin).count() > 0 {
            self.announce_plugins();
        }
    }
}
