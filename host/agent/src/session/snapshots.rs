//! Reads a session as a client first sees it.

use std::sync::Arc;

use sideroom_api::{Author, Error, Header, Outcome, Page, Result, Seq, SessionId, Usage};
use sideroom_protocol::{
    Export, ExportedEntry, ImageForm, MessagePage, MessageView, SessionSummary, Snapshot,
};
use sideroom_store::{Kind, Logged, MessageEntry, Store, StoredEntry};

use super::ending::summary_of;
use super::{LiveSessions, SessionEditor};
use crate::approvals::Approvals;
use crate::inbox::InboxState;

pub struct Snapshots {
    pub(crate) store: Arc<Store>,
    pub(crate) live: Arc<LiveSessions>,
    pub(crate) editor: Arc<SessionEditor>,
    pub(crate) approvals: Arc<Approvals>,
}

impl Snapshots {
    /// `mark` runs at the snapshot's moment: no update of this session comes between the two.
    pub fn snapshot<T>(
        &self,
        id: &SessionId,
        page: Page,
        images: ImageForm,
        mark: impl FnOnce() -> T,
    ) -> Result<(Snapshot, T)> {
        self.mended(id)?;
        let (header, end, inbox, partial, (approvals, mark)) = self.live.with(id, |lease| {
            let header = self.store.header(id)?;
            let inbox = InboxState::current(&self.store, &header, lease.as_ref())?;
            let last_seq =
                lease.as_ref().map_or_else(|| self.store.last_seq(id), |it| Ok(it.last_seq))?;
            let turn = lease.as_ref().and_then(|lease| lease.turn.as_ref());
            let partial = turn.map(|turn| turn.streaming.partial().clone());
            Ok::<_, Error>((
                header,
                last_seq + 1,
                inbox,
                partial,
                self.approvals.pending_then(id, mark),
            ))
        })?;
        // The log only grows, so the slow part needs no lock.
        let page = Page { before: Some(page.before.map_or(end, |before| before.min(end))), ..page };
        let MessagePage { messages, has_more } = self.page(&header, page, images)?;
        let last_turn = self.store.turn_ends(id, header.cut + 1..end, 1)?.pop();
        let snapshot = Snapshot {
            summary: SessionSummary::new(header, partial.is_some()),
            messages,
            has_more,
            queue: inbox.queue(),
            steers: inbox.steers(),
            partial,
            approvals,
            last_turn: last_turn.map(|(_, end)| summary_of(end)),
        };
        Ok((snapshot, mark))
    }

    pub fn messages(&self, id: &SessionId, page: Page, images: ImageForm) -> Result<MessagePage> {
        self.page(&self.mended(id)?, page, images)
    }

    pub fn export(&self, id: &SessionId) -> Result<Export> {
        let session = SessionSummary::new(self.mended(id)?, self.live.is_running(id));
        let exported = |Logged { seq, author, at, entry: StoredEntry { kind, version, body } }| {
            ExportedEntry { id: seq, kind, version, author: author.into(), at, body }
        };
        Ok(Export { session, entries: self.store.export(id)?.into_iter().map(exported).collect() })
    }

    fn mended(&self, id: &SessionId) -> Result<Header> {
        let header = self.store.header(id)?;
        self.editor.mend_for_reader(&header).map(|()| header)
    }

    fn page(&self, session: &Header, page: Page, images: ImageForm) -> Result<MessagePage> {
        let one_more = Page { limit: page.limit.saturating_add(1), ..page };
        let mut logged = self.store.messages(&session.id, one_more)?;
        let has_more = logged.len() > page.limit;
        logged.drain(..usize::from(has_more));
        let numbers: Vec<_> = logged.iter().map(|it| it.seq).collect();
        let mut messages: Vec<_> = logged.into_iter().map(|it| view_of(it, session.cut)).collect();
        if images == ImageForm::Inline {
            messages.iter_mut().try_for_each(|it| self.store.load_images(&mut it.parts))?;
        }
        self.mark_turns(&session.id, &numbers, page.before, &mut messages)?;
        Ok(MessagePage { messages, has_more })
    }

    /// Gives the last message of each turn that turn's summary.
    fn mark_turns(
        &self,
        session: &SessionId,
        numbers: &[Seq],
        before: Option<Seq>,
        messages: &mut [MessageView],
    ) -> Result<()> {
        let Some(first) = numbers.first() else { return Ok(()) };
        let within = first + 1..before.unwrap_or(Seq::MAX);
        for (end, turn) in self.store.turn_ends(session, within, usize::MAX)?.into_iter().rev() {
            let last = numbers.partition_point(|seq| *seq < end) - 1;
            // A turn that gave its message back has left none to mark. A retry that has added no
            // message takes over the mark of the turn that it repeats.
            if matches!(turn.outcome, Outcome::Failed { .. })
                && self.store.last(session, Kind::Withdrawn, numbers[last]..end)?.is_some()
            {
                continue;
            }
            let turn = summary_of(turn);
            if turn.spending.usage != Usage::default() {
                messages[last].spending.get_or_insert_with(|| turn.spending.clone());
            }
            messages[last].turn = Some(turn);
        }
        Ok(())
    }
}

/// `cut` is that of the session in which the message is shown.
pub fn view_of(logged: Logged<MessageEntry>, cut: Seq) -> MessageView {
    let MessageEntry { message, usage, steer, summary, diffs, .. } = logged.entry;
    MessageView {
        id: logged.seq.to_string(),
        role: message.role,
        text: message.text(),
        parts: message.parts,
        diffs,
        at: logged.at,
        plugin: Author::plugin(&logged.author).map(|plugin| plugin.name().into()),
        model: message.model,
        usage,
        spending: None,
        turn: None,
        steer,
        summary,
        inherited: logged.seq <= cut,
    }
}
