//! A turn that a plugin starts and waits for.

use sideroom_api::{Call, Error, Outcome, Result, SessionId, WaitingId, WhenBusy};
use sideroom_store::InboxMessage;
use tokio::sync::oneshot;

use super::Inboxes;
use crate::session::{LiveSessions, Waiter};
use crate::size_limits::check_text;

/// The answer of a turn. If it is dropped early, as when the waiting session is stopped, it stops the turn.
struct Awaited<'a> {
    live: &'a LiveSessions,
    session: &'a SessionId,
    answer: oneshot::Receiver<(Outcome, String)>,
}

impl Drop for Awaited<'_> {
    fn drop(&mut self) {
        self.answer.close();
        self.live.with_lease(self.session, |lease| {
            let running = lease.turn.as_ref().and_then(|turn| turn.waiter.as_ref());
            if running.or(lease.next_waiter.as_ref()).is_some_and(|it| it.reply.is_closed()) {
                lease.stop();
            }
        });
    }
}

pub async fn run_turn_for(
    inboxes: &Inboxes,
    call: &Call,
    id: &SessionId,
    text: String,
) -> Result<String> {
    let stopped = || Error::Conflict("its turn was stopped".into());
    let (reply, answer) = oneshot::channel();
    let mut awaited = Awaited { live: &inboxes.live, session: id, answer };
    let session = call.session.as_ref().map(|it| it.id.clone()).filter(|waiting| waiting != id);
    let (author, limits) = (call.caller.clone(), inboxes.limits);
    let start = inboxes.editor.edit(id, move |edit| {
        if edit.run().is_some() || !edit.inbox().undelivered().is_empty() {
            let id = &edit.header.id;
            return Err(Error::Conflict(format!("session {id} is busy, or has messages waiting")));
        }
        check_text(&edit.header, &text, &limits)?;
        let is_wanted = edit.with_lease(|lease| {
            !lease.next_waiter.insert(Waiter { session, reply }).reply.is_closed()
        });
        if !is_wanted {
            return Err(stopped());
        }
        let (id, attachments) = (WaitingId::random(), Default::default());
        let message = InboxMessage { id, text: text.into(), attachments, author };
        edit.change_inbox(|inbox| inbox.submit(message, WhenBusy::Queue))
    });
    start.await?;
    match (&mut awaited.answer).await {
        Ok((Outcome::Completed, last_words)) => Ok(last_words),
        Ok((Outcome::Failed { error }, _)) => Err(Error::Other(error)),
        Ok((Outcome::Stopped, _)) | Err(_) => Err(stopped()),
    }
}
