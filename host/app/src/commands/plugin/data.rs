//! The data that is kept for plugins that are no longer there.

use anyhow::Result;
use clap::{Args, Subcommand};
use sideroom_core::Host;
use sideroom_protocol::KeptInfo;
use sideroom_terminal::{self as terminal, answer, progress};

use super::Assent;
use super::install::{is_somebody_there, says_yes};

#[derive(Args)]
#[command(args_conflicts_with_subcommands = true)]
pub struct Data {
    #[command(subcommand)]
    action: Option<Action>,
    /// List it as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Subcommand)]
enum Action {
    /// Give kept data to the installed plugin of its name
    Restore {
        /// The name, or NAME@ORIGIN, of the plugin that it was kept for
        name: String,
        /// Let it replace what the installed plugin has stored
        #[arg(long)]
        replace: bool,
    },
    /// Erase kept data
    Erase {
        /// The name, or NAME@ORIGIN, of the plugin that it was kept for
        name: String,
    },
}

pub async fn run(host: &Host, Data { action, json }: Data) -> Result<()> {
    match action {
        Some(Action::Restore { name, replace }) => restore(host, &name, replace).await?,
        Some(Action::Erase { name }) => {
            host.plugins().erase_kept_data(&name).await?;
            answer(&format!("Erased the data of {name}."));
        }
        None => match host.plugins().kept_data()? {
            kept if json => terminal::json(&kept),
            kept if kept.is_empty() => progress("No data is kept."),
            kept => list(&kept),
        },
    }
    Ok(())
}

pub fn list(kept: &[KeptInfo]) {
    kept.iter().for_each(|data| answer(&format!("Data is kept for {data}")));
}

/// Offers a plugin that has just been installed what was kept under its name. `--yes` is no answer to
/// this, since a stranger's plugin can take any name.
pub async fn offer(host: &Host, name: &str, Assent { yes }: Assent) -> Result<()> {
    let mut offered = host.plugins().kept_data()?;
    offered.retain(|data| data.name == name);
    for data in &offered {
        let identity = format!("{name}@{}", data.origin);
        progress(&format!("Data is kept for {data}"));
        if yes || !is_somebody_there() {
            let which = if offered.len() == 1 { name } else { "NAME@ORIGIN" };
            progress(&format!(
                "To give it to this plugin, run `sideroom plugin data restore {which}`"
            ));
        } else if says_yes("Give it to this plugin, which has another origin?") {
            return restore(host, &identity, false).await;
        }
    }
    Ok(())
}

async fn restore(host: &Host, name: &str, replace: bool) -> Result<()> {
    host.plugins().restore_kept_data(name, replace).await?;
    answer(&format!("Restored the data of {name}."));
    Ok(())
}
