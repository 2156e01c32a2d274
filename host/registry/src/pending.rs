//! The installs, updates and reloads that are held until the user consents.

use std::collections::BTreeSet;
use std::path::PathBuf;

use parking_lot::Mutex;
use serde_json::json;
use sideroom_api::PluginId;
use sideroom_protocol::{Consent, ConsentReason, Grant};
use sideroom_runtime::{Manifest, Package};

use crate::candidate::Candidate;
use crate::news::News;

pub struct PendingConsents {
    waiting: Mutex<Vec<(PluginId, Consent, Held)>>,
    /// Held across a reload or the answer to a consent, so that those land in order.
    pub in_order: tokio::sync::Mutex<()>,
    pub news: News,
}

/// What happens once the user consents.
pub enum Held {
    Reload(PathBuf, Box<Package>),
    Install(Box<Candidate>),
}

impl PendingConsents {
    pub fn new(news: News) -> Self {
        Self { waiting: Mutex::default(), in_order: Default::default(), news }
    }

    pub fn list(&self) -> Vec<Consent> {
        self.waiting.lock().iter().map(|(_, consent, _)| consent.clone()).collect()
    }

    /// Replaces any consent that the plugin was waiting for.
    pub fn hold(&self, plugin: PluginId, consent: Consent, held: Held) {
        {
            let mut waiting = self.waiting.lock();
            waiting.retain(|(other, ..)| *other != plugin);
            waiting.push((plugin, consent, held));
        }
        self.news.lists_changed();
    }

    pub fn take(&self, id: &str) -> Option<Held> {
        let (.., held) =
            self.waiting.lock().extract_if(.., |(_, consent, _)| consent.id == id).next()?;
        Some(held)
    }

    pub fn withdraw(&self, plugin: &PluginId) {
        if self.waiting.lock().extract_if(.., |(other, ..)| other == plugin).count() > 0 {
            self.news.lists_changed();
        }
    }
}

/// Makes a consent, whose id stands for exactly what it shows.
pub fn consent_for(
    manifest: &Manifest,
    origin: &str,
    digest: Option<String>,
    reason: ConsentReason,
    grants: Vec<Grant>,
) -> Consent {
    let (name, version) = (manifest.name.clone(), manifest.version.clone());
    let mut terms = json!([origin, digest, grants]);
    terms.sort_all_objects();
    // Whoever writes the plugin chooses what is hashed, so it must be too long to match on purpose.
    let id = blake3::hash(terms.to_string().as_bytes()).to_hex();
    Consent { id: id[..32].into(), reason, name, version, origin: origin.into(), digest, grants }
}

/// What a manifest asks for beyond what has been granted.
pub fn ungranted(manifest: &Manifest, granted: &BTreeSet<String>) -> Vec<Grant> {
    manifest.requested_grants().into_iter().filter(|it| !granted.contains(&it.name)).collect()
}
