//! plugin.toml: what a plugin claims and asks for.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::Permission;
use crate::route::Route;
use crate::scopes::{ExecGrants, FileGrants, HttpGrants, Secret};

/// The host's own frames start with one of these and a dot.
const HOST_FRAME_FAMILIES: [&str; 4] = ["approval", "host", "session", "view"];

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Manifest {
    pub name: String,
    pub version: String,
    #[serde(default)]
    pub description: String,
    #[serde(default)]
    pub permissions: BTreeSet<Permission>,
    #[serde(default)]
    pub commands: Vec<CommandClaim>,
    #[serde(default)]
    pub remotes: Vec<RemoteClaim>,
    #[serde(default)]
    pub tools: Vec<String>,
    #[serde(default)]
    pub before_tool: Vec<String>,
    #[serde(default)]
    pub after_tool: Vec<String>,
    #[serde(default)]
    pub(crate) events: BTreeSet<EventKind>,
    #[serde(default)]
    pub frames: Vec<String>,
    #[serde(default)]
    pub(crate) views: BTreeSet<PlaceKind>,
    #[serde(default)]
    pub settings: BTreeMap<String, Setting>,
    /// Descriptions of its tools, so that listing them needs no compiled code.
    #[serde(default)]
    pub(crate) tool: BTreeMap<String, ToolDescription>,
    /// Each as `provider/name`.
    #[serde(default)]
    pub models: Vec<String>,
    #[serde(default)]
    pub files: FileGrants,
    #[serde(default)]
    pub exec: ExecGrants,
    #[serde(default)]
    pub http: HttpGrants,
    #[serde(default)]
    pub secrets: BTreeMap<String, Secret>,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct CommandClaim {
    /// Without the slash.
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
    pub name: String,
    #[serde(default)]
    pub description: String,
    pub(crate) route: Option<Route>,
    /// The field of the body that names the session which the call is made for.
    pub session: Option<String>,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct ToolDescription {
    pub description: String,
    pub schema: serde_json::Value,
}

/// A value of the user's must have the default's type.
#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Setting {
    pub default: serde_json::Value,
    #[serde(default)]
    pub description: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum EventKind {
    TurnStarted,
    Text,
    TurnEnded,
    Inbox,
    Closed,
    Timer,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum PlaceKind {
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
        let manifest: Self = toml::from_str(text).map_err(|error| error.to_string())?;
        manifest.check_names()?;
        Ok(manifest)
    }

    /// Whether `word` can name a plugin or a command.
    pub fn is_name(word: &str) -> bool {
        word.starts_with(|first: char| first.is_ascii_lowercase())
            && is_word(word, "-")
            && !word.contains(|letter: char| letter.is_ascii_uppercase())
    }

    pub fn grants(&self, permission: Permission) -> bool {
        self.permissions.contains(&permission)
            || (permission == Permission::Sessions && self.grants(Permission::AllSessions))
    }

    fn check_names(&self) -> Result<(), String> {
        let name_rule = "use up to 64 small letters, digits and hyphens, and start with a letter";
        require(Self::is_name(&self.name), "plugin name", &self.name, name_rule)?;
        let rule = "use one such as 0.1.0";
        require(is_word(&self.version, ".-+"), "version", &self.version, rule)?;
        for command in &self.commands {
            require(Self::is_name(&command.name), "command name", &command.name, name_rule)?;
        }
        for tool in &self.tools {
            let rule = "models accept up to 64 letters, digits, hyphens and underscores";
            require(is_word(tool, "-_"), "tool name", tool, rule)?;
        }
        for hooked in self.before_tool.iter().chain(&self.after_tool) {
            let rule = "name one tool, or use \"*\" for all";
            require(hooked == "*" || is_word(hooked, "-_"), "tool to hook", hooked, rule)?;
        }
        for RemoteClaim { name, .. } in &self.remotes {
            let halves = name.split_once('/');
            let sound = halves.is_some_and(|(a, b)| is_word(a, "-_") && is_word(b, "-_"));
            require(sound, "remote name", name, "write it as namespace/method")?;
        }
        for model in &self.models {
            let sound = model
                .split_once('/')
                .is_some_and(|(provider, name)| Self::is_name(provider) && !name.is_empty());
            require(sound, "model", model, "write it as provider/name")?;
        }
        for program in &self.exec.programs {
            require(
                is_word(program, "-_.+"),
                "program",
                program,
                "give its bare name, such as \"git\"",
            )?;
        }
        for name in self.secrets.keys() {
            require(!self.settings.contains_key(name), "secret", name, "a setting has that name")?;
        }
        for frame in &self.frames {
            let family = frame.split_once('.').map(|(family, _)| family);
            let is_free = family.is_some_and(|family| !HOST_FRAME_FAMILIES.contains(&family));
            let rule = "write it as family.name, where approval, host, session and view are taken";
            require(is_free && is_word(frame, "-_."), "frame type", frame, rule)?;
        }
        Ok(())
    }
}

fn is_word(text: &str, punctuation: &str) -> bool {
    (1..=64).contains(&text.len())
        && text.chars().all(|letter| letter.is_ascii_alphanumeric() || punctuation.contains(letter))
}

fn require(holds: bool, what: &str, found: &str, rule: &str) -> Result<(), String> {
    if holds { Ok(()) } else { Err(format!("{found:?} is not a valid {what}: {rule}")) }
}

#[cfg(test)]
mod tests {
    use super::Manifest;

    #[track_caller]
    fn check_refused(lines: &str, expected: &str) {
        let text = format!("name = \"demo\"\nversion = \"1.0\"\n{lines}");
        let error = Manifest::parse(&text).unwrap_err();
        assert!(error.contains(expected), "{error}");
    }

    #[test]
    fn a_mistake_is_named_with_its_fix() {
        check_refused("permisions = []", "unknown field `permisions`");
        check_refused("permissions = [\"network\"]", "expected one of `sessions`");
        check_refused("[[commands]]\nname = \"/go\"", "start with a letter");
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
