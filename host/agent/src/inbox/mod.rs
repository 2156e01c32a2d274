//! Takes messages in, and controls each session's queue and turn.

mod delegation;
mod retry;
mod state;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use async_trait::async_trait;
use sideroom_api::{
    Author, Call, Error, Limits, Part, Receipt, Result, RunId, SessionId, TakenBack, Waiting,
    WaitingId, WhenBusy, capability,
};
use sideroom_store::{Batch, Durability, InboxMessage, SendKey, Store};

pub use self::state::{Accepted, Effect, Ending, InboxState, as_message, as_waiting};
use crate::history::Histories;
use crate::session::{LiveSessions, SessionEdit, SessionEditor};
use crate::size_limits::check_text;

/// The inboxes of all sessions. Most of its methods are those of [`capability::Inbox`].
pub struct Inboxes {
    pub(crate) store: Arc<Store>,
    pub(crate) live: Arc<LiveSessions>,
    pub(crate) editor: Arc<SessionEditor>,
    pub(crate) histories: Arc<Histories>,
    pub(crate) limits: Limits,
}

/// A message on its way into an inbox.
pub struct Submission {
    pub text: String,
    /// Pasted images, then each mentioned file, which is followed by its image if it is one.
    pub attachments: Vec<Part>,
    pub when_busy: WhenBusy,
    pub author: Author,
    pub key: Option<SendKey>,
}

impl Inboxes {
    /// Returns once the message is stored, or says why it is not.
    pub async fn submit_with(&self, id: &SessionId, submission: Submission) -> Result<Receipt> {
        let limits = self.limits;
        self.editor.edit(id, move |edit| submit(edit, submission, &limits)).await
    }

    /// Starts a turn from the history as it stands, after one that failed or was interrupted.
    pub async fn retry(&self, id: &SessionId) -> Result<Receipt> {
        let histories = self.histories.clone();
        self.editor.edit(id, move |edit| retry::retry(edit, &histories)).await
    }
}

#[async_trait]
impl capability::Inbox for Inboxes {
    async fn submit(
        &self,
        id: &SessionId,
        text: String,
        when_busy: WhenBusy,
        author: Author,
    ) -> Result<Receipt> {
        let (attachments, key) = Default::default();
        self.submit_with(id, Submission { text, attachments, when_busy, author, key }).await
    }

    async fn ask(&self, call: &Arc<Call>, id: &SessionId, text: String) -> Result<String> {
        delegation::run_turn_for(self, call, id, text).await
    }

    fn queue(&self, id: &SessionId) -> Result<Vec<Waiting>> {
        self.live.with(id, |lease| {
            Ok(InboxState::current(&self.store, &self.store.header(id)?, lease.as_ref())?.queue())
        })
    }

    async fn edit_queued(&self, id: &SessionId, entry: WaitingId, text: String) -> Result<usize> {
        check_text(&self.store.header(id)?, &text, &self.limits)?;
        self.editor.edit(id, move |edit| edit.change_inbox(|it| it.edit(&entry, text.into()))).await
    }

    async fn cancel_queued(&self, id: &SessionId, entry: WaitingId) -> Result<TakenBack> {
        let cancel = self.editor.edit(id, move |edit| {
            let mut inbox = edit.inbox();
            let (taken, effects) = inbox.cancel(&entry);
            let mut taken = taken?;
            taken.images.iter_mut().try_for_each(|image| image.load(|id| edit.writer.image(id)))?;
            edit.commit(edit.plan(inbox, effects, Batch::default())?, Durability::Synced)?;
            Ok(taken)
        });
        cancel.await
    }

    async fn resume(&self, id: &SessionId) -> Result<()> {
        self.editor.edit(id, |edit| edit.change_inbox(|inbox| (Ok(()), inbox.resume()))).await
    }

    async fn stop(&self, id: &SessionId) -> Result<()> {
        if self.live.stop(id).await {
            return Ok(());
        }
        // This says so if there is no such session, or if another process runs it. A message that
        // was on its way in is stored first, and its turn is then stopped too.
        let has_turn = self.editor.edit(id, |edit| Ok(edit.run().is_some())).await?;
        if has_turn {
            self.live.stop(id).await;
        }
        Ok(())
    }
}

fn submit(edit: &SessionEdit, submission: Submission, limits: &Limits) -> Result<Receipt> {
    let Submission { text, attachments, when_busy, author, key } = submission;
    if let Some(key) = &key
        && let Some(receipt) = edit.writer.earlier_receipt(&edit.header.id, key)?
    {
        return Ok(receipt);
    }
    let is_just_attachments = text.is_empty() && !attachments.is_empty();
    let checked =
        if is_just_attachments { Ok(()) } else { check_text(&edit.header, &text, limits) };
    let (id, mut inbox) = (WaitingId::random(), edit.inbox());
    let message =
        InboxMessage { id: id.clone(), text: text.into(), attachments: attachments.into(), author };
    // Even a refused message resumes a held queue.
    let (accepted, effects) = match checked {
        Ok(()) => inbox.submit(message, when_busy),
        Err(refusal) => (Err(refusal), inbox.resume()),
    };
    let mut transition = edit.plan(inbox, effects, Batch::default())?;
    let run = transition.started.clone().or_else(|| edit.run());
    let receipt = accepted.and_then(|accepted| receipt_for(accepted, id, run));
    if let (Some(key), Ok(receipt)) = (key, &receipt) {
        transition.batch.remember_send(key, receipt.clone());
    }
    edit.commit(transition, Durability::Synced)?;
    receipt
}

fn receipt_for(accepted: Accepted, id: WaitingId, run: Option<RunId>) -> Result<Receipt> {
    let run = || run.ok_or_else(|| Error::Other("a bug in Sideroom lost track of the turn".into()));
    Ok(match accepted {
        Accepted::Started => Receipt::Started { run: run()? },
        Accepted::Steered => Receipt::Steered { id, run: run()? },
        Accepted::Queued { depth, demoted } => Receipt::Queued { id, depth, demoted },
    })
}
