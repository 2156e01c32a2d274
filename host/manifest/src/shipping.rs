//! The tables of a manifest that say what a plugin carries beside its code.

use std::collections::BTreeMap;

use serde::de::Error;
use serde::{Deserialize, Deserializer};

use crate::{Grant, Manifest, names};

/// Stands at the start of a path for a folder that holds what each enabled plugin ships, under its name.
pub const SHIPPED_ALIAS: &str = "{plugins}";

const KINDS: [&str; 3] = ["agents", "commands", "skills"];

/// The files that `plugin build` puts into the component.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Ships {
    /// Each is a folder `skills/NAME`.
    #[serde(deserialize_with = "file_names")]
    pub skills: Vec<String>,
    /// Each is a file `commands/NAME.md`.
    #[serde(deserialize_with = "file_names")]
    pub commands: Vec<String>,
    /// Each is a file `agents/NAME.md`.
    #[serde(deserialize_with = "file_names")]
    pub agents: Vec<String>,
    /// Other files and folders, such as an MCP server's code.
    #[serde(deserialize_with = "other_paths")]
    pub files: Vec<String>,
}

/// An MCP server that runs confined, with no network.
#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct McpServer {
    /// A name on `PATH`.
    #[serde(deserialize_with = "program")]
    pub command: String,
    /// In these, `{plugin}` stands for a folder with the shipped files.
    #[serde(default)]
    pub args: Vec<String>,
    /// Whether it may change the workspace, in a session that may.
    #[serde(default)]
    pub writes: bool,
}

impl Ships {
    /// The files and folders, from the plugin's folder.
    pub fn paths(&self) -> impl Iterator<Item = String> {
        (self.skills.iter().map(|name| format!("skills/{name}")))
            .chain(self.commands.iter().map(|name| format!("commands/{name}.md")))
            .chain(self.agents.iter().map(|name| format!("agents/{name}.md")))
            .chain(self.files.iter().cloned())
    }

    /// Fails unless these are the files that it names, since the user consents to those names.
    pub fn check_files(&self, files: &[String]) -> Result<(), String> {
        let paths: Vec<_> = self.paths().collect();
        let is_named = |file: &str| is_plain_path(file) && paths.iter().any(|it| holds(it, file));
        if let Some(extra) = files.iter().find(|file| !is_named(file)) {
            return Err(format!("it holds the file {extra:?}, which [ships] does not name"));
        }
        let manuals = self.skills.iter().map(|name| format!("skills/{name}/SKILL.md"));
        match manuals.chain(paths).find(|path| !files.iter().any(|file| holds(path, file))) {
            Some(missing) => Err(format!(
                "[ships] needs {missing}, which it lacks; add that to its folder, and run `sideroom plugin build`"
            )),
            None => Ok(()),
        }
    }

    /// Whether it ships this path, or something inside it.
    pub fn has(&self, path: &str) -> bool {
        self.paths().any(|own| holds(path, &own))
    }
}

impl Manifest {
    pub(crate) fn shipping_grants(&self) -> Vec<Grant> {
        let Ships { skills, commands, agents, .. } = &self.ships;
        let mut grants = Vec::new();
        for (kind, names) in [("skill", skills), ("command", commands), ("subagent", agents)] {
            grants.extend(names.iter().map(|name| Grant {
                name: format!("{kind}:{name}"),
                meaning: format!("add the {kind} {name}, whose text instructs the model"),
            }));
        }
        for (name, McpServer { command, writes, .. }) in &self.mcp_servers {
            let (mark, reach) = match writes {
                true => (":writes", "read what commands can, and change the workspace"),
                false => ("", "read what commands can, and change nothing"),
            };
            grants.push(Grant {
                name: format!("mcp:{name}:{command}{mark}"),
                meaning: format!(
                    "give the model the tools of its MCP server {name}, which runs {command} with no network, and can {reach}"
                ),
            });
        }
        grants
    }
}

pub(crate) fn mcp_servers<'de, D: Deserializer<'de>>(
    input: D,
) -> Result<BTreeMap<String, McpServer>, D::Error> {
    let servers = BTreeMap::<String, McpServer>::deserialize(input)?;
    check_names(servers.keys()).map(|()| servers)
}

/// Whether a path has no empty part, no `.` and no `..`.
pub(crate) fn is_plain_path(path: &str) -> bool {
    path.split('/').all(|part| !matches!(part, "" | "." | ".."))
}

/// Whether `inner` is `outer`, or lies in it.
fn holds(outer: &str, inner: &str) -> bool {
    inner.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

fn file_names<'de, D: Deserializer<'de>>(input: D) -> Result<Vec<String>, D::Error> {
    let names = Vec::<String>::deserialize(input)?;
    check_names(names.iter()).map(|()| names)
}

fn check_names<'a, E: Error>(mut all: impl Iterator<Item = &'a String>) -> Result<(), E> {
    all.find(|name| !names::is_word(name, "-_")).map_or(Ok(()), |name| {
        Err(E::custom(format!(
            "{name:?} is not a valid name: use up to 64 letters, digits, hyphens and underscores, with no folder and no .md"
        )))
    })
}

fn other_paths<'de, D: Deserializer<'de>>(input: D) -> Result<Vec<String>, D::Error> {
    let paths = Vec::<String>::deserialize(input)?;
    for path in &paths {
        if let Some(kind) = KINDS.iter().find(|kind| holds(kind, path)) {
            return Err(D::Error::custom(format!("name what is in {path:?} under `{kind}`")));
        }
        if !is_plain_path(path) {
            return Err(D::Error::custom(format!(
                "write {path:?} as a path in the plugin's folder, such as \"server\" or \"data/words.txt\""
            )));
        }
    }
    Ok(paths)
}

fn program<'de, D: Deserializer<'de>>(input: D) -> Result<String, D::Error> {
    let name = String::deserialize(input)?;
    if names::is_word(&name, "-_.+") {
        return Ok(name);
    }
    Err(D::Error::custom(format!(
        "{name:?} is not a valid program: give its bare name, such as \"python3\", and the rest under `args`"
    )))
}
