//! `sideroom plugin`. The commands for authors are in a crate of their own.

mod config;
mod data;
mod install;
mod list;
mod login;

use std::path::PathBuf;

use anyhow::Result;
use clap::{Args, Subcommand};
use sideroom_core::Host;
use sideroom_terminal::{self as terminal, answer, progress};

#[derive(Subcommand)]
pub enum Plugin {
    #[command(flatten)]
    Author(sideroom_author::Command),
    #[command(flatten)]
    Manage(Manage),
}

#[derive(Subcommand)]
pub enum Manage {
    /// Install a plugin, or another version of one
    Install {
        /// A script, a .wasm file, a plugin's folder, npm:PACKAGE, https://URL[#sha256:DIGEST], or
        /// oci://REGISTRY/NAME[:TAG | @sha256:DIGEST]
        source: String,
        #[command(flatten)]
        assent: Assent,
    },
    /// Fetch a plugin again from where it came
    Update {
        /// [default: every installed plugin]
        name: Option<String>,
        #[command(flatten)]
        assent: Assent,
    },
    /// Go back to the version before
    Rollback { name: String },
    /// Remove a plugin, with its grants, storage, settings and secrets
    Remove {
        name: String,
        /// Keep its storage, settings and secrets for a later install
        #[arg(long)]
        keep_data: bool,
    },
    /// List the data that is kept for removed plugins, restore it or erase it
    Data(data::Data),
    /// Let a plugin in the workspace's .sideroom/plugins run, as it is now
    Allow {
        name: String,
        #[command(flatten)]
        assent: Assent,
    },
    /// List the plugins, with what each may do
    List {
        /// Print a JSON array
        #[arg(long)]
        json: bool,
    },
    /// Turn a plugin on again
    Enable {
        /// Its name, or NAME@ORIGIN if several have that name
        name: String,
    },
    /// Turn a plugin off; what it has stored is kept
    Disable { name: String },
    /// Show or set a plugin's settings and secrets
    Config(config::Config),
    /// Sign in to an account that a plugin uses
    Login(login::Login),
    /// Erase the tokens of such an account
    Logout(login::Account),
    /// Print the end of what a plugin has logged
    Logs { name: String },
    /// Push a plugin to an OCI registry, and print how to install exactly that
    Publish {
        /// oci://REGISTRY/NAME[:TAG] [default tags: its version, and latest]
        target: String,
        /// A script, a .wasm file or a plugin's folder
        #[arg(default_value = ".")]
        path: PathBuf,
    },
}

#[derive(Args, Clone, Copy)]
pub struct Assent {
    /// Grant what it asks for, without a question
    #[arg(long, short)]
    yes: bool,
}

impl Manage {
    /// What it installs or publishes, if that may be a plugin's folder.
    pub fn folder(&self) -> Option<PathBuf> {
        match self {
            Self::Install { source, .. } => Some(source.into()),
            Self::Publish { path, .. } => Some(path.clone()),
            _ => None,
        }
    }
}

pub async fn run(command: Manage, host: &Host) -> Result<()> {
    match command {
        Manage::Install { source, assent } => {
            install::finish(host, host.plugins().install(&source).await?, assent).await?;
        }
        Manage::Update { name: Some(name), assent } => install::update(host, &name, assent).await?,
        Manage::Update { name: None, assent } => install::update_all(host, assent).await?,
        Manage::Rollback { name } => {
            let nothing_to_ask = Assent { yes: false };
            install::finish(host, host.plugins().roll_back(&name).await?, nothing_to_ask).await?;
        }
        Manage::Remove { name, keep_data } => {
            host.plugins().remove(&name, keep_data).await?;
            let data = if keep_data { "kept" } else { "erased" };
            answer(&format!("Removed {name}. Its storage, settings and secrets are {data}."));
        }
        Manage::Data(arguments) => data::run(host, arguments).await?,
        Manage::Allow { name, assent } => install::allow(host, &name, assent).await?,
        Manage::List { json: true } => terminal::json(&host.plugins().list()),
        Manage::List { json: false } => {
            host.plugins().list().iter().for_each(list::show);
            data::list(&host.plugins().kept_data()?);
        }
        Manage::Enable { name } => {
            let name = host.plugins().distinct_name(&name)?;
            host.plugins().set_enabled(&name, true).await?;
            answer(&format!("Enabled {name}."));
        }
        Manage::Disable { name } => {
            let name = host.plugins().distinct_name(&name)?;
            host.plugins().set_enabled(&name, false).await?;
            answer(&format!("Disabled {name}. What it has stored is kept."));
        }
        Manage::Config(arguments) => config::run(host, arguments).await?,
        Manage::Login(arguments) => login::login(host, arguments).await?,
        Manage::Logout(account) => login::logout(host, account).await?,
        Manage::Logs { name } => match host.plugins().log(&name)? {
            log if log.is_empty() => progress(&format!("{name} has logged nothing.")),
            log => terminal::stream(&log),
        },
        Manage::Publish { target, path } => {
            let pinned = host.plugins().publish(&path, &target).await?;
            progress("Published. To have exactly this, give `sideroom plugin install`:");
            answer(&pinned);
        }
    }
    Ok(())
}
