//! The accounts that plugins declare as `[oauth.NAME]`, and where their tokens lie.

use std::io::ErrorKind;
use std::path::PathBuf;
use std::sync::Arc;

use sideroom_api::{Error, PluginId, Result};
use sideroom_oauth::{Account, Provider};

use crate::Runtime;
use crate::plugin::Profile;

impl Runtime {
    /// Lets plugins have accounts. No tool or plugin may be able to read `folder`. Only the first counts.
    pub fn keep_tokens_in(&self, folder: PathBuf) {
        self.shared.token_folder.get_or_init(|| folder);
    }

    /// A loaded plugin's accounts, by their names.
    pub fn accounts(&self, id: &PluginId) -> Result<Vec<(String, Account)>> {
        let plugin_set = self.plugin_set();
        let Some(plugin) = plugin_set.loaded.iter().find(|it| it.id() == id) else {
            return Ok(Vec::new());
        };
        let names = plugin.manifest().oauth.keys();
        names.map(|name| Ok((name.clone(), self.account(&plugin.profile, name)?))).collect()
    }

    /// Erases the tokens of all the accounts that a plugin has ever had.
    pub fn erase_tokens(&self, id: &PluginId) -> Result<()> {
        let folder = self.tokens_of(id)?;
        match std::fs::remove_dir_all(&folder) {
            Err(error) if error.kind() != ErrorKind::NotFound => {
                Err(Error::Other(format!("cannot erase {}: {error}", folder.display())))
            }
            _ => Ok(()),
        }
    }

    /// `name` is one of the manifest's.
    pub(crate) fn account(&self, profile: &Profile, name: &str) -> Result<Account> {
        let declared = profile.manifest.oauth[name].clone();
        let provider = Provider {
            client_id: declared.client_id,
            client_secret: declared.client_secret,
            authorization_url: declared.authorization_url,
            device_url: declared.device_url,
            token_url: declared.token_url,
            redirect_url: declared.redirect_url,
            scopes: declared.scopes,
            parameters: declared.parameters,
        };
        let (file, shared) =
            (self.tokens_of(&profile.id)?.join(format!("{name}.json")), self.shared.clone());
        Ok(Account::new(provider, file, Arc::new(move |url| shared.clients.for_url(url))))
    }

    fn tokens_of(&self, plugin: &PluginId) -> Result<PathBuf> {
        let not_offered = || Error::Other("this agent does not offer `oauth` to plugins".into());
        let folder = self.shared.token_folder.get().ok_or_else(not_offered)?;
        let digest = blake3::hash(plugin.as_str().as_bytes()).to_hex();
        Ok(folder.join(format!("{}-{}", plugin.name(), &digest[..32])))
    }
}
