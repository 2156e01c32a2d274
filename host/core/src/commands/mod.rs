//! Runs slash commands, the host's own and the plugins', and `!commands`.

mod built_in;
mod permissions;

use std::sync::Arc;

use serde_json::json;
use sideroom_api::{Call, Header};
use sideroom_protocol::{CommandClaim, CommandInfo, Failure};
use sideroom_runtime::{OfferedCommand, can_name_command};
use tokio_util::sync::CancellationToken;

use self::built_in::{BUILT_IN, BuiltIn};
use crate::{Host, slash};

pub enum Command {
    Slash { name: String, arguments: String, added: Option<Box<OfferedCommand>> },
    Shell(String),
}

impl Command {
    /// `added` is what [`added`] has found for the text.
    pub fn parse(text: &str, host: &Host, added: Option<&OfferedCommand>) -> Option<Self> {
        let is_known =
            |name: &str| added.is_some_and(|it| it.command.name == name) || is_claimed(host, name);
        let slash = slash::parse(text, is_known);
        let slash = slash.map(|it| Self::Slash {
            name: it.name.into(),
            arguments: it.arguments.into(),
            added: added.cloned().map(Box::new),
        });
        slash.or_else(|| slash::shell_line(text).map(|line| Self::Shell(line.into())))
    }

    pub fn name(&self) -> &str {
        match self {
            Self::Slash { name, .. } => name,
            Self::Shell(_) => "!",
        }
    }

    /// Returns the text to show the user.
    pub async fn run(
        self,
        host: &Host,
        session: Header,
        stop: &CancellationToken,
    ) -> Result<String, Failure> {
        let call = host.user_call(Some(session.clone()));
        match self {
            Self::Shell(line) => run_in_shell(host, &call, &session, &line, stop).await,
            Self::Slash { name, arguments, added } => {
                let running = run_slash(host, &call, &session, &name, &arguments, added);
                let stopped = || Err(Failure::new(409, "stopped", format!("/{name} was stopped")));
                stop.run_until_cancelled(running).await.unwrap_or_else(stopped)
            }
        }
    }
}

/// The names of the host's own commands.
pub fn names<'a>() -> impl Iterator<Item = &'a str> {
    BUILT_IN.into_iter().map(|(name, ..)| name)
}

/// The host's own commands.
pub fn own() -> Vec<CommandClaim> {
    let claim = |(name, usage, description): (&str, &str, &str)| CommandClaim {
        name: name.into(),
        usage: usage.into(),
        description: description.into(),
    };
    BUILT_IN.map(claim).into()
}

pub fn describe(commands: Vec<OfferedCommand>) -> Vec<CommandInfo> {
    let info = |OfferedCommand { plugin, command, .. }| CommandInfo {
        plugin: plugin.map(|plugin| plugin.name().into()),
        command,
    };
    commands.into_iter().map(info).collect()
}

/// All the commands that work in a session now.
pub async fn in_session(host: &Host, session: &Header) -> Vec<OfferedCommand> {
    let call = host.user_call(Some(session.clone()));
    host.runtime().all_commands(&call, Some(&session.workspace)).await
}

/// The command that a text starts with, if a plugin has added that one while running.
pub async fn added(host: &Host, session: &Header, text: &str) -> Option<OfferedCommand> {
    let name = slash::parse(text, can_name_command)?.name;
    if is_claimed(host, name) {
        return None;
    }
    in_session(host, session).await.into_iter().find(|it| it.command.name == name)
}

/// The command of a disabled plugin counts too.
fn is_claimed(host: &Host, name: &str) -> bool {
    names().any(|own| own == name) || host.runtime().knows_command(name)
}

async fn run_slash(
    host: &Host,
    call: &Arc<Call>,
    session: &Header,
    name: &str,
    arguments: &str,
    added: Option<Box<OfferedCommand>>,
) -> Result<String, Failure> {
    if let Some(output) = (BuiltIn { host, session }).run(name, arguments).await? {
        return Ok(output);
    }
    let runtime = host.runtime();
    if let Some(added) = added {
        return runtime.run_offered_command(call, &added, arguments).await;
    }
    if !runtime.knows_command(name) {
        let message = format!("unknown command /{name}; /help lists the commands");
        return Err(Failure::new(404, "unknown-command", message));
    }
    runtime.run_command(call, name, arguments).await
}

/// The line is confined like the model's own commands. The model reads of it at its next step.
async fn run_in_shell(
    host: &Host,
    call: &Call,
    session: &Header,
    line: &str,
    stop: &CancellationToken,
) -> Result<String, Failure> {
    let (agent, arguments) = (&host.parts.agent, json!({ "command": line }).to_string());
    let output = agent.tools.run_outside_turn(call, "bash", &arguments, stop).await?.text;
    let note = format!("[The user ran a command.]\n$ {line}\n{output}");
    if let Err(refusal) = agent.notices.note_for_model(&session.id, note).await {
        return Ok(format!("{output}\nThe model will not see this: {refusal}"));
    }
    Ok(output.trim_end().into())
}
