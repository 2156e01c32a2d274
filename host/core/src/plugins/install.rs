//! Installing, updating, rolling back and removing.

use std::collections::BTreeSet;
use std::mem::replace;

use serde::Serialize;
use sideroom_api::{Error, PluginId, Result, expand_home};
use sideroom_runtime::Package;
use sideroom_sources::Source;
use utoipa::ToSchema;

use super::candidate::{Candidate, unloadable};
use super::consent::{Consent, Held, Reason, ungranted};
use super::loaded::lazy;
use super::store::{Index, Record};
use crate::Host;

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

impl Host {
    /// With the identity of an installed plugin, it is an update of that one.
    pub async fn install_plugin(&self, source: &str) -> Result<Installation> {
        let candidate = self.fetch(source).await?;
        self.offer(candidate).await
    }

    /// Fetches it again from where its current version came.
    pub async fn update_plugin(&self, name: &str) -> Result<Installation> {
        let record = self.record_named(name)?;
        if record.workspace.is_some() {
            let unchanged =
                Installation::Unchanged { name: record.name, version: record.current.version };
            let changed =
                self.workspace_consents().into_iter().find(|it| it.origin == record.origin);
            return Ok(changed.map_or(unchanged, |consent| Installation::NeedsConsent { consent }));
        }
        let candidate = self.fetch(&record.current.source).await?;
        if candidate.package.id() != record.id() {
            return Err(Error::Conflict(format!(
                "{} now holds {} from {}, which is another plugin; to have that one, install it",
                record.current.source,
                candidate.name(),
                candidate.origin
            )));
        }
        self.offer(candidate).await
    }

    /// Swaps the current version and the one before it, whose grants were given then.
    pub async fn roll_back_plugin(&self, name: &str) -> Result<Installation> {
        let record = self.record_named(name)?;
        let (id, name) = (record.id(), record.name);
        let wanted = record.previous.ok_or_else(|| {
            Error::Conflict(format!(
                "{name} has had no other version, so there is none to go back to"
            ))
        })?;
        let bytes = self.plugins.store.component(&wanted).map_err(Error::Other)?;
        self.check_release(
            lazy(&wanted, &record.origin, move || Ok(bytes.clone())).map_err(unloadable)?,
        )
        .await?;
        let (version, digest) = (wanted.version.clone(), wanted.digest.clone());
        let swap = move |index: &mut Index| {
            let same = |it: &&mut Record| it.id() == id && it.previous.as_ref() == Some(&wanted);
            let record = index.iter_mut().find(same).ok_or_else(|| changed_meanwhile(&id))?;
            record.previous = Some(replace(&mut record.current, wanted));
            Ok(())
        };
        self.plugins.store.change(|store| store.edit_index(swap)).await?;
        self.refresh_plugins().await?;
        Ok(Installation::Installed { name, version, digest })
    }

    /// Its grants go with it. So do its storage, settings, secrets and log, unless they are kept.
    pub async fn remove_plugin(&self, name: &str, keeps_data: bool) -> Result<()> {
        let id = self.record_named(name)?.id();
        let removed = id.clone();
        let remove = self.plugins.store.change(move |store| {
            store.edit_index(|index| {
                index.retain(|record| record.id() != removed);
                Ok(())
            })?;
            if keeps_data {
                Ok(())
            } else {
                store.edit_choices(|it| drop(it.remove(removed.as_str())))
            }
        });
        remove.await?;
        self.withdraw_consent(&id);
        self.refresh_plugins().await?;
        if !keeps_data {
            self.agent.forget_plugin(&id)?;
            self.plugins.logs.erase(&id);
        }
        self.agent.set_plugin_enabled(&id, true)
    }

    /// The names of those that `update` applies to.
    pub fn installed_plugins(&self) -> Vec<String> {
        self.records_here(&self.plugins.loaded.lock())
            .into_iter()
            .map(|record| record.name)
            .collect()
    }

    /// Grants it what it asks for. This is the first that any of its code runs.
    pub(super) async fn commit(&self, candidate: Candidate) -> Result<Installation> {
        self.check_namesakes(&candidate)?;
        let source = candidate.package.clone();
        let package =
            lazy(&candidate.release, &candidate.origin, move || Ok(source.bytes().to_vec()));
        self.check_release(package.map_err(unloadable)?).await?;
        let name = candidate.name().into();
        let (version, digest) =
            (candidate.release.version.clone(), candidate.release.digest.clone());
        let write = self.plugins.store.change(move |store| {
            store.edit_index(|index| {
                candidate.check_name(index)?;
                // Even if it is unchanged, which mends a damaged copy.
                store.add_component(&candidate.release.digest, candidate.package.bytes())?;
                Ok(enter(index, candidate))
            })
        });
        let is_new = write.await?;
        self.refresh_plugins().await?;
        Ok(match is_new {
            true => Installation::Installed { name, version, digest },
            false => Installation::Unchanged { name, version },
        })
    }

    async fn fetch(&self, source: &str) -> Result<Candidate> {
        let source = Source::parse(&expand_home(source.as_ref()).to_string_lossy())?;
        Candidate::new(source.fetch(&self.config.limits).await?, &source, None)
    }

    async fn offer(&self, candidate: Candidate) -> Result<Installation> {
        self.check_namesakes(&candidate)?;
        let id = candidate.package.id();
        let earlier = self.plugins.loaded.lock().record(&id).map(|it| it.granted.clone());
        let reason = if earlier.is_some() { Reason::Update } else { Reason::Install };
        let grants = ungranted(candidate.package.manifest(), &earlier.unwrap_or_default());
        if grants.is_empty() {
            self.withdraw_consent(&id);
            return self.commit(candidate).await;
        }
        let consent = Consent::about(&candidate, reason, grants);
        self.hold(id, consent.clone(), Held::Install(Box::new(candidate)));
        Ok(Installation::NeedsConsent { consent })
    }

    fn check_namesakes(&self, candidate: &Candidate) -> Result<()> {
        candidate.check_name(&self.plugins.loaded.lock().index.value)?;
        let (id, name) = (candidate.package.id(), candidate.name());
        let mut all = self.runtime.plugins().into_iter();
        match all.find(|it| it.enabled && it.id.name() == name && it.id != id) {
            Some(first) => Err(Error::Conflict(format!(
                "the plugin from {} is also named {name}; run `sideroom plugin disable {name}` first",
                first.origin
            ))),
            None => Ok(()),
        }
    }

    /// It must take the user's config.toml, and compile, which also fills the cache.
    async fn check_release(&self, package: Package) -> Result<()> {
        let manifest = package.manifest();
        for (key, value) in self.settings_of(&self.plugins.loaded.lock(), &package) {
            manifest.check_setting(&key, &value).map_err(|why| {
                let (name, version) = (&manifest.name, &manifest.version);
                Error::Invalid(format!(
                    "for {name} {version}, {why} (see [plugins.{name}] in config.toml)"
                ))
            })?;
        }
        self.runtime.check_package(package).await.map_err(unloadable)
    }

    fn record_named(&self, name: &str) -> Result<Record> {
        let records = self.records_here(&self.plugins.loaded.lock());
        if let Some(record) = records.into_iter().find(|record| record.name == name) {
            return Ok(record);
        }
        self.plugin_named(name)?;
        Err(Error::Conflict(format!(
            "{name} was not installed, but is bundled or given with --plugin; to turn it off, run `sideroom plugin disable {name}`"
        )))
    }
}

/// Returns whether that is a new version.
fn enter(index: &mut Index, candidate: Candidate) -> bool {
    let Candidate { package, origin, release, workspace } = candidate;
    let granted: BTreeSet<_> =
        package.manifest().requested_grants().into_iter().map(|it| it.name).collect();
    let Some(record) = index.iter_mut().find(|record| record.id() == package.id()) else {
        let name = package.manifest().name.clone();
        index.push(Record { name, origin, workspace, granted, current: release, previous: None });
        return true;
    };
    record.granted.extend(granted);
    let replaced = replace(&mut record.current, release);
    let is_new = replaced.digest != record.current.digest;
    if is_new {
        record.previous = Some(replaced);
    }
    is_new
}

fn changed_meanwhile(id: &PluginId) -> Error {
    Error::Conflict(format!("{} was changed meanwhile; try again", id.name()))
}
