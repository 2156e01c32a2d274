//! Checks all that Sideroom needs in order to work.

use sideroom_agent::blocking;

use crate::Host;

/// What one check has found.
pub struct Finding {
    pub subject: &'static str,
    pub text: String,
    pub is_fault: bool,
}

impl Host {
    /// Having no model yet is reported, but is no fault.
    pub async fn diagnose(&self) -> Vec<Finding> {
        let (parts, defaults, mut findings) = (&self.parts, self.defaults(), Vec::new());
        let mut report = |subject, found: Result<String, String>| {
            let is_fault = found.is_err();
            findings.push(Finding { subject, text: found.unwrap_or_else(|fault| fault), is_fault });
        };
        report("Home", Ok(parts.home.display().to_string()));
        let config = defaults.config_file();
        let state =
            if config.exists() { "is valid" } else { "does not exist, so the defaults apply" };
        report("Settings", Ok(format!("{} {state}", config.display())));
        let store = parts.store.clone();
        let checked = blocking(move || store.check_integrity()).await;
        report("Database", checked.map(|()| "is whole".into()).map_err(|it| it.to_string()));
        report("Model", Ok(defaults.model().unwrap_or_else(|advice| advice)));
        match defaults.workspace() {
            Ok(workspace) => {
                report("Workspace", Ok(workspace.display().to_string()));
                report("Confinement", Ok(parts.agent.confinement(&workspace).await.to_string()));
            }
            Err(error) => report("Workspace", Err(format!("{error:#}"))),
        }
        let withheld = parts.agent.withheld_variables();
        if !withheld.is_empty() {
            let advice =
                "to give commands one, add it to `pass_env` under [commands] in config.toml";
            report("Withheld", Ok(format!("{}\n  {advice}", withheld.join(", "))));
        }
        let runtime = self.runtime();
        for plugin in runtime.plugins() {
            let name = format!("{} {}", plugin.manifest.name, plugin.manifest.version);
            let found = match runtime.check(&plugin.id).await {
                _ if !plugin.enabled => Ok(format!("{name} is disabled")),
                Ok(()) => Ok(format!("{name} loads")),
                Err(error) => Err(format!("{name} is broken: {}", error.cause)),
            };
            report("Plugin", found);
        }
        findings
    }
}
