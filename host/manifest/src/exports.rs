//! The interfaces that a manifest's claims call for.

use std::collections::BTreeSet;

use crate::{Manifest, Permission};

/// An interface that a component may export.
pub(crate) struct Export {
    pub interface: &'static str,
    /// What claims it, in the words of an error.
    pub claim: &'static str,
    pub is_claimed: bool,
    pub needs: Option<Permission>,
}

impl Manifest {
    /// The interfaces that its component must export.
    pub fn claimed_exports(&self) -> impl Iterator<Item = &'static str> {
        self.exports().into_iter().filter(|it| it.is_claimed).map(|it| it.interface)
    }

    /// Whether one of the hooks that it claims needs this permission.
    pub fn has_hook_needing(&self, permission: Permission) -> bool {
        self.exports().iter().any(|it| it.is_claimed && it.needs == Some(permission))
    }

    /// Refuses an export that could never be called, and a claim with no export behind it.
    pub fn check_exports(&self, exports: &BTreeSet<String>) -> Result<(), String> {
        let known = self.exports();
        // An engine, or the host itself, answers for these.
        let is_served = self.script.is_some() || !self.functions.is_empty();
        if let Some(unknown) =
            exports.iter().find(|name| known.iter().all(|it| it.interface != *name))
        {
            return Err(format!("it exports `{unknown}`, which needs a newer Sideroom"));
        }
        for Export { interface, claim, is_claimed, needs } in known {
            let missing = needs.filter(|permission| !self.grants(*permission));
            let mistake = match (
                if is_served { is_claimed } else { exports.contains(interface) },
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
}
