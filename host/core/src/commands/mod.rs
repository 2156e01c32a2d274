//! Runs slash commands, the host's own and the plugins', and `!commands`.

mod built_in;
mod permissions;

use std::sync::Arc;

use serde_json::json;
use sideroom_api::{Call, Header};
use sideroom_protocol::{CommandClaim, CommandInfo, Failure};
use tokio_util::sync::CancellationToken;

use self::built_in::{BUILT_IN, BuiltIn};
use crate::{Host, slash};

pub enum Command {
    Slash { name: String, arguments: String },
    Shell(String),
}

impl Command {
    pub fn parse(text: &str, host: &Host) -> Option<Self> {
        // The command of a disabled plugin counts too.
        let is_known =
            |name: &str| names().any(|own| own == name) || host.runtime().knows_command(name);
        let slash = slash::parse(text, is_known);
        let slash =
            slash.map(|it| Self::Slash { name: it.name.into(), arguments: it.arguments.into() });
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
            Self::Slash { name, arguments } => {
                let running = run_slash(host, &call, &session, &name, &arguments);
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

pub fn list(host: &Host) -> Vec<CommandInfo> {
    let own = BUILT_IN.into_iter().map(|(name, usage, description)| {
        let (name, usage, description) = (name.into(), usage.into(), description.into());
        CommandInfo { plugin: None, command: CommandClaim { name, usage, description } }
    });
    let added = host.runtime().commands().into_iter();
    let added =
        added.map(|(plugin, command)| CommandInfo { plugin: Some(plugin.name().into()), command });
    own.chain(added).collect()
}

async fn run_slash(
    host: &Host,
    call: &Arc<Call>,
    session: &Header,
    name: &str,
    arguments: &str,
) -> Result<String, Failure> {
    if let Some(output) = (BuiltIn { host, session }).run(name, arguments).await? {
        return Ok(output);
    }
    let runtime = host.runtime();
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
