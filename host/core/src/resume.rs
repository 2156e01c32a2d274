//! Finding the session that the user means.

use anyhow::anyhow;
use clap::Args;
use sideroom_agent::{SessionFilter, SettingsChange};
use sideroom_api::{Agent, Author, Error, Header};

use crate::{Host, Options};

#[derive(Args, Default)]
pub struct Resume {
    /// Go on with the workspace's latest session
    #[arg(long = "continue", short, conflicts_with = "session")]
    pub continue_latest: bool,
    /// Go on with this session, in its own workspace
    #[arg(long, value_name = "ID")]
    pub session: Option<String>,
}

impl Host {
    /// By its id, or by a start of it that no other has.
    pub fn find_session(&self, id: &str) -> Result<Header, Error> {
        let id = id.trim();
        let unknown = match self.agent.header(id) {
            Err(unknown @ Error::NotFound(_)) if !id.is_empty() => unknown,
            found => return found,
        };
        let all =
            self.agent.sessions(&SessionFilter { with_forks: true, ..SessionFilter::default() })?;
        match &all.iter().filter(|session| session.id.starts_with(id)).collect::<Vec<_>>()[..] {
            [] => Err(unknown),
            [only] => self.agent.header(&only.id),
            several => Err(Error::Invalid(format!(
                "{} sessions start with {id}; give more of the id",
                several.len()
            ))),
        }
    }

    /// None if a new session is wanted, or there is none to continue. It keeps its own settings, but
    /// for those given on the command line.
    pub fn resume(&self, which: &Resume) -> anyhow::Result<Option<Header>> {
        let found = match &which.session {
            Some(id) => Some(self.find_session(id)?),
            None if which.continue_latest => self.latest_session()?,
            None => None,
        };
        let Some(session) = found else { return Ok(None) };
        let Options { model, effort, sandbox, .. } = self.options.clone();
        self.check_model(model.as_ref().unwrap_or(&session.settings.model))
            .map_err(|advice| anyhow!(advice))?;
        self.agent.resolve_folder(&session.workspace)?;
        if model.is_none() && effort.is_none() && sandbox.is_none() {
            return Ok(Some(session));
        }
        let change = SettingsChange { title: None, model, effort, mode: sandbox };
        Ok(Some(self.agent.change_settings(&session.id, change, Author::User)?))
    }

    /// One in which something was said comes before one that has only seen commands.
    fn latest_session(&self) -> anyhow::Result<Option<Header>> {
        let filter =
            SessionFilter { workspace: Some(self.workspace()?), ..SessionFilter::default() };
        let mut sessions = self.agent.sessions(&filter)?;
        sessions.retain(|session| session.owner.is_none());
        let latest = sessions.iter().find(|session| !session.title.is_empty()).or(sessions.first());
        Ok(latest.map(|session| self.agent.header(&session.id)).transpose()?)
    }
}
