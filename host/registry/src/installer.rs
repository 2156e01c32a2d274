//! Installing, updating, rolling back, removing and publishing.

use std::collections::BTreeSet;
use std::mem::replace;
use std::path::Path;
use std::sync::Arc;

use sideroom_api::{Error, PluginId, Result, expand_home};
use sideroom_protocol::{ConsentReason, Installation};
use sideroom_runtime::{Manifest, Package};
use sideroom_sources::{About, Source};

use crate::candidate::{Candidate, unloadable};
use crate::catalog::Catalog;
use crate::folder::{Index, Record};
use crate::loader::{Loader, lazy};
use crate::logs::Logs;
use crate::pending::{Held, PendingConsents, ungranted};
use crate::workspace::WorkspacePlugins;

pub struct Installer {
    pub(crate) loader: Arc<Loader>,
    pub(crate) catalog: Arc<Catalog>,
    pub(crate) pending: Arc<PendingConsents>,
    pub(crate) workspace: Arc<WorkspacePlugins>,
    pub(crate) logs: Logs,
}

impl Installer {
    /// Installs a plugin, or updates the installed one that has its identity.
    pub async fn install(&self, source: &str) -> Result<Installation> {
        let candidate = self.fetch(source).await?;
        self.offer(candidate).await
    }

    /// Fetches a plugin again from where its current version came.
    pub async fn update(&self, name: &str) -> Result<Installation> {
        let record = self.record_named(name)?;
        if record.workspace.is_some() {
            let unchanged =
                Installation::Unchanged { name: record.name, version: record.current.version };
            let changed =
                self.workspace.consents().into_iter().find(|it| it.origin == record.origin);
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
    pub async fn roll_back(&self, name: &str) -> Result<Installation> {
        let record = self.record_named(name)?;
        let (id, name) = (record.id(), record.name);
        let wanted = record.previous.ok_or_else(|| {
            Error::Conflict(format!(
                "{name} has had no other version, so there is none to go back to"
            ))
        })?;
        let bytes = self.loader.folder.component(&wanted).map_err(Error::Other)?;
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
        self.loader.folder.change(|folder| folder.edit_index(swap)).await?;
        self.loader.refresh()?;
        Ok(Installation::Installed { name, version, digest })
    }

    /// Removes a plugin with its grants. So go its storage, settings, secrets and log, unless they are kept.
    pub async fn remove(&self, name: &str, keeps_data: bool) -> Result<PluginId> {
        let id = self.record_named(name)?.id();
        let removed = id.clone();
        let remove = self.loader.folder.change(move |folder| {
            folder.edit_index(|index| {
                index.retain(|record| record.id() != removed);
                Ok(())
            })?;
            if keeps_data {
                Ok(())
            } else {
                folder.edit_choices(|it| drop(it.remove(removed.as_str())))
            }
        });
        remove.await?;
        self.pending.withdraw(&id);
        self.loader.refresh()?;
        if !keeps_data {
            self.logs.erase(&id);
            self.loader.runtime.erase_tokens(&id)?;
        }
        let forget = self.loader.store.write(move |writer| {
            if !keeps_data {
                writer.erase_plugin(&id)?;
            }
            writer.set_plugin_enabled(&id, true).map(|()| id)
        });
        forget.await
    }

    /// Checks a component or a folder's, and pushes it. Returns a source that is pinned to it.
    pub async fn publish(&self, from: &Path, target: &str) -> Result<String> {
        let bytes = sideroom_sources::read(&expand_home(from), &self.loader.limits)?;
        let package = Package::new(bytes, &from.display().to_string()).map_err(unloadable)?;
        self.loader.runtime.check_package(package.clone()).await.map_err(unloadable)?;
        let Manifest { name, version, description, .. } = package.manifest();
        let about = About { name, version, description };
        Ok(sideroom_sources::publish(target, package.bytes(), &about).await?.to_string())
    }

    /// The names of the plugins that `update` applies to.
    pub fn installed(&self) -> Vec<String> {
        self.loader
            .records_here(&self.loader.loaded.lock())
            .into_iter()
            .map(|record| record.name)
            .collect()
    }

    /// Installs a candidate, and grants it what it asks for. This is the first that any of its code runs.
    pub(crate) async fn commit(&self, candidate: Candidate) -> Result<Installation> {
        self.check_namesakes(&candidate)?;
        let source = candidate.package.clone();
        let package =
            lazy(&candidate.release, &candidate.origin, move || Ok(source.bytes().to_vec()));
        self.check_release(package.map_err(unloadable)?).await?;
        let name = candidate.name().into();
        let (version, digest) =
            (candidate.release.version.clone(), candidate.release.digest.clone());
        let write = self.loader.folder.change(move |folder| {
            folder.edit_index(|index| {
                candidate.check_name(index)?;
                // Even if it is unchanged, which mends a damaged copy.
                folder.add_component(&candidate.release.digest, candidate.package.bytes())?;
                Ok(enter(index, candidate))
            })
        });
        let is_new = write.await?;
        self.loader.refresh()?;
        Ok(match is_new {
            true => Installation::Installed { name, version, digest },
            false => Installation::Unchanged { name, version },
        })
    }

    async fn fetch(&self, source: &str) -> Result<Candidate> {
        let source = Source::parse(&expand_home(source.as_ref()).to_string_lossy())?;
        Candidate::new(source.fetch(&self.loader.limits).await?, &source, None)
    }

    async fn offer(&self, candidate: Candidate) -> Result<Installation> {
        self.check_namesakes(&candidate)?;
        let id = candidate.package.id();
        let earlier = self.loader.loaded.lock().record(&id).map(|it| it.granted.clone());
        let reason = if earlier.is_some() { ConsentReason::Update } else { ConsentReason::Install };
        let grants = ungranted(candidate.package.manifest(), &earlier.unwrap_or_default());
        if grants.is_empty() {
            self.pending.withdraw(&id);
            return self.commit(candidate).await;
        }
        let consent = candidate.consent(reason, grants);
        self.pending.hold(id, consent.clone(), Held::Install(Box::new(candidate)));
        Ok(Installation::NeedsConsent { consent })
    }

    fn check_namesakes(&self, candidate: &Candidate) -> Result<()> {
        candidate.check_name(&self.loader.loaded.lock().index.value)?;
        let (id, name) = (candidate.package.id(), candidate.name());
        let mut all = self.loader.runtime.plugins().into_iter();
        match all.find(|it| it.enabled && it.id.name() == name && it.id != id) {
            Some(first) => Err(Error::Conflict(format!(
                "the plugin from {} is also named {name}; run `sideroom plugin disable {name}` first",
                first.origin
            ))),
            None => Ok(()),
        }
    }

    /// Checks that a release takes the user's config.toml and compiles, which also fills the cache.
    async fn check_release(&self, package: Package) -> Result<()> {
        let manifest = package.manifest();
        for (key, value) in self.loader.settings_of(&self.loader.loaded.lock(), &package) {
            manifest.check_setting(&key, &value).map_err(|why| {
                let (name, version) = (&manifest.name, &manifest.version);
                Error::Invalid(format!(
                    "for {name} {version}, {why} (see [plugins.{name}] in config.toml)"
                ))
            })?;
        }
        self.loader.runtime.check_package(package).await.map_err(unloadable)
    }

    fn record_named(&self, name: &str) -> Result<Record> {
        let records = self.loader.records_here(&self.loader.loaded.lock());
        if let Some(record) = records.into_iter().find(|record| record.name == name) {
            return Ok(record);
        }
        self.catalog.named(name)?;
        Err(Error::Conflict(format!(
            "{name} was not installed, but is bundled or given with --plugin; to turn it off, run `sideroom plugin disable {name}`"
        )))
    }
}

/// Puts a candidate into the index, and returns whether it is a new version.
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
