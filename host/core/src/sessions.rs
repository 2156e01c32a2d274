use anyhow::anyhow;
use sideroom_agent::blocking;
use sideroom_api::{Author, Moment, SessionSettings};
use sideroom_protocol::{
    Error, Export, Image, ImageForm, MessagePage, NewSession, Page, Result, SearchHit,
    SessionFilter, SessionId, SessionSummary, SettingsChange, Snapshot, Waiting,
};

use crate::{Host, Options, Resume};

/// Makes, finds, reads, changes and deletes sessions. No read waits for a write.
pub struct Sessions<'a>(pub(crate) &'a Host);

impl Sessions<'_> {
    pub async fn create(&self, new: NewSession) -> Result<SessionSummary> {
        let NewSession { workspace, model, effort, mode } = new;
        let defaults = self.0.defaults().settings();
        let mut settings = SessionSettings {
            model: model.unwrap_or(defaults.model),
            effort: effort.or(defaults.effort).filter(|effort| !effort.is_empty()),
            ..defaults
        };
        settings.posture.mode = mode.unwrap_or(settings.posture.mode);
        let agent = &self.0.parts.agent;
        let created = self.0.act(agent.lifecycle.create(&workspace, settings)).await?;
        self.0.announce(&created, Moment::Started).await?;
        Ok(agent.catalog.summary(created))
    }

    /// Makes a session with the defaults, in the workspace that the process was started for.
    pub async fn create_here(&self) -> anyhow::Result<SessionSummary> {
        Ok(self.create(NewSession::in_workspace(self.0.defaults().workspace()?)).await?)
    }

    /// The session that the command line asks to go on with, or none if a new one is wanted or there is
    /// none to continue. It keeps its own settings, but for those given on the command line.
    pub async fn resume(&self, which: &Resume) -> anyhow::Result<Option<SessionSummary>> {
        let found = match &which.session {
            Some(id) => Some(self.find(id)?),
            None if which.continue_latest => self.latest()?,
            None => None,
        };
        let Some(session) = found else { return Ok(None) };
        let Options { model, effort, sandbox: mode, .. } = self.0.parts.options.clone();
        let usable = self.0.defaults().check_model(model.as_ref().unwrap_or(&session.model));
        usable.map_err(|advice| anyhow!(advice))?;
        self.0.folders().resolve(session.workspace.as_ref())?;
        if model.is_some() || effort.is_some() || mode.is_some() {
            self.change(&session.id, SettingsChange { title: None, model, effort, mode }).await?;
        }
        self.0.announce(&self.0.parts.store.header(&session.id)?, Moment::Started).await?;
        Ok(Some(self.summary(&session.id)?))
    }

    pub fn summary(&self, id: &SessionId) -> Result<SessionSummary> {
        Ok(self.0.parts.agent.catalog.summary(self.0.parts.store.header(id)?))
    }

    /// Finds a session by its id, or by a start of it that no other has.
    pub fn find(&self, id: &str) -> Result<SessionSummary> {
        let id = id.trim();
        let unknown = match self.summary(&id.into()) {
            Err(unknown @ Error::NotFound(_)) if !id.is_empty() => unknown,
            found => return found,
        };
        let mut all = self.list(&SessionFilter { with_forks: true, ..SessionFilter::default() })?;
        all.retain(|session| session.id.starts_with(id));
        match all.len() {
            ..=1 => all.pop().ok_or(unknown),
            several => Err(Error::Invalid(format!(
                "{several} sessions start with {id}; give more of the id"
            ))),
        }
    }

    /// Last active first.
    pub fn list(&self, filter: &SessionFilter) -> Result<Vec<SessionSummary>> {
        self.0.parts.agent.catalog.list(filter)
    }

    /// The sessions that hold `text` in their title, their prose or a plugin's fork, last active first.
    pub async fn search(
        &self,
        filter: SessionFilter,
        text: String,
    ) -> Result<Vec<(SessionSummary, SearchHit)>> {
        let parts = self.0.parts.clone();
        blocking(move || parts.agent.catalog.search(&filter, &text)).await
    }

    /// `mark` runs at the snapshot's moment: no update of this session comes between the two.
    pub fn snapshot<T>(
        &self,
        id: &SessionId,
        page: Page,
        images: ImageForm,
        mark: impl FnOnce() -> T,
    ) -> Result<(Snapshot, T)> {
        self.0.parts.agent.snapshots.snapshot(id, page, images, mark)
    }

    pub fn messages(&self, id: &SessionId, page: Page, images: ImageForm) -> Result<MessagePage> {
        self.0.parts.agent.snapshots.messages(id, page, images)
    }

    /// An image that one of the session's messages has as a link.
    pub fn image(&self, session: &SessionId, image: &str) -> Result<Image> {
        self.summary(session).and_then(|_| self.0.parts.store.image(image))
    }

    pub fn export(&self, id: &SessionId) -> Result<Export> {
        self.0.parts.agent.snapshots.export(id)
    }

    pub async fn change(&self, id: &SessionId, change: SettingsChange) -> Result<SessionSummary> {
        let agent = &self.0.parts.agent;
        let changed = self.0.act(agent.lifecycle.change(id, change, Author::User)).await?;
        Ok(agent.catalog.summary(changed))
    }

    /// Erases a session, and returns the messages that were never delivered to it.
    pub async fn delete(&self, id: &SessionId) -> Result<Vec<Waiting>> {
        self.0.announce(&self.0.parts.store.header(id)?, Moment::Ended).await?;
        let undelivered = self.0.act(self.0.parts.agent.lifecycle.delete(id)).await?;
        // A plugin's command hears that its session has gone, and ends by itself.
        self.0.parts.commands.stop(|session, is_shell| session == id && is_shell).await;
        Ok(undelivered)
    }

    /// Deletes a session in which nothing was said, and from which nothing was forked.
    pub async fn discard_if_unused(&self, id: &SessionId) -> Result<()> {
        match self.0.parts.agent.catalog.is_used(id) {
            Ok(false) => self.delete(id).await.map(drop),
            // One that cannot be read is better kept.
            Ok(true) | Err(_) => Ok(()),
        }
    }

    /// A session in which something was said comes before one that has only seen commands.
    fn latest(&self) -> anyhow::Result<Option<SessionSummary>> {
        let workspace = Some(self.0.defaults().workspace()?);
        let mut sessions = self.list(&SessionFilter { workspace, ..SessionFilter::default() })?;
        sessions.retain(|session| session.owner.is_none());
        Ok(sessions.iter().find(|session| !session.title.is_empty()).or(sessions.first()).cloned())
    }
}
