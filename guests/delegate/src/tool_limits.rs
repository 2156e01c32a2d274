//! The tools that a definition gives its subagent. They are stored with the fork.

use agent_files::{front_matter, tool_names};
use serde::{Deserialize, Serialize};
use sideroom_sdk::{Result, parse, sessions};

#[derive(Default, Serialize, Deserialize)]
pub struct ToolLimits {
    /// With none, it has all.
    only: Option<Vec<String>>,
    never: Vec<String>,
}

impl ToolLimits {
    pub fn of_definition(text: &str) -> Self {
        // A name stands for the whole tool, whatever follows it in brackets.
        let names = |key| -> Vec<String> {
            front_matter::words(text, key).iter().map(|it| tool_names::split(it).0.into()).collect()
        };
        let only = names("tools");
        let is_limited = !only.is_empty() || front_matter::word(text, "tools").is_some();
        Self { only: is_limited.then_some(only), never: names("disallowedTools") }
    }

    /// A session that is no subagent has no limits.
    pub fn of_this_session() -> Result<Self> {
        sessions::current()?.data().map_or_else(|| Ok(Self::default()), |data| parse(&data))
    }

    pub fn allow(&self, tool: &str) -> bool {
        let names = |all: &Vec<String>| all.iter().any(|it| tool_names::stands_for(it, tool));
        // A result that was cut cannot be read without `job_output`.
        tool == "job_output" || (self.only.as_ref().is_none_or(names) && !names(&self.never))
    }

    /// A sentence for the subagent, which is shown all tools.
    pub fn explain(&self) -> String {
        let only = self.only.iter().map(|it| format!("\n\nYou may use only these tools: {it:?}."));
        let never = Some(&self.never).filter(|it| !it.is_empty());
        only.chain(never.map(|it| format!("\n\nYou may not use these tools: {it:?}."))).collect()
    }
}
