//! Installing, updating, rolling back, removing and publishing.

use std::collections::BTreeSet;
use std::mem::replace;
use std::path::Path;
use std::sync::Arc;

use sideroom_api::{Error, Level, PluginId, Result, expand_home};
use sideroom_protocol::{ConsentReason, Installation};
use sideroom_runtime::{Manifest, Package};
use sideroom_sources::{About, Fetched, Source};

use crate::candidate::{Candidate, unloadable, unpackable};
use crate::catalog::Catalog;
use crate::folder::{Index, Record};
use crate::loader::{Loader, lazy};
use crate::pending::{Held, PendingConsents, ungranted};
use crate::workspace::WorkspacePlugins;

pub struct Installer {
    pub(crate) loader: Arc<Loader>,
    pub(crate) catalog: Arc<Catalog>,
    pub(crate) pending: Arc<PendingConsents>,
    pub(crate) workspace: Arc<WorkspacePlugins>,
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
            let changed = self.workspace.ask_again(&record.id());
            let unchanged =
                Installation::Unchanged { name: record.name, version: record.current.version };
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

    /// Removes a plugin with its grants, and ends its calls. Its data stays, as kept data, until that is erased.
    pub async fn remove(&self, name: &str) -> Result<PluginId> {
        let id = self.record_named(name)?.id();
        let (removed, calls_ended) = (id.clone(), self.loader.runtime.calls_ended(&id));
        let remove = self.loader.folder.change(move |folder| {
            // This entry lists it as kept, even if only its programs' folder or its log holds anything.
            folder.edit_choices(|choices| {
                choices.entry(removed.as_str().into()).or_default();
            })?;
            folder.edit_index(|index| {
                index.retain(|record| record.id() != removed);
                Ok(())
            })
        });
        remove.await?;
        self.pending.withdraw(&id);
        self.loader.refresh()?;
        calls_ended.await;
        self.loader
            .store
            .write(move |writer| writer.set_plugin_enabled(&id, true).map(|()| id))
            .await
    }

    /// Checks a plugin, and pushes it. Returns a source that is pinned to it.
    pub async fn publish(&self, from: &Path, target: &str) -> Result<String> {
        let (Loader { runtime, limits, .. }, origin) = (&*self.loader, from.display().to_string());
        let packed = sideroom_pack::read(&expand_home(from), &origin, runtime, limits).await;
        let package =
            Package::new(packed.map_err(unpackable)?.bytes, &origin).map_err(unloadable)?;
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

    /// Installs a candidate, and grants it what it asks for. Until now, only a script's top level has run.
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
        let (Loader { runtime, limits, .. }, origin) = (&*self.loader, source.to_string());
        let packed = match source.fetch(limits).await? {
            Fetched::Component(bytes) => sideroom_pack::of_component(bytes, &origin),
            Fetched::Local(path, _held) => {
                sideroom_pack::read(&path, &origin, runtime, limits).await
            }
        };
        let packed = packed.map_err(unpackable)?;
        packed.warnings.iter().for_each(|it| self.loader.news.tell(Level::Warning, it));
        Candidate::new(packed.bytes, &source, None)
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
        let id = candidate.package.id();
        // An update leaves a disabled plugin disabled.
        match self.loader.store.disabled_plugins()?.contains(&id) {
            true => Ok(()),
            false => self.catalog.check_name_is_free(&id),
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
        if let Some(record) = records.into_iter().find(|record| record.id().is_meant_by(name)) {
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
