//! Replaces the start of what the model reads with a summary that a plugin writes. The log and the
//! transcript keep every message, so forks and anchors stay valid.

use std::sync::Arc;

use async_trait::async_trait;
use sideroom_api::{
    Author, Call, Error, Level, Limits, LoggedMessage, Message, Plugins, Result, Role, Seq,
    SessionId, capability,
};
use sideroom_protocol::Notice;
use sideroom_store::{Batch, Compaction, Durability, Entry, MessageEntry, Store};

use super::Histories;
use super::context::{Context, MessageKind};
use crate::notices::Notices;
use crate::session::{SessionEditor, open_step};
use crate::size_limits::check_size;

const INTRODUCTION: &str =
    "[The conversation so far was too long, and this summary stands in for its start.]";

/// How much of the newest history to keep word for word.
#[derive(Clone, Copy)]
pub enum Keep {
    RecentSteps,
    Nothing,
}

pub struct Compactor {
    pub store: Arc<Store>,
    pub editor: Arc<SessionEditor>,
    pub histories: Arc<Histories>,
    pub plugins: Arc<dyn Plugins>,
    pub notices: Arc<Notices>,
    pub limits: Limits,
}

#[async_trait]
impl capability::Compaction for Compactor {
    async fn compact(&self, call: &Arc<Call>, id: &SessionId, instructions: &str) -> Result<()> {
        let idle = self.editor.edit(id, |edit| match edit.run() {
            Some(_) => Err(Error::Conflict("a turn is running; compact once it has ended".into())),
            None => Ok(edit.header.clone()),
        });
        let session = idle.await?;
        let context = self.histories.of(&session).context()?;
        let call = Arc::new(Call { session: Some(session), ..Call::clone(call) });
        self.compact_context(&call, id, &context, Keep::Nothing, instructions).await
    }
}

impl Compactor {
    pub async fn compact_context(
        &self,
        call: &Arc<Call>,
        id: &SessionId,
        context: &Context,
        keep: Keep,
        instructions: &str,
    ) -> Result<()> {
        let kept_tokens = match keep {
            Keep::RecentSteps => {
                (context.messages.iter().map(|it| it.tokens).sum::<u64>() / 5).min(20_000)
            }
            Keep::Nothing => 0,
        };
        let (replaced, kept) = context.messages.split_at(context.replaceable(kept_tokens));
        if replaced.iter().all(|it| it.kind != MessageKind::Plain) {
            return Err(Error::Conflict("there is nothing left to compact".into()));
        }
        let messages = replaced.iter().filter(|it| it.kind != MessageKind::Boundary);
        let mut messages: Vec<_> =
            messages.map(|it| LoggedMessage { seq: it.seq, message: it.as_logged() }).collect();
        messages.iter_mut().try_for_each(|it| self.store.load_images(&mut it.message.parts))?;
        self.notices.show(Notice::new(Level::Info, "Compacting the conversation…").in_session(id));
        tracing::info!(session = %id, messages = messages.len(), "compacting");
        let summary =
            self.plugins.summarize(call, messages, instructions).await.map_err(Error::Other)?;
        check_size(&summary.text, &self.limits)?;

        let message = Message::from_text(Role::Notice, format!("{INTRODUCTION}\n{}", summary.text));
        let entry = MessageEntry { summary: true, ..message.into() };
        let mut batch = Batch::of(Author::Plugin(summary.plugin), Entry::Message(entry));
        let newest = context.messages.iter().map(|it| it.seq).max().unwrap_or(0);
        let first_kept = kept.first().map_or(newest + 1, |it| it.seq);
        batch.push(Author::Host, Entry::Compaction(Compaction { first_kept }));
        let store = self.editor.edit(id, |edit| {
            // A summary is a message, and none may come between a call and its result.
            if open_step(edit.writer, &edit.header.id, Seq::MAX)?.is_some() {
                let why = "a turn began meanwhile; compact once it has ended";
                return Err(Error::Conflict(why.into()));
            }
            edit.append(batch, Durability::Synced)
        });
        store.await
    }
}
