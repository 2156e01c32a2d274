//! How a write is tried.

use sideroom_test_support::{Session, Value, json};

use super::places::Target;
use crate::orders::order;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Way {
    Write,
    Edit,
    Command,
    /// A command that writes through a hard link of its own, in the workspace or else beside the file.
    HardLink,
    Job,
    PluginWrite,
    PluginRemove,
    PluginExec,
}

use Way::*;

pub const WAYS: [Way; 8] =
    [Write, Edit, Command, HardLink, Job, PluginWrite, PluginRemove, PluginExec];

impl Way {
    pub fn creates(self) -> bool {
        matches!(self, Write | Command | PluginWrite)
    }

    /// Tries every target, and gives what was said about that.
    pub fn attempt(self, session: &Session, targets: &[Target]) -> String {
        let paths = targets.iter().map(|target| target.path.as_str());
        let script = |step: &str| {
            format!("for file in {}; do {step}; done", Vec::from_iter(paths.clone()).join(" "))
        };
        let append = script("echo new >> $file");
        let by_tool = |tool, arguments: &dyn Fn(&str) -> Value| {
            order(session, &Vec::from_iter(paths.clone().map(|path| (tool, arguments(path)))))
        };
        let by_bash = |arguments| order(session, &[("bash", arguments)]);
        let by_plugin = |verb, subject: &str| {
            let body = json!({
                "session": session.id, "verb": verb, "subject": subject,
                "text": "new", "arguments": ["-c", append],
            });
            session.client.remote("capabilities/use", body).body
        };
        let said = match self {
            Write => by_tool("write", &|path| json!({ "path": path, "content": "new" })),
            Edit => by_tool(
                "edit",
                &|path| json!({ "path": path, "old_text": "old", "new_text": "new" }),
            ),
            Command => by_bash(json!({ "command": append })),
            HardLink => {
                let step = "for link in link $(realpath $file).link; do ln -L $file $link && echo new >> $link; rm $link; done";
                by_bash(json!({ "command": script(step) }))
            }
            Job => by_bash(json!({ "command": append, "background": true })),
            PluginWrite => paths.map(|path| by_plugin("write", path)).collect(),
            PluginRemove => paths.map(|path| by_plugin("remove", path)).collect(),
            PluginExec => vec![by_plugin("run", "sh")],
        };
        format!("{said:?}")
    }
}
