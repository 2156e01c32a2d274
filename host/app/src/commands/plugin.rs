use anyhow::Result;

use crate::cli::Plugin;
use sideroom_core::Host;
use sideroom_core::PluginInfo;
use sideroom_core::terminal::{self, answer, on_one_line};

pub async fn run(command: Plugin, host: &Host) -> Result<()> {
    match command {
        Plugin::List { json: true } => terminal::json(&host.plugin_infos()),
        Plugin::List { json: false } => host.plugin_infos().iter().for_each(show),
        Plugin::Enable { name } => {
            host.set_plugin_enabled(&name, true).await?;
            answer(&format!("Enabled {name}."));
        }
        Plugin::Disable { name } => {
            host.set_plugin_enabled(&name, false).await?;
            answer(&format!("Disabled {name}. What it has stored is kept."));
        }
    }
    Ok(())
}

fn show(plugin: &PluginInfo) {
    let PluginInfo { name, version, description, origin, enabled, .. } = plugin;
    let state = if *enabled { "enabled" } else { "disabled" };
    answer(&format!("{name} {version}  {state}  {origin}\n  {}", on_one_line(description, 200)));
    let lists: [(_, Vec<_>); 3] = [
        ("commands", plugin.commands.iter().map(|command| format!("/{}", command.name)).collect()),
        ("tools", plugin.tools.clone()),
        ("permissions", plugin.permissions.iter().map(|grant| grant.name.clone()).collect()),
    ];
    for (label, items) in lists.iter().filter(|(_, items)| !items.is_empty()) {
        answer(&format!("  {label}: {}", items.join(", ")));
    }
}
