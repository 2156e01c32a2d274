use sideroom_protocol::{Error, Result};
use sideroom_runtime::oauth::Account;

use crate::Host;

/// The accounts that plugins have the user sign in to.
pub struct Accounts<'a>(pub(crate) &'a Host);

impl Accounts<'_> {
    /// A plugin's accounts, by their names.
    pub fn of(&self, plugin: &str) -> Result<Vec<(String, Account)>> {
        self.0.runtime().accounts(&self.0.registry().catalog.named(plugin)?)
    }

    /// The account of this name, or else the plugin's only one.
    pub fn find(&self, plugin: &str, name: Option<&str>) -> Result<(String, Account)> {
        let mut accounts = self.of(plugin)?;
        let names = Vec::from_iter(accounts.iter().map(|(name, _)| name.as_str())).join(", ");
        accounts.retain(|(own, _)| name.is_none_or(|name| name == own));
        match (accounts.pop(), accounts.is_empty()) {
            (Some(account), true) => Ok(account),
            _ if names.is_empty() => {
                Err(Error::NotFound(format!("{plugin} has no account to sign in to")))
            }
            _ => Err(Error::Invalid(format!("name one of the accounts of {plugin}: {names}"))),
        }
    }
}
