//! Replaces the start of what the model reads with a summary that a plugin writes. The log and the
//! transcript keep every message, so forks and anchors stay valid.

use std::sync::Arc;

use sideroom_api::{Audience, Author, Call, Error, Level, LoggedMessage, Message, Result, Role};

use crate::LocalAgent;
use crate::context::{Context, SpokenKind};
use crate::log::{Batch, Compaction, Durability, Entry, MessageEntry};

const INTRODUCTION: &str =
    "[The conversation so far was too long, and this summary stands in for its start.]";

/// How much of the newest history to keep word for word.
#[derive(Clone, Copy)]
pub enum Keep {
    RecentSteps,
    Nothing,
}

impl LocalAgent {
    /// For the user's own request.
    pub(crate) async fn compact_idle(
        &self,
        call: &Call,
        id: &str,
        instructions: &str,
    ) -> Result<()> {
        let (session, context) = self.claimed(id, |claim| {
            if claim.turn.is_some() {
                return Err(Error::Conflict("a turn is running; compact once it has ended".into()));
            }
            let context = self.histories.of(&claim.header).lock().catch_up(&self.log, id)?;
            Ok((claim.header.clone(), context))
        })?;
        let call = Arc::new(Call { session: Some(session), ..call.clone() });
        self.compact_context(&call, id, &context, Keep::Nothing, instructions).await
    }

    pub(crate) async fn compact_context(
        &self,
        call: &Arc<Call>,
        id: &str,
        context: &Context,
        keep: Keep,
        instructions: &str,
    ) -> Result<()> {
        let kept_tokens = match keep {
            Keep::RecentSteps => {
                (context.spoken.iter().map(|it| it.tokens).sum::<u64>() / 5).min(20_000)
            }
            Keep::Nothing => 0,
        };
        let (replaced, kept) = context.spoken.split_at(context.replaceable(kept_tokens));
        if replaced.iter().all(|it| it.kind != SpokenKind::Plain) {
            return Err(Error::Conflict("there is nothing left to compact".into()));
        }
        let messages = replaced.iter().filter(|it| it.kind != SpokenKind::Boundary);
        let messages = messages.map(|it| LoggedMessage { seq: it.seq, message: it.as_logged() });
        self.show_notice(
            None,
            Some(Audience::Session(id.into())),
            Level::Info,
            "Compacting the conversation…",
        );
        let summary = self
            .plugins
            .summarize(call, messages.collect(), instructions)
            .await
            .map_err(Error::Other)?;

        self.claimed(id, |claim| {
            self.check_size(None, summary.text.len())?;
            // A summary is a message, and none may come between a call and its result.
            if self.log.tip(id)?.1.is_some() {
                return Err(Error::Conflict(
                    "a turn began meanwhile; compact once it has ended".into(),
                ));
            }
            let message =
                Message::from_text(Role::Notice, format!("{INTRODUCTION}\n{}", summary.text));
            let entry = MessageEntry { summary: true, ..message.into() };
            let mut batch = Batch::of(Author::Plugin(summary.plugin), Entry::Message(entry));
            let newest = context.spoken.iter().map(|it| it.seq).max().unwrap_or(0);
            let first_kept = kept.first().map_or(newest + 1, |it| it.seq);
            batch.push(Author::Host, Entry::Compaction(Compaction { first_kept }));
            self.record(claim, batch, Durability::Synced)
        })
    }
}
