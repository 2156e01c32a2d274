//! plugin.toml: what a plugin claims and asks for.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::hooks::with_hook_keys;
use crate::route::Route;
use crate::scopes::{ExecGrants, FileGrants, HttpGrants, Secret};
use crate::{Permission, names, toml_text};

with_hook_keys! {
    /// A plugin.toml. The keys that claim hooks come from wit/declarations.toml.
    #[derive(Debug, Clone, Deserialize)]
    #[serde(deny_unknown_fields, rename_all = "kebab-case")]
    pub struct Manifest {
        #[serde(deserialize_with = "names::plugin")]
        pub name: String,
        #[serde(deserialize_with = "names::version")]
        pub version: String,
        #[serde(default)]
        pub description: String,
        #[serde(default)]
        pub permissions: BTreeSet<Permission>,
        #[serde(default, deserialize_with = "names::frames")]
        pub frames: Vec<String>,
        #[serde(default)]
        pub settings: BTreeMap<String, Setting>,
        /// Those of its tools whose calls may run beside others of their step, as their order cannot matter.
        #[serde(default)]
        pub concurrent_tools: Vec<String>,
        /// Those of its tools that change nothing. Their calls may run beside others too.
        #[serde(default)]
        pub read_only_tools: Vec<String>,
        /// Its hooks that change nothing which a model is sent, so that their failure need withhold nothing.
        #[serde(default)]
        pub only_watches: BTreeSet<Watcher>,
        /// It is left out while another plugin has its name, or one of its commands or tools.
        #[serde(default)]
        pub gives_way: bool,
        /// Figures of the models that it provides.
        #[serde(default)]
        pub model: BTreeMap<String, ModelFigures>,
        /// Its views and cards are drawn only for a session in which it has stored a key or an entry.
        #[serde(default)]
        pub lazy_views: bool,
        /// Descriptions of its tools, so that listing them needs no compiled code.
        #[serde(default)]
        pub tool: BTreeMap<String, ToolDescription>,
        #[serde(default)]
        pub files: FileGrants,
        #[serde(default)]
        pub exec: ExecGrants,
        #[serde(default)]
        pub http: HttpGrants,
        #[serde(default)]
        pub secrets: BTreeMap<String, Secret>,
        /// If there are any, its hooks are asked only where one of these exists.
        #[serde(default)]
        pub only_with: Vec<crate::Marker>,
        #[serde(default)]
        pub ships: crate::Ships,
        #[serde(default, deserialize_with = "crate::shipping::mcp_servers")]
        pub mcp_servers: BTreeMap<String, crate::McpServer>,
        #[serde(default)]
        pub oauth: BTreeMap<String, crate::Account>,
        /// The services of other plugins that it may call.
        #[serde(default)]
        pub calls: Vec<crate::Callee>,
        /// Each session keeps one instance, and its calls take turns on that.
        #[serde(default)]
        pub session_instances: bool,
        /// It may ask the user for a grant when it needs one, and ask questions in a turn's hooks.
        #[serde(default)]
        pub asks_at_first_use: bool,
        /// Set for a script, by the host as it packs one.
        pub script: Option<ScriptClaim>,
        /// Set for a component that was not made for Sideroom: each tool's export, as `INTERFACE#NAME` or `NAME`.
        #[serde(default)]
        pub functions: BTreeMap<String, String>,
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ScriptClaim {
    pub engine: String,
    /// The path of the file to run, among those in the plugin.
    pub entry: String,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct CommandClaim {
    /// Without the slash.
    #[serde(deserialize_with = "names::command")]
    pub name: String,
    /// What follows the name, such as `QUESTION`.
    #[serde(default)]
    pub usage: String,
    #[serde(default)]
    pub description: String,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RemoteClaim {
    /// `namespace/method`.
    #[serde(deserialize_with = "names::remote")]
    pub name: String,
    #[serde(default)]
    pub description: String,
    pub route: Option<Route>,
    /// The field of the body that names the session which the call is made for.
    pub session: Option<String>,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ToolDescription {
    pub description: String,
    pub schema: serde_json::Value,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct ModelFigures {
    pub context_window: std::num::NonZeroU32,
}

/// A hook that may change what a model is sent, unless the manifest says that it only watches.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Watcher {
    AfterTool,
    Input,
    Context,
}

/// A value of the user's must have the default's type.
#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Setting {
    pub default: serde_json::Value,
    #[serde(default)]
    pub description: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum EventKind {
    TurnStarted,
    Text,
    TurnEnded,
    Inbox,
    Closed,
    Timer,
    ToolStarted,
    ToolEnded,
    ApprovalRequested,
    ApprovalSettled,
    ModelChanged,
    TitleChanged,
    ProviderReplied,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum PlaceKind {
    Session,
    NewSession,
}

impl RemoteClaim {
    pub fn namespace(&self) -> &str {
        self.name.split_once('/').map_or(&self.name, |(namespace, _)| namespace)
    }

    /// The HTTP method and the path, with `{parameters}`.
    pub fn route(&self) -> Option<(&str, &str)> {
        self.route.as_ref().map(|route| (route.method.as_str(), route.path.as_str()))
    }
}

impl Manifest {
    /// The error gives the line where the TOML is at fault.
    pub fn parse(text: &str) -> Result<Self, String> {
        let manifest: Self = toml_text::parse(text)?;
        manifest.check_secrets()?;
        manifest.check_references()?;
        manifest.check_accounts()?;
        Ok(manifest)
    }

    /// Whether `word` can name a plugin or a command.
    pub fn is_name(word: &str) -> bool {
        names::is_name(word)
    }

    pub fn check_tool_name(name: &str) -> Result<(), String> {
        names::check_tool(name)
    }

    pub fn grants(&self, permission: Permission) -> bool {
        self.permissions.contains(&permission)
            || (permission == Permission::Sessions && self.grants(Permission::AllSessions))
    }

    /// Refuses a key that speaks of something which the manifest does not claim or ask for.
    fn check_references(&self) -> Result<(), String> {
        let marked = [
            ("concurrent-tools", &self.concurrent_tools),
            ("read-only-tools", &self.read_only_tools),
        ];
        for (key, names) in marked {
            if let Some(name) = names.iter().find(|name| !self.tools.contains(name)) {
                return Err(format!("`{key}` has {name:?}, which is not under `tools`"));
            }
        }
        let is_mapped = |name| self.functions.contains_key(name) && self.tool.contains_key(name);
        let has_only_mapped_tools =
            || self.tools.iter().all(is_mapped) && self.claimed_exports().eq(["tool-provider"]);
        if !self.functions.is_empty() && !has_only_mapped_tools() {
            return Err(
                "with [functions], map and describe each tool, and claim nothing else".into()
            );
        }
        if let Some(name) = self.model.keys().find(|name| !self.models.contains(name)) {
            return Err(format!("[model.{name:?}] describes a model that is not under `models`"));
        }
        if self.events.contains(&EventKind::ProviderReplied) && !self.grants(Permission::Requests) {
            return Err(
                "the event `provider-replied` needs \"requests\" under `permissions`".into()
            );
        }
        Ok(())
    }

    fn check_secrets(&self) -> Result<(), String> {
        for name in self.secrets.keys() {
            if !names::is_word(name, "-_.") || self.settings.contains_key(name) {
                return Err(format!(
                    "rename [secrets.{name:?}]: use letters, digits, hyphens and underscores, and no setting's name"
                ));
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::Manifest;

    #[track_caller]
    fn check_refused(lines: &str, expected: &str) {
        let text = format!("name = \"demo\"\nversion = \"1.0\"\n{lines}");
        let error = Manifest::parse(&text).unwrap_err();
        let line = format!("at line {}", text.lines().count());
        assert!(error.contains(expected) && error.contains(&line), "{error}");
    }

    #[test]
    fn a_mistake_is_named_with_its_fix() {
        check_refused("permisions = []", "unknown field `permisions`");
        check_refused("permisions = []", "the nearest is `permissions`");
        check_refused("permissions = [\"Tool_Hooks\"]", "the nearest is `tool-hooks`");
        check_refused("permissions = [\"network\"]", "expected one of `sessions`");
        check_refused("[[commands]]\nname = \"/go\"", "start with a letter");
        check_refused("completions = [\"@\"]", "use one of # $");
        check_refused("tools = [\"two words\"]", "tool name");
        check_refused("before-tool = [\"ba*\"]", "use \"*\" for all");
        check_refused("[[remotes]]\nname = \"hello\"", "namespace/method");
        check_refused("[[remotes]]\nname = \"a/b\"\nroute = \"POST /index.html\"", "/api/");
    }

    #[test]
    fn a_plugin_cannot_claim_the_frames_of_the_host() {
        check_refused("frames = [\"approval.requested\"]", "are taken");
    }

    #[test]
    fn a_file_saved_on_windows_reads_the_same() {
        let manifest = Manifest::parse("\u{feff}name = \"demo\"\r\nversion = \"1.0\"").unwrap();
        assert_eq!((manifest.name.as_str(), manifest.version.as_str()), ("demo", "1.0"));
    }
}
