//! The interfaces that a manifest's claims call for.

use std::collections::BTreeSet;

use crate::{Manifest, Permission};

impl Manifest {
    /// The interfaces that its component must export.
    pub fn claimed_exports(&self) -> impl Iterator<Item = &'static str> {
        export_rules(self).into_iter().filter(|rule| rule.2).map(|rule| rule.0)
    }

    /// An export that could never be called, or a claim with nothing behind it, is a mistake.
    pub fn check_exports(&self, exports: &BTreeSet<String>) -> Result<(), String> {
        let rules = export_rules(self);
        if let Some(unknown) = exports.iter().find(|name| rules.iter().all(|rule| rule.0 != *name))
        {
            return Err(format!("it exports `{unknown}`, which needs a newer Sideroom"));
        }
        for (interface, claim, is_claimed, needs) in rules {
            let missing = needs.filter(|permission| !self.grants(*permission));
            match (exports.contains(interface), is_claimed, missing) {
                (true, false, _) => {
                    return Err(format!(
                        "it exports `{interface}`; add {claim} to its plugin.toml"
                    ));
                }
                (false, true, _) => {
                    return Err(format!(
                        "its plugin.toml has {claim}, but it does not export `{interface}`; export that, or remove the claim"
                    ));
                }
                (true, true, Some(permission)) => {
                    return Err(format!(
                        "it exports `{interface}`; add \"{}\" to `permissions` in its plugin.toml",
                        permission.name()
                    ));
                }
                _ => {}
            }
        }
        Ok(())
    }
}

/// Each interface, what claims it, whether this manifest does, and the permission that it needs.
fn export_rules(
    manifest: &Manifest,
) -> [(&'static str, &'static str, bool, Option<Permission>); 10] {
    let hooks = !manifest.before_tool.is_empty() || !manifest.after_tool.is_empty();
    [
        ("tool-provider", "`tools`", !manifest.tools.is_empty(), Some(Permission::Tools)),
        ("tool-hooks", "`before-tool` or `after-tool`", hooks, Some(Permission::ToolHooks)),
        ("prompt-sections", "the permission `prompt`", manifest.grants(Permission::Prompt), None),
        ("roots", "the permission `roots`", manifest.grants(Permission::Roots), None),
        ("commands", "`[[commands]]`", !manifest.commands.is_empty(), None),
        ("remotes", "`[[remotes]]`", !manifest.remotes.is_empty(), None),
        ("events", "`events`", !manifest.events.is_empty(), Some(Permission::Sessions)),
        ("compactor", "the permission `compaction`", manifest.grants(Permission::Compaction), None),
        (
            "model-provider",
            "`models`",
            !manifest.models.is_empty(),
            Some(Permission::ProvideModels),
        ),
        ("views", "`views`", !manifest.views.is_empty(), None),
    ]
}
