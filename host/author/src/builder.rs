//! Makes a folder's plugin.wasm.

use std::fs::{File, Permissions};
use std::io::{Write, stderr};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result, bail, ensure};
use sideroom_core::config::{self, Config};
use sideroom_pack::{MANIFEST, Script, embed, read_manifest, shipping};
use sideroom_protocol::text::inert;
use sideroom_protocol::{Error, limit_advice};
use sideroom_runtime::{FILE_SECTION, Package};
use sideroom_terminal::progress;
use sideroom_tools::{Build, ConfinementOptions, build_confined};

use crate::language::{Recipe, Step};
use crate::project::{COMPONENT, Project};
use crate::sources::{self, LOCK_FILES};
use crate::trial::read_plugin;
use crate::{files, packages};

/// A compiler's first messages are the ones that matter.
const OUTPUT_KEPT: usize = 24 << 10;
/// A build that never ends must not hold up the next save for good.
const LONGEST_AUTOMATIC_BUILD: Duration = Duration::from_secs(600);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Occasion {
    /// The user has typed the command: it may fetch, and shows its output as it comes.
    Asked,
    /// It is confined and offline, and its output comes with its failure.
    Automatic,
}

pub struct Builder {
    home: PathBuf,
    confinement: ConfinementOptions,
    component_bytes: usize,
}

impl Builder {
    pub fn new(home: &Path, config: &Config) -> Self {
        Self {
            home: home.into(),
            confinement: config.confinement(),
            component_bytes: config.limits.component_bytes,
        }
    }

    pub fn load() -> Result<Self> {
        let home = config::home()?;
        Ok(Self::new(&home, &Config::load(&home)?))
    }

    /// Returns the component's size. A failure leaves the earlier one as it was.
    pub async fn build(&self, project: &Project, occasion: Occasion) -> Result<usize> {
        let folder = &project.folder;
        let _turn = lock(folder).await?;
        let last_saved = sources::last_change(folder);
        let component = match Script::at(folder)? {
            Some(script) => {
                prepare(&script).await?;
                let packed = read_plugin(folder).await;
                packed
                    .with_context(|| {
                        format!("cannot build {}; correct what it reports", folder.display())
                    })?
                    .bytes
            }
            None => self.component_of(folder, occasion).await?,
        };
        let package = Package::new(component, &folder.display().to_string())?;
        replace(&project.component(), package.bytes(), date_of_build(folder, last_saved))
            .with_context(|| format!("cannot write {COMPONENT} in {}", folder.display()))?;
        Ok(package.bytes().len())
    }

    async fn component_of(&self, folder: &Path, occasion: Occasion) -> Result<Vec<u8>> {
        let (manifest, text) = read_manifest(&folder.join(MANIFEST))?;
        let shipped = shipping::gather(folder, &manifest, self.component_bytes)?;
        let files = [(FILE_SECTION, &shipped)];
        let has_code =
            folder.join("Cargo.toml").is_file() || manifest.claimed_exports().next().is_some();
        let ships_something = !shipped.is_empty() || !manifest.mcp_servers.is_empty();
        if ships_something && !has_code {
            return embed::with_manifest(&embed::empty(), &text, files);
        }
        let output = self.compile(folder, occasion).await?;
        let component = self.read(&output).and_then(|it| embed::with_manifest(&it, &text, files));
        component.with_context(|| format!("cannot use {}", output.display()))
    }

    /// Returns the file that the build has written.
    async fn compile(&self, folder: &Path, occasion: Occasion) -> Result<PathBuf> {
        let recipe = Recipe::new(folder)?;
        let compiled = match occasion {
            Occasion::Asked => self.fetch_and_compile(folder, &recipe).await,
            Occasion::Automatic => self.compile_offline(folder, &recipe).await,
        };
        compiled.with_context(|| format!("cannot build {}", folder.display()))?;
        Ok(folder.join(&recipe.output))
    }

    async fn fetch_and_compile(&self, folder: &Path, recipe: &Recipe) -> Result<()> {
        if let Some(step) = &recipe.fetch {
            progress(&format!("Fetching: {step}"));
            step.run_unconfined(folder).await?;
        }
        let Some(step) = &recipe.compile else { return Ok(()) };
        progress(&format!("Building: {step}"));
        match self.run_confined(folder, step, Occasion::Asked).await {
            Err(error) if cannot_confine(&error) => {
                progress(&format!(
                    "warning: building with no sandbox, and a save will not rebuild. {error}"
                ));
                step.run_unconfined(folder).await
            }
            ran => ran,
        }
    }

    async fn compile_offline(&self, folder: &Path, recipe: &Recipe) -> Result<()> {
        let Some(step) = &recipe.compile else { return Ok(()) };
        let running = self.run_confined(folder, step, Occasion::Automatic);
        match tokio::time::timeout(LONGEST_AUTOMATIC_BUILD, running).await {
            Ok(Err(error)) if cannot_confine(&error) => {
                bail!("{error} Run `sideroom plugin build` there.")
            }
            Ok(ran) => ran,
            Err(_) => bail!("it took over ten minutes; run `sideroom plugin build` there"),
        }
    }

    async fn run_confined(&self, folder: &Path, step: &Step, occasion: Occasion) -> Result<()> {
        let build = Build {
            folder: folder.into(),
            program: step.program.into(),
            arguments: step.arguments.clone(),
            environment: step
                .environment
                .iter()
                .map(|(k, v)| (k.to_string(), v.to_string()))
                .collect(),
            network: false,
        };
        let mut output = String::new();
        let mut on_output = |text: &str| {
            output += &text[..text.floor_char_boundary(OUTPUT_KEPT.saturating_sub(output.len()))];
            if occasion == Occasion::Asked {
                let _ = stderr().write_all(inert(text).as_bytes());
            }
        };
        match build_confined(&self.home, self.confinement.clone(), build, &mut on_output).await {
            Ok(0) => Ok(()),
            Ok(status) => {
                let advice = step.advice_on(&output);
                let shown = if occasion == Occasion::Asked { "" } else { &output };
                let report =
                    format!("{} ended with status {status}; {advice}\n{shown}", step.program);
                bail!("{}", report.trim_end())
            }
            Err(Error::NotFound(_)) => Err(step.not_installed()),
            Err(error) => Err(error.into()),
        }
    }

    fn read(&self, output: &Path) -> Result<Vec<u8>> {
        let file = output.metadata().ok().filter(|it| it.is_file());
        let bytes = file.context("the build has not made it; see what the compiler said")?.len();
        let advice = limit_advice("component_bytes", self.component_bytes);
        ensure!(bytes <= self.component_bytes as u64, "it has {bytes} bytes, and {advice}");
        Ok(std::fs::read(output)?)
    }
}

fn cannot_confine(error: &anyhow::Error) -> bool {
    matches!(error.downcast_ref(), Some(Error::Denied(_)))
}

/// Gives a script's folder the SDK, for editors, and its packages.
pub async fn prepare(script: &Script) -> Result<()> {
    files::write(&script.folder, &files::supplies(script.engine)).with_context(|| {
        format!("cannot write the SDK; delete {}/.build", script.folder.display())
    })?;
    packages::fetch(script).await
}

/// Two processes may watch one folder.
async fn lock(folder: &Path) -> Result<File> {
    let handle = File::open(folder).with_context(|| format!("cannot open {}", folder.display()))?;
    let locking = tokio::task::spawn_blocking(|| {
        // Where the file system has no locks, builds just do not take turns.
        let _ = handle.lock();
        handle
    });
    Ok(locking.await?)
}

/// A build is as old as the sources that went into it, so a save meanwhile leaves it stale. A date in
/// the future would hide later saves.
fn date_of_build(folder: &Path, last_saved: Option<SystemTime>) -> SystemTime {
    let locked = LOCK_FILES.iter().filter_map(|name| sources::modified(&folder.join(name)));
    let now = SystemTime::now();
    locked.chain(last_saved).max().map_or(now, |date| date.min(now))
}

/// No reader sees half of it, and a link in its place is not followed.
fn replace(file: &Path, content: &[u8], modified: SystemTime) -> std::io::Result<()> {
    let mut draft = tempfile::Builder::new()
        .permissions(Permissions::from_mode(0o666))
        .tempfile_in(file.parent().unwrap_or(file))?;
    draft.write_all(content)?;
    draft.as_file().set_modified(modified)?;
    draft.persist(file)?;
    Ok(())
}
