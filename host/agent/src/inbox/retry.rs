//! Goes on after a turn that failed or was interrupted.

use sideroom_api::{
    Author, Error, Happening, InboxAction, Outcome, Receipt, Result, Role, RunId, Seq,
};
use sideroom_store::{Batch, Durability, Entry, Kind};

use crate::history::Histories;
use crate::session::SessionEdit;

/// Follows a broken answer, since no API takes a history that ends with the model's own words.
const GO_ON: &str = "[Your last answer was broken off. Go on from where it ends.]";

/// No call is made again unless the model asks for it.
pub fn retry(edit: &SessionEdit, histories: &Histories) -> Result<Receipt> {
    if edit.run().is_some() {
        return Err(Error::Conflict("a turn is running; wait for it to end".into()));
    }
    let (store, id) = (edit.writer, &edit.header.id);
    let last = store.turn_ends(id, edit.header.cut + 1..Seq::MAX, 1)?.pop();
    if !last.is_some_and(|(_, end)| matches!(end.outcome, Outcome::Failed { .. })) {
        return Err(nothing_to_retry("the last turn did not fail"));
    }
    let started = store.last(id, Kind::TurnStarted, 0..Seq::MAX)?.map_or(0, |start| start.seq);
    match store.last(id, Kind::Withdrawn, started..Seq::MAX)? {
        Some(_) => resend_withdrawn(edit)?,
        None => continue_history(edit, histories)?,
    }
    Ok(Receipt::Started { run: edit.run().ok_or_else(|| nothing_to_retry("no message waits"))? })
}

/// The failed turn left nothing in the history, and its message heads the held queue.
fn resend_withdrawn(edit: &SessionEdit) -> Result<()> {
    let changes = edit.writer.inbox_changes(&edit.header)?;
    let returned = changes.iter().rfind(|change| change.action == InboxAction::Returned);
    let (queue, returned) = (edit.inbox().queue(), returned.map(|change| &change.message.id));
    if queue.first().is_none_or(|next| Some(&next.id) != returned) {
        return Err(nothing_to_retry("the failed turn's message was taken back"));
    }
    edit.change_inbox(|inbox| (Ok(()), inbox.resume()))
}

fn continue_history(edit: &SessionEdit, histories: &Histories) -> Result<()> {
    let (context, run) = (histories.of(&edit.header).context()?, RunId::random());
    let mut batch = Batch::of(Author::Host, Entry::TurnStarted(run.clone()));
    if context.messages.last().is_some_and(|last| last.message.role == Role::Assistant) {
        batch.push(Author::Host, Entry::text(Role::Notice, GO_ON));
    }
    let mut inbox = edit.inbox();
    inbox.start_without_message();
    edit.commit(edit.plan(inbox, Vec::new(), batch)?, Durability::Synced)?;

    // Plugins know a turn by its message, so they get the one that this turn works on.
    let request = context.messages.iter().rfind(|it| it.message.role == Role::User);
    let text = request.map(|it| it.as_logged().text()).unwrap_or_default();
    edit.with_lease(|lease| {
        edit.announcer().tell_plugins(lease, Happening::TurnStarted { run, text })
    });
    Ok(())
}

fn nothing_to_retry(why: &str) -> Error {
    Error::Conflict(format!("there is nothing to retry, as {why}; send a message to go on"))
}
