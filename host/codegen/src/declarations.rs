//! The format of wit/declarations.toml.

use std::collections::BTreeMap;

use serde::Deserialize;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Declarations {
    #[serde(rename = "hook")]
    pub hooks: Vec<Hook>,
    #[serde(rename = "import")]
    pub imports: Vec<Import>,
    #[serde(rename = "permission")]
    pub permissions: Vec<Permission>,
    /// The number, boolean or text that Python and JavaScript give a field which a plugin leaves
    /// out, by `interface.record.field`.
    pub defaults: BTreeMap<String, serde_json::Value>,
    /// The Python and JavaScript module that defines a type by hand, by `interface.type`. For a
    /// `message` it has `Message`, and `lift_message` or `lower_message` as they are needed.
    pub handwritten_types: BTreeMap<String, String>,
}

/// A function that a plugin may export.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Hook {
    /// The name of the Python decorator and of the JavaScript function that register it.
    pub name: String,
    /// Its interface, if that has another name.
    interface: Option<String>,
    /// The permission that it needs.
    pub needs: Option<String>,
    /// The manifest's key that claims it. Without one, its permission claims it.
    pub key: Option<Key>,
    /// The three SDKs wrap it by hand, so no glue is generated.
    #[serde(default)]
    pub handwritten: bool,
}

/// A key of plugin.toml, and a field of `Manifest`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Key {
    pub name: String,
    #[serde(default)]
    pub holds: Holds,
    /// The field's type, if it is not `bool` or `Vec<String>`.
    #[serde(rename = "type")]
    pub ty: Option<String>,
    /// The function of `host/manifest` that reads and checks the field.
    pub check: Option<String>,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Holds {
    /// The value is `true` or `false`.
    #[default]
    Flag,
    /// The value is a list, and one function of the plugin's serves all of it.
    List,
    /// The value is a list of names. A plugin registers a function for each, or for `*`, and the
    /// hook's parameter `name` picks one.
    Names,
    /// The value is a list of tables, whose `name`s count as for `Names`.
    Tables,
}

/// An interface that the host provides.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Import {
    pub interface: String,
    /// The functions that the runtime implements with `async fn`, as `function` or
    /// `resource.method`. `*` stands for all.
    #[serde(default, rename = "async")]
    pub async_functions: Vec<String>,
    /// Python and JavaScript wrap it by hand, so no module is generated.
    #[serde(default)]
    pub handwritten: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Permission {
    pub name: String,
    /// Completes "This plugin may ..." when the user is asked for consent.
    pub allows: String,
    /// More sentences for the reference.
    #[serde(default)]
    pub note: String,
    /// The imported functions that are denied without it, each as the start of
    /// `interface.function`. `plugin check` goes by these.
    #[serde(default)]
    pub imports: Vec<String>,
    /// It also widens what other imports reach, so `plugin check` never calls it unused.
    #[serde(default)]
    pub has_other_uses: bool,
}

impl Hook {
    pub fn interface(&self) -> &str {
        self.interface.as_deref().unwrap_or(&self.name)
    }

    /// Whether a plugin registers a function for each of several names.
    pub fn is_by_name(&self) -> bool {
        self.key.as_ref().is_some_and(|key| matches!(key.holds, Holds::Names | Holds::Tables))
    }

    /// What claims it, as an error or the reference names that.
    pub fn claim(&self) -> String {
        match &self.key {
            Some(Key { name, holds: Holds::Tables, .. }) => format!("`[[{name}]]`"),
            Some(Key { name, holds: Holds::Flag, .. }) => format!("`{name} = true`"),
            Some(Key { name, .. }) => format!("`{name}`"),
            None => format!("the permission `{}`", self.claim_source().1),
        }
    }

    /// How an SDK finds its claims in a manifest: the kind of place, and the key or permission.
    pub fn claim_source(&self) -> (&str, &str) {
        let Some(key) = &self.key else {
            return ("permission", self.needs.as_deref().unwrap_or_default());
        };
        let kind = match key.holds {
            Holds::Flag => "flag",
            Holds::List => "list",
            Holds::Names => "names",
            Holds::Tables => "tables",
        };
        (kind, &key.name)
    }
}
