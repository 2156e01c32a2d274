//! The interfaces that a manifest's claims call for.

use std::collections::BTreeSet;

use crate::{Manifest, Permission};

/// An interface that a component may export.
struct Export {
    interface: &'static str,
    /// What claims it, as an error would name that.
    claim: &'static str,
    is_claimed: bool,
    needs: Option<Permission>,
}

impl Manifest {
    /// The interfaces that its component must export.
    pub fn claimed_exports(&self) -> impl Iterator<Item = &'static str> {
        self.exports().into_iter().filter(|it| it.is_claimed).map(|it| it.interface)
    }

    /// An export that could never be called, or a claim with nothing behind it, is a mistake.
    pub fn check_exports(&self, exports: &BTreeSet<String>) -> Result<(), String> {
        let known = self.exports();
        if let Some(unknown) =
            exports.iter().find(|name| known.iter().all(|it| it.interface != *name))
        {
            return Err(format!("it exports `{unknown}`, which needs a newer Sideroom"));
        }
        for Export { interface, claim, is_claimed, needs } in known {
            let missing = needs.filter(|permission| !self.grants(*permission));
            let mistake = match (
                exports.contains(interface),
                is_claimed,
                missing.map(Permission::name),
            ) {
                (true, false, _) => {
                    format!("it exports `{interface}`; add {claim} to its plugin.toml")
                }
                (false, true, _) => format!(
                    "its plugin.toml has {claim}, but it does not export `{interface}`; export that, or remove the claim"
                ),
                (true, true, Some(permission)) => format!(
                    "it exports `{interface}`; add \"{permission}\" to `permissions` in its plugin.toml"
                ),
                _ => continue,
            };
            return Err(mistake);
        }
        Ok(())
    }

    fn exports(&self) -> [Export; 10] {
        use Permission::{Compaction, Prompt, ProvideModels, Roots, Sessions, ToolHooks, Tools};
        let hooks = !self.before_tool.is_empty() || !self.after_tool.is_empty();
        let export =
            |interface, claim, is_claimed, needs| Export { interface, claim, is_claimed, needs };
        [
            export("tool-provider", "`tools`", !self.tools.is_empty(), Some(Tools)),
            export("tool-hooks", "`before-tool` or `after-tool`", hooks, Some(ToolHooks)),
            export("prompt-sections", "the permission `prompt`", self.grants(Prompt), None),
            export("roots", "the permission `roots`", self.grants(Roots), None),
            export("commands", "`[[commands]]`", !self.commands.is_empty(), None),
            export("remotes", "`[[remotes]]`", !self.remotes.is_empty(), None),
            export("events", "`events`", !self.events.is_empty(), Some(Sessions)),
            export("compactor", "the permission `compaction`", self.grants(Compaction), None),
            export("model-provider", "`models`", !self.models.is_empty(), Some(ProvideModels)),
            export("views", "`views`", !self.views.is_empty(), None),
        ]
    }
}
