//! What the user has allowed for good, as clients see it.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{Remember, Rule};

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct PermissionList {
    pub permissions: Vec<Permission>,
    /// The names of the variables that commands do not get.
    pub withheld: Vec<String>,
}

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct Permission {
    /// What revokes it. One from config.toml or the command line has none.
    pub id: Option<String>,
    pub scope: PermissionScope,
    pub rule: Rule,
    /// The rule in English.
    pub text: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "kebab-case")]
pub enum PermissionScope {
    Config,
    Workspace,
    Session,
}

#[derive(Debug, Clone, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewPermission {
    /// Any but a `call`.
    pub rule: Rule,
    /// `session` or `workspace`.
    pub remember: Remember,
}

impl Permission {
    pub fn new(id: Option<String>, scope: PermissionScope, rule: Rule) -> Self {
        Self { id, scope, text: rule.to_string(), rule }
    }
}
