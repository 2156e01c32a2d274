//! A real host around one plugin, in folders that are thrown away.

use std::fs::{self, DirBuilder};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, anyhow};
use sideroom_api::PluginId;
use sideroom_core::config::{self, Config};
use sideroom_core::{Host, Launch, OFFLINE, Options};
use sideroom_manifest::SettingValues;
use sideroom_pack::Packed;
use sideroom_runtime::{Package, Runtime, Trace, Tracer};
use sideroom_terminal::progress;
use tempfile::TempDir;

use crate::recorder::Recorder;
use crate::trace;

pub struct Grounds {
    /// Holds the home and the workspace. Canonical.
    pub root: PathBuf,
    pub workspace: PathBuf,
    home: PathBuf,
    _folder: TempDir,
}

pub struct Trial {
    pub host: Host,
    pub plugin: PluginId,
    pub recorder: Arc<Recorder>,
}

/// Within the user's own limits.
pub async fn read_plugin(path: &Path) -> Result<Packed> {
    let home = config::home()?;
    let (limits, cache) = (Config::load(&home)?.limits, home.join("cache"));
    let runtime = Runtime::new(cache.clone(), limits);
    runtime.use_engines(sideroom_pack::engines(cache, progress));
    sideroom_pack::read(path, &origin_of(path), &runtime, &limits).await
}

/// With what it has that cannot work here.
pub async fn read_package(path: &Path) -> Result<(Package, Vec<String>)> {
    let Packed { bytes, warnings, .. } = read_plugin(path).await?;
    Ok((Package::new(bytes, &origin_of(path))?, warnings))
}

/// An engine's memo goes by this, so `plugin.ts` must not mean two files.
fn origin_of(path: &Path) -> String {
    std::path::absolute(path).as_deref().unwrap_or(path).display().to_string()
}

impl Grounds {
    pub fn new() -> Result<Self> {
        let folder = tempfile::Builder::new().prefix("sideroom-trial-").tempdir();
        let folder = folder.context("cannot make a temporary folder; check TMPDIR")?;
        let root = folder.path().canonicalize()?;
        let (home, workspace) = (root.join("home"), root.join("workspace"));
        fs::create_dir(&home)?;
        fs::create_dir(&workspace)?;
        // The user's compile cache spares each scenario seconds.
        let cache = config::home()?.join("cache");
        if DirBuilder::new().recursive(true).mode(0o700).create(&cache).is_ok() {
            std::os::unix::fs::symlink(cache, home.join("cache"))?;
        }
        Ok(Self { root, workspace, home, _folder: folder })
    }

    /// Of `options`, only the other plugins count.
    pub async fn open(
        &self,
        package: &Package,
        settings: SettingValues,
        options: &Options,
        verbose: bool,
    ) -> Result<Trial> {
        let options = Options {
            model: Some(OFFLINE.into()),
            workspace: Some(self.workspace.clone()),
            plugins: options.plugins.clone(),
            ..Options::default()
        };
        let package = package.clone();
        let (plugin, recorder) = (package.id(), Arc::new(Recorder::default()));
        let (traced, crashes) = (plugin.clone(), recorder.clone());
        let tracer = move |call: Trace| {
            if call.plugin == traced {
                if verbose {
                    trace::print(&call);
                }
                crashes.record.lock().crashes.extend(call.result.err());
            }
        };
        let (home, tracer) = (Some(self.home.clone()), Some(Arc::new(tracer) as Tracer));
        let host =
            Host::open(&options, Launch { home, tracer, ..Launch::new(recorder.clone(), true) })
                .await?;
        host.inspector()
            .put_on_trial(package, settings)
            .await
            .map_err(|error| anyhow!(error.cause))?;
        recorder.take();
        Ok(Trial { host, plugin, recorder })
    }
}
