//! Makes, builds, tests and reloads Sideroom plugins.

mod builder;
mod check;
mod dev;
mod files;
mod language;
mod new;
mod packages;
mod project;
mod recorder;
mod scenario;
mod script_watch;
mod sources;
mod trace;
mod trial;
mod view;
mod watch;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::{Args, Subcommand};
use sideroom_core::Options;
use sideroom_pack::Script;
use sideroom_protocol::expand_home;
use sideroom_terminal::{answer, progress};

use crate::builder::{Builder, Occasion};
pub use crate::language::Language;
use crate::project::Project;
pub use crate::watch::watch;

#[derive(Subcommand)]
pub enum Command {
    /// Start a plugin in a new folder
    New {
        /// Small letters, digits and hyphens
        name: String,
        #[arg(long, value_enum, default_value = "rust")]
        lang: Language,
    },
    /// Write the SDK's types into this folder, for an editor
    Types {
        #[arg(long, value_enum, default_value = "ts")]
        lang: Language,
    },
    /// Build the plugin in this folder into plugin.wasm
    Build,
    /// Try the plugin in this folder at a prompt, with each call traced and each save live
    Dev,
    /// Play the scenarios of the plugin in this folder
    Test {
        /// Scenario files [default: tests/*.toml]
        scenarios: Vec<PathBuf>,
        #[command(flatten)]
        subject: Subject,
        /// Trace each call, and show what each step led to
        #[arg(long, short)]
        verbose: bool,
    },
    /// Check the manifest, exports, imports and types of the plugin in this folder
    Check(Subject),
}

#[derive(Args)]
pub struct Subject {
    /// Use this component, script or script's folder, and build nothing
    #[arg(long, visible_alias = "script", value_name = "FILE")]
    component: Option<PathBuf>,
}

impl Subject {
    async fn component(self) -> Result<PathBuf> {
        match self.component {
            Some(file) => Ok(expand_home(&file)),
            None => {
                let project = built_here().await?;
                Ok(if Script::at(&project.folder)?.is_some() {
                    project.folder
                } else {
                    project.component()
                })
            }
        }
    }
}

pub async fn run(command: Command, options: &Options) -> Result<ExitCode> {
    let passed = match command {
        Command::New { name, lang } => new::create(&name, lang).map(|()| true)?,
        Command::Types { lang } => new::write_types(lang).map(|()| true)?,
        Command::Build => {
            let project = Project::here()?;
            let bytes = Builder::load()?.build(&project, Occasion::Asked).await?;
            let kibibytes = bytes.div_ceil(1024);
            answer(&format!("Built {} ({kibibytes} KiB).", project.component().display()));
            true
        }
        Command::Dev => {
            build_stale(&options.plugins).await?;
            return dev::dev(&built_here().await?, options).await;
        }
        Command::Test { scenarios, subject, verbose } => {
            let scenarios = scenario::read_all(scenarios)?;
            build_stale(&options.plugins).await?;
            scenario::play_all(&scenarios, &subject.component().await?, options, verbose).await?
        }
        Command::Check(subject) => {
            build_stale(&options.plugins).await?;
            check::check(&subject.component().await?, options).await?
        }
    };
    Ok(if passed { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// Builds each compiled plugin's folder whose plugin.wasm is missing or older than its sources.
pub async fn build_stale(paths: &[PathBuf]) -> Result<()> {
    // The host says what is wrong with a path that leads nowhere.
    let folders = paths.iter().filter_map(|path| expand_home(path).canonicalize().ok());
    for project in folders.filter_map(Project::compiled_at).filter(Project::is_stale) {
        progress(&format!("Building {}…", project.folder.display()));
        Builder::load()?.build(&project, Occasion::Automatic).await?;
    }
    Ok(())
}

/// Builds a folder again that cargo has built before, if its sources have changed. A stranger's
/// folder is not built, since none of its code may run before the user's consent.
pub async fn renew_own_build(folder: PathBuf) -> Result<()> {
    let was_built_here = expand_home(&folder).join("target").join(language::RUST_TARGET).is_dir();
    build_stale(was_built_here.then_some(folder).as_slice()).await
}

async fn built_here() -> Result<Project> {
    let project = Project::here()?;
    if let Some(script) = Script::at(&project.folder)? {
        builder::prepare(&script).await?;
    } else if project.is_stale() {
        Builder::load()?.build(&project, Occasion::Asked).await?;
    }
    Ok(project)
}
