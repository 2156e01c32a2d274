//! The host's own slash commands, and the way to the plugins'.

use std::sync::Arc;

use serde::Serialize;
use serde_json::json;
use sideroom_agent::{SessionFilter, SettingsChange};
use sideroom_api::{Author, Call, Error, Failure, Header};
use sideroom_mcp::Servers;
use sideroom_runtime::CommandClaim;
use sideroom_view::Open;
use utoipa::ToSchema;

use crate::Host;
use crate::slash::SlashCommand;
use crate::terminal::spelled_out;

const BUILT_IN: [(&str, &str, &str); 9] = [
    ("help", "", "List the commands"),
    ("model", "[PROVIDER/NAME]", "Show or change this session's model"),
    ("effort", "[LEVEL | default]", "Show or change how hard the model reasons"),
    ("sandbox", "[MODE]", "Show or change where this session's tools may write"),
    ("retry", "", "Go on after a turn that failed or was interrupted"),
    ("new", "", "Start a new session in this workspace"),
    ("resume", "[ID]", "List this workspace's sessions, or go to one"),
    ("allow", "[ID]", "List the plugins that wait for your consent, or allow one"),
    ("mcp", Servers::USAGE, "List the MCP servers, or allow this workspace's"),
];

const SESSIONS_LISTED: usize = 20;
const USAGE_COLUMNS: usize = 25;

#[derive(Serialize, ToSchema)]
pub struct CommandInfo {
    /// None for the host's own.
    pub plugin: Option<String>,
    #[serde(flatten)]
    pub command: CommandClaim,
}

pub(crate) fn names<'a>() -> impl Iterator<Item = &'a str> {
    BUILT_IN.into_iter().map(|(name, ..)| name)
}

impl Host {
    /// The slash commands that work now.
    pub fn commands(&self) -> Vec<CommandInfo> {
        let own = BUILT_IN.into_iter().map(|(name, usage, description)| CommandInfo {
            plugin: None,
            command: CommandClaim {
                name: name.into(),
                usage: usage.into(),
                description: description.into(),
            },
        });
        let added = self.runtime.commands().into_iter();
        own.chain(
            added.map(|(plugin, command)| CommandInfo {
                plugin: Some(plugin.name().into()),
                command,
            }),
        )
        .collect()
    }

    /// Even if its plugin is disabled.
    pub(crate) fn knows_command(&self, name: &str) -> bool {
        names().any(|own| own == name) || self.runtime.knows_command(name)
    }

    pub(crate) async fn run_command(
        &self,
        call: &Arc<Call>,
        command: SlashCommand<'_>,
    ) -> Result<String, Failure> {
        let SlashCommand { name, arguments } = command;
        let given = Some(arguments).filter(|it| !it.is_empty());
        match (name, call.session.as_deref()) {
            ("help", _) => Ok(self.help()),
            ("allow", _) => self.allow_command(given).await,
            ("model", Some(session)) => Ok(self.model_command(session, given)?),
            ("effort", Some(session)) => Ok(self.effort_command(session, given)?),
            ("sandbox", Some(session)) => Ok(self.sandbox_command(session, given)?),
            ("retry", Some(session)) => Ok(self.agent.retry(&session.id).map(|_| String::new())?),
            ("new", Some(session)) => Ok(self.new_command(session)?),
            ("resume", Some(session)) => Ok(self.resume_command(session, given)?),
            ("mcp", Some(session)) => Ok(spelled_out(&self.mcp.command(session, arguments).await?)),
            _ if self.runtime.knows_command(name) => {
                self.runtime.run_command(call, name, arguments).await
            }
            _ => Err(Failure::new(
                404,
                "unknown-command",
                format!("unknown command /{name}; /help lists the commands"),
            )),
        }
    }

    fn help(&self) -> String {
        let slashed = self.commands().into_iter().map(|CommandInfo { command, .. }| {
            (format!("/{} {}", command.name, command.usage), command.description)
        });
        let others = [
            ("!COMMAND".into(), "Run a confined command; the model sees its output".into()),
            ("@FILE".into(), "Attach a file or an image to a message".into()),
        ];
        let line = |(usage, description): (String, String)| match usage.chars().count() {
            ..=USAGE_COLUMNS => format!("{usage:USAGE_COLUMNS$}  {description}"),
            _ => format!("{usage}\n{:USAGE_COLUMNS$}  {description}", ""),
        };
        slashed.chain(others).map(line).collect::<Vec<_>>().join("\n")
    }

    fn model_command(&self, session: &Header, model: Option<&str>) -> Result<String, Error> {
        let Some(model) = model else {
            return Ok(format!(
                "The model is {}. Set up: {}",
                session.settings.model,
                self.known_models().join(", ")
            ));
        };
        self.change(
            session,
            SettingsChange { model: Some(model.into()), ..SettingsChange::default() },
        )?;
        Ok(format!("The model is now {model}."))
    }

    fn effort_command(&self, session: &Header, effort: Option<&str>) -> Result<String, Error> {
        let effort = effort.map(|it| {
            if it.eq_ignore_ascii_case("default") { String::new() } else { it.to_lowercase() }
        });
        let now = self.change(session, SettingsChange { effort, ..SettingsChange::default() })?;
        Ok(format!(
            "The effort is {}.",
            now.settings.effort.as_deref().unwrap_or("the provider's default")
        ))
    }

    fn sandbox_command(&self, session: &Header, mode: Option<&str>) -> Result<String, Error> {
        let mode = mode.map(str::parse).transpose()?;
        let now = self.change(session, SettingsChange { mode, ..SettingsChange::default() })?;
        Ok(format!("The mode is {}.", now.settings.posture.mode.name()))
    }

    /// It keeps the model and the effort, and is never wider than the session that it follows.
    fn new_command(&self, session: &Header) -> Result<String, Error> {
        let mut settings = self.default_settings();
        settings.model = session.settings.model.clone();
        settings.effort = session.settings.effort.clone();
        settings.posture.mode = settings.posture.mode.min(session.settings.posture.mode);
        Ok(self.go_to(session, &self.agent.create_session(&session.workspace, settings)?))
    }

    fn resume_command(&self, session: &Header, id: Option<&str>) -> Result<String, Error> {
        if let Some(id) = id {
            return Ok(self.go_to(session, &self.find_session(id)?));
        }
        let filter = SessionFilter {
            workspace: Some(session.workspace.clone()),
            ..SessionFilter::default()
        };
        let others = self
            .agent
            .sessions(&filter)?
            .into_iter()
            .filter(|it| it.id != session.id && !it.title.is_empty());
        let lines: String =
            others.take(SESSIONS_LISTED).map(|it| format!("\n{}  {}", it.id, it.title)).collect();
        Ok(match lines.is_empty() {
            true => "This workspace has no other session.".into(),
            false => format!("Go to one with /resume and the start of its id:{lines}"),
        })
    }

    fn change(&self, session: &Header, change: SettingsChange) -> Result<Header, Error> {
        self.agent.change_settings(&session.id, change, Author::User)
    }

    fn go_to(&self, from: &Header, to: &Header) -> String {
        let open = Open { from: from.id.clone(), session: to.id.clone() };
        self.observer.frame(Open::FRAME, json!(open).to_string());
        format!("Now in session {}", to.id)
    }
}
