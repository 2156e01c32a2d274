//! The host's own slash commands.

use sideroom_api::{Header, Moment};
use sideroom_mcp::Servers;
use sideroom_protocol::text::spelled_out;
use sideroom_protocol::view::Open;
use sideroom_protocol::{
    Consent, NewSession, Result, SessionFilter, SessionId, SessionSummary, SettingsChange, Update,
};
use sideroom_runtime::OfferedCommand;

use super::permissions;
use crate::Host;

/// Each with its usage and its description.
pub const BUILT_IN: [(&str, &str, &str); 10] = [
    ("help", "", "List the commands"),
    ("model", "[PROVIDER/NAME]", "Show or change this session's model"),
    ("effort", "[LEVEL | default]", "Show or change how hard the model reasons"),
    ("sandbox", "[MODE]", "Show or change where this session's tools may write"),
    ("permissions", permissions::USAGE, "List, add or revoke what is allowed without asking"),
    ("retry", "", "Go on after a turn that failed or was interrupted"),
    ("new", "", "Start a new session in this workspace"),
    ("resume", "[ID]", "List this workspace's sessions, or go to one"),
    ("allow", "[ID]", "List the plugins that wait for your consent, or allow one"),
    ("mcp", Servers::USAGE, "List the MCP servers, or allow this workspace's"),
];

const SESSIONS_LISTED: usize = 20;
const USAGE_COLUMNS: usize = 25;

/// The host's commands, for one session.
pub struct BuiltIn<'a> {
    pub host: &'a Host,
    pub session: &'a Header,
}

impl BuiltIn<'_> {
    /// Gives none if the host has no command of this name.
    pub async fn run(&self, name: &str, arguments: &str) -> Result<Option<String>> {
        let given = Some(arguments).filter(|it| !it.is_empty());
        Ok(Some(match name {
            "help" => self.help().await,
            "model" => self.model(given).await?,
            "effort" => self.effort(given).await?,
            "sandbox" => self.sandbox(given).await?,
            "permissions" => permissions::run(self.host, &self.session.id, arguments).await?,
            "retry" => self.host.inbox().retry(&self.session.id).await.map(|_| String::new())?,
            "new" => self.new_session().await?,
            "resume" => self.resume(given).await?,
            "allow" => self.allow(given).await?,
            "mcp" => spelled_out(&self.host.parts.mcp.command(self.session, arguments).await?),
            _ => return Ok(None),
        }))
    }

    async fn help(&self) -> String {
        let all = super::in_session(self.host, self.session).await;
        let slashed = all.into_iter().map(|OfferedCommand { command, .. }| {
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

    async fn model(&self, model: Option<&str>) -> Result<String> {
        let Some(model) = model else {
            let known = self.host.defaults().known_models().join(", ");
            return Ok(format!("The model is {}. Set up: {known}", self.session.settings.model));
        };
        self.change(SettingsChange { model: Some(model.into()), ..SettingsChange::default() })
            .await?;
        Ok(format!("The model is now {model}."))
    }

    async fn effort(&self, effort: Option<&str>) -> Result<String> {
        let effort = effort.map(|it| {
            if it.eq_ignore_ascii_case("default") { String::new() } else { it.to_lowercase() }
        });
        let now = self.change(SettingsChange { effort, ..SettingsChange::default() }).await?;
        Ok(format!("The effort is {}.", now.effort.as_deref().unwrap_or("the provider's default")))
    }

    async fn sandbox(&self, mode: Option<&str>) -> Result<String> {
        let mode = mode.map(str::parse).transpose()?;
        let now = self.change(SettingsChange { mode, ..SettingsChange::default() }).await?;
        Ok(format!("The mode is {}.", now.posture.mode.name()))
    }

    /// The new session keeps the model and the effort, and is never wider than the one that it follows.
    async fn new_session(&self) -> Result<String> {
        self.host.announce(self.session, Moment::Leaving).await?;
        let Header { workspace, settings, .. } = match self.session.owner {
            // A plugin's hold is on this session alone.
            None => self.host.parts.store.as_stored(&self.session.id)?,
            Some(_) => self.session.clone(),
        };
        let new = NewSession {
            workspace,
            model: Some(settings.model),
            effort: Some(settings.effort.unwrap_or_default()),
            mode: Some(self.host.defaults().mode().min(settings.posture.mode)),
        };
        Ok(self.go_to(self.host.sessions().create(new).await?.id))
    }

    async fn resume(&self, id: Option<&str>) -> Result<String> {
        let (sessions, workspace) = (self.host.sessions(), Some(self.session.workspace.clone()));
        if let Some(id) = id {
            let found = sessions.find(id)?.id;
            self.host.announce(self.session, Moment::Leaving).await?;
            self.host.announce(&self.host.parts.store.header(&found)?, Moment::Started).await?;
            return Ok(self.go_to(found));
        }
        let all = sessions.list(&SessionFilter { workspace, ..SessionFilter::default() })?;
        let others = all.into_iter().filter(|it| it.id != self.session.id && !it.title.is_empty());
        let lines: String =
            others.take(SESSIONS_LISTED).map(|it| format!("\n{}  {}", it.id, it.title)).collect();
        Ok(match lines.is_empty() {
            true => "This workspace has no other session.".into(),
            false => format!("Go to one with /resume and the start of its id:{lines}"),
        })
    }

    async fn allow(&self, id: Option<&str>) -> Result<String> {
        if let Some(id) = id {
            return self.host.plugins().answer_consent(id, true).await.map(|()| "Allowed.".into());
        }
        let ask = |it: Consent| format!("{it}\nTo allow it, send /allow {}", it.id);
        let asks: Vec<_> = self.host.plugins().consents().into_iter().map(ask).collect();
        Ok(if asks.is_empty() { "No plugin waits for consent.".into() } else { asks.join("\n\n") })
    }

    async fn change(&self, change: SettingsChange) -> Result<SessionSummary> {
        self.host.sessions().change(&self.session.id, change).await
    }

    fn go_to(&self, session: SessionId) -> String {
        let open = Open { from: self.session.id.to_string(), session: session.to_string() };
        self.host.parts.observer.update(Update::ViewOpen(open));
        format!("Now in session {session}")
    }
}
