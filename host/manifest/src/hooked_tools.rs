//! Finds the hooks that name a tool which nobody has. Such a plugin still loads, since the tool may be
//! that of a plugin or an MCP server which comes later.

use std::collections::BTreeSet;

use crate::Manifest;
use crate::toml_text::{misspelling_of, suggestion};

/// In the name of an MCP server's tool, this stands between the server's name and the tool's own.
const MCP_SEPARATOR: &str = "__";

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct UnknownTool {
    /// Names the key, the tool and the nearest known one.
    pub text: String,
    pub guess: ToolGuess,
}

/// What an unknown name most likely is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ToolGuess {
    /// A slip for a tool that the plugin does not hook, so its guard misses that tool.
    Misspelled,
    OfMcpServer,
    OfAbsentPlugin,
}

impl Manifest {
    /// The names under `before-tool` and `after-tool` that are not among `known`.
    pub fn unknown_hooked_tools(&self, known: &BTreeSet<String>) -> Vec<UnknownTool> {
        let mut unknown = Vec::new();
        for (key, hooked) in [("before-tool", &self.before_tool), ("after-tool", &self.after_tool)]
        {
            for name in hooked.iter().filter(|name| *name != "*" && !known.contains(*name)) {
                let (guess, advice) = guess(name, hooked, known);
                let text = format!("`{key}` names `{name}`, but no tool has that name{advice}");
                unknown.push(UnknownTool { text, guess });
            }
        }
        unknown
    }
}

fn guess(name: &str, hooked: &[String], known: &BTreeSet<String>) -> (ToolGuess, String) {
    let known = || known.iter().map(String::as_str);
    // Other agents put this before the same name.
    let unprefixed = name.strip_prefix("mcp__").filter(|rest| rest.contains(MCP_SEPARATOR));
    if unprefixed.is_none() && name.contains(MCP_SEPARATOR) {
        return (ToolGuess::OfMcpServer, String::new());
    }
    let is_missed = |meant: &str| !hooked.iter().any(|it| it == "*" || it == meant);
    match unprefixed.or_else(|| misspelling_of(name, known())) {
        Some(meant) if is_missed(meant) => (ToolGuess::Misspelled, suggestion(name, [meant])),
        _ => (ToolGuess::OfAbsentPlugin, suggestion(name, known())),
    }
}
