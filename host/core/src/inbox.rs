use std::path::Path;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use sideroom_agent::Submission;
use sideroom_api::capability::Inbox as _;
use sideroom_api::{Author, Header, Input, Moment};
use sideroom_protocol::{
    CommandInfo, Error, Failure, Outgoing, Part, Receipt, Result, Sent, SessionId, TakenBack,
    TextSource, Waiting, WaitingId,
};
use sideroom_runtime::OfferedCommand;
use sideroom_store::SendKey;

use crate::commands::{self, Command};
use crate::{Host, attachments};

const LONGEST_KEY: usize = 200;

/// Sends what the user has typed to a session, and controls its turn and its queue.
pub struct Inbox<'a>(pub(crate) &'a Host);

impl Inbox<'_> {
    /// Runs a command at once, even during a turn. Submits anything else, with the files that it
    /// mentions. Dropping the future ends a command that has no key.
    pub async fn send(&self, session: &SessionId, outgoing: Outgoing) -> Result<Sent, Failure> {
        let session = self.0.parts.store.header(session)?;
        if outgoing.key.as_ref().is_some_and(|key| key.len() > LONGEST_KEY) {
            return Err(Error::Invalid(format!("a key has at most {LONGEST_KEY} bytes")).into());
        }
        let added = match self.own_words(&outgoing) {
            Some(typed) => commands::added(self.0, &session, typed).await,
            None => None,
        };
        let Some(command) = self.as_command(&outgoing, added.as_ref()) else {
            return self.0.act(self.send_message(session, outgoing)).await;
        };
        if !outgoing.images.is_empty() {
            let why = "a command takes no images; send them with a message";
            return Err(Error::Invalid(why.into()).into());
        }
        let (host, id) = (self.0.clone(), session.id.clone());
        let run = async move {
            let running =
                host.parts.commands.begin(&session.id, matches!(command, Command::Shell(_)));
            let started = async {
                host.announce(&session, Moment::Started).await?;
                // A plugin may have changed the session just now.
                command.run(&host, host.parts.store.header(&session.id)?, &running.stop).await
            };
            Ok(Sent::Command { output: host.act(started).await? })
        };
        self.once(id, outgoing.key, outgoing.text, run.boxed()).await
    }

    /// Whether sending this would run it, rather than say it to the model. It asks no plugin, so it
    /// misses an added command whose name could be a path's, such as `/notes.plan`.
    pub fn is_command(&self, outgoing: &Outgoing) -> bool {
        self.as_command(outgoing, None).is_some()
    }

    /// The slash commands that work in every session.
    pub fn commands(&self) -> Vec<CommandInfo> {
        commands::describe(self.0.runtime().claimed_commands())
    }

    /// All the slash commands of a session, with those that plugins add there.
    pub async fn commands_of(&self, id: &SessionId) -> Result<Vec<CommandInfo>> {
        let session = self.0.parts.store.header(id)?;
        Ok(commands::describe(commands::in_session(self.0, &session).await))
    }

    /// All the slash commands that a new session in this workspace would have.
    pub async fn commands_in(&self, workspace: &Path) -> Result<Vec<CommandInfo>> {
        let (workspace, call) = (self.0.folders().resolve(workspace)?, self.0.user_call(None));
        Ok(commands::describe(self.0.runtime().all_commands(&call, Some(&workspace)).await))
    }

    /// Ends the session's turn and the user's own commands in it, and holds its queue. Returns once
    /// they have ended.
    pub async fn stop(&self, id: &SessionId) -> Result<()> {
        let parts = &self.0.parts;
        tokio::join!(parts.agent.inboxes.stop(id), parts.commands.stop(|session, _| session == id))
            .0
    }

    /// Starts a turn that goes on from the history, after one that failed or was interrupted.
    pub async fn retry(&self, id: &SessionId) -> Result<Receipt> {
        self.0.act(self.0.parts.agent.inboxes.retry(id)).await
    }

    /// Lets a held queue drain, without adding to it.
    pub async fn resume(&self, id: &SessionId) -> Result<()> {
        self.0.act(self.0.parts.agent.inboxes.resume(id)).await
    }

    pub fn queue(&self, id: &SessionId) -> Result<Vec<Waiting>> {
        self.0.parts.agent.inboxes.queue(id)
    }

    /// Rewrites a queued message in place, and returns the queue's depth.
    pub async fn edit_queued(
        &self,
        id: &SessionId,
        entry: WaitingId,
        text: String,
    ) -> Result<usize> {
        match self.0.act(self.filter(self.0.parts.store.header(id)?, text)).await? {
            Input::Send(text) => self.0.parts.agent.inboxes.edit_queued(id, entry, text).await,
            Input::Handled(shown) => Err(Error::Conflict(format!(
                "a plugin has taken the new text, so the queued one stays: {shown}"
            ))),
        }
    }

    pub async fn cancel_queued(&self, id: &SessionId, entry: WaitingId) -> Result<TakenBack> {
        self.0.parts.agent.inboxes.cancel_queued(id, entry).await
    }

    /// Runs what has effects of its own so that a second try with the same key gets the first one's answer.
    async fn once(
        &self,
        session: SessionId,
        key: Option<String>,
        text: String,
        run: BoxFuture<'static, Result<Sent, Failure>>,
    ) -> Result<Sent, Failure> {
        match key {
            Some(key) => self.0.parts.commands.run_once((session, key, text), run).await,
            None => run.await,
        }
    }

    async fn send_message(&self, session: Header, outgoing: Outgoing) -> Result<Sent, Failure> {
        self.0.announce(&session, Moment::Started).await?;
        if !self.0.loop_hooks().has_input_hook() {
            return Ok(self.submit(session, outgoing).await?);
        }
        let (host, id) = (self.0.clone(), session.id.clone());
        let (key, text) = (outgoing.key.clone(), outgoing.text.clone());
        let run = async move { Ok(host.inbox().submit(session, outgoing).await?) };
        self.once(id, key, text, run.boxed()).await
    }

    /// What the plugins' input hooks make of a text. A stop ends them.
    async fn filter(&self, session: Header, text: String) -> Result<Input> {
        // One that is too long is refused as a message, which names the limit.
        if !self.0.loop_hooks().has_input_hook() || text.len() > self.0.limits().message_bytes {
            return Ok(Input::Send(text));
        }
        let running = self.0.parts.commands.begin(&session.id, false);
        let call = self.0.user_call(Some(session));
        let input = running.stop.run_until_cancelled(self.0.loop_hooks().on_input(&call, text));
        let stopped = || Error::Conflict("the message was stopped before it was sent".into());
        input.await.ok_or_else(stopped)?.map_err(Error::Denied)
    }

    async fn submit(&self, session: Header, outgoing: Outgoing) -> Result<Sent> {
        let (parts, id) = (&self.0.parts, session.id.clone());
        let own_words = self.own_words(&outgoing).map(String::from);
        let Outgoing { text, images, files, when_busy, key, .. } = outgoing;
        let key = key.map(|key| SendKey::new(key, &text));
        // The inbox would find it too, but only after the hooks had run and the files had been read again.
        if let Some(key) = &key
            && let Some(receipt) = parts.store.earlier_receipt(&id, key)?
        {
            return Ok(Sent::Message(receipt));
        }
        let text = match self.filter(session.clone(), text).await? {
            Input::Send(text) => text,
            Input::Handled(output) => return Ok(Sent::Command { output }),
        };
        let mut attachments = attachments::images(images)?;
        if let Some(own_words) = own_words {
            let call = self.0.user_call(Some(session));
            attachments.extend(attachments::mentioned_files(&call, &own_words).await?);
        }
        attachments.extend(files.into_iter().map(Part::File));
        let submission = Submission { text, attachments, when_busy, author: Author::User, key };
        parts.agent.inboxes.submit_with(&id, submission).await.map(Sent::Message)
    }

    /// A text is a command only if the user has typed the command themselves. Its arguments may be pasted.
    fn as_command(&self, outgoing: &Outgoing, added: Option<&OfferedCommand>) -> Option<Command> {
        let parse = |text| Command::parse(text, self.0, added);
        let typed = parse(self.own_words(outgoing)?)?;
        parse(&outgoing.text).filter(|whole| whole.name() == typed.name())
    }

    /// What the user has written of a text themselves, which alone can run a command or attach a file.
    fn own_words<'a>(&self, outgoing: &'a Outgoing) -> Option<&'a str> {
        match &outgoing.source {
            // It is refused as a message, which names the limit.
            _ if outgoing.text.len() > self.0.limits().message_bytes => None,
            TextSource::Typed => Some(&outgoing.text),
            TextSource::PartlyTyped(words) => Some(words),
            TextSource::Foreign => None,
        }
    }
}
