use std::process::ExitCode;

use sideroom_core::Host;
use sideroom_core::config::Config;
use sideroom_core::terminal::answer;

/// Fails if a plugin is broken or the workspace unusable. Having no model yet is only reported.
pub async fn doctor(host: &Host) -> ExitCode {
    let mut is_sound = true;
    answer(&format!("Sideroom {}", env!("CARGO_PKG_VERSION")));
    answer(&format!("Home: {}", host.home.display()));
    let config = Config::file(&host.home);
    let state = if config.exists() { "is valid" } else { "does not exist, so the defaults apply" };
    answer(&format!("Settings: {} {state}", config.display()));
    answer(&format!("Model: {}", host.default_model().unwrap_or_else(|advice| advice)));
    match host.workspace() {
        Ok(workspace) => {
            answer(&format!("Workspace: {}", workspace.display()));
            answer(&format!("Confinement: {}", host.agent.confinement(&workspace).await));
        }
        Err(error) => {
            is_sound = false;
            answer(&format!("Workspace: {error:#}"));
        }
    }
    for plugin in host.runtime.plugins() {
        let state = match host.runtime.check(&plugin.id).await {
            _ if !plugin.enabled => "is disabled".into(),
            Ok(()) => "loads".into(),
            Err(error) => {
                is_sound = false;
                format!("is broken: {}", error.cause)
            }
        };
        answer(&format!("Plugin: {} {} {state}", plugin.manifest.name, plugin.manifest.version));
    }
    if is_sound { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
