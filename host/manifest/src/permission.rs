use serde::Deserialize;

/// A power that a manifest asks for. Without any, a plugin has only its own storage and log.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Permission {
    Sessions,
    AllSessions,
    CallTools,
    Tools,
    ToolHooks,
    Prompt,
    Roots,
    Notices,
    Workspaces,
    Model,
    ProvideModels,
    Compaction,
    Timers,
    Journal,
}

impl Permission {
    /// As a manifest spells it.
    pub fn name(self) -> &'static str {
        self.wording().0
    }

    /// Completes "This plugin may ...".
    pub fn in_plain_words(self) -> &'static str {
        self.wording().1
    }

    fn wording(self) -> (&'static str, &'static str) {
        match self {
            Self::Sessions => {
                ("sessions", "read, fork and write to the session that it is used in")
            }
            Self::AllSessions => ("all-sessions", "read, fork and write to all of your sessions"),
            Self::CallTools => ("call-tools", "run tools, within the session's own limits"),
            Self::Tools => ("tools", "give the model new tools"),
            Self::ToolHooks => {
                ("tool-hooks", "see, change and refuse tool calls and their results")
            }
            Self::Prompt => ("prompt", "add to the system prompt"),
            Self::Roots => ("roots", "let tools write to more folders"),
            Self::Notices => ("notices", "leave notes for you and for the model"),
            Self::Workspaces => ("workspaces", "check which folders exist, without reading them"),
            Self::Model => ("model", "ask your models, at your cost"),
            Self::ProvideModels => (
                "provide-models",
                "offer models, which read each conversation that you use them in",
            ),
            Self::Compaction => {
                ("compaction", "read a long conversation, and sum it up for the model")
            }
            Self::Timers => ("timers", "run later by itself"),
            Self::Journal => (
                "journal",
                "see the files that the session's turns have changed, and undo those changes",
            ),
        }
    }
}
