//! Logs a reply of the model's, runs its calls, and logs their results in the order of the calls.

use std::sync::Arc;
use std::time::{Duration, Instant};

use futures_util::{StreamExt, stream};
use sideroom_api::{Author, Message, Plugins, Result, Role, SessionId, ToolCall};
use sideroom_models::Reply;
use sideroom_store::{Batch, Durability, Entry, MessageEntry};
use sideroom_tools::changes_nothing;
use tokio_util::sync::CancellationToken;

use super::repeats::Repeats;
use crate::calls::Calls;
use crate::journal::in_model_call;
use crate::session::{Announcer, SessionEditor};
use crate::tools::{FinishedCall, ToolCatalog, ToolRequest, ToolRunner};

/// How many calls of one step may run at once.
const MOST_AT_ONCE: usize = 8;

pub struct StepRunner {
    pub editor: Arc<SessionEditor>,
    pub announcer: Arc<Announcer>,
    pub calls: Arc<Calls>,
    pub plugins: Arc<dyn Plugins>,
    pub catalog: Arc<ToolCatalog>,
    pub tools: Arc<ToolRunner>,
}

impl StepRunner {
    /// Returns the reply's calls.
    pub async fn log_reply(
        &self,
        id: &SessionId,
        Reply { message, usage, .. }: Reply,
    ) -> Result<Vec<ToolCall>> {
        let calls: Vec<_> = message.tool_calls().cloned().collect();
        // No record of calls that change nothing needs to survive a power cut.
        let is_harmless = calls.iter().all(|call| changes_nothing(&call.name));
        let durability = if is_harmless { Durability::Unsynced } else { Durability::Synced };
        let reply = Entry::Message(MessageEntry { usage: Some(usage), ..message.into() });
        let log = self.editor.edit(id, move |edit| {
            let mut inbox = edit.inbox();
            inbox.progressed();
            edit.commit(edit.plan(inbox, Vec::new(), Batch::of(Author::Model, reply))?, durability)
        });
        log.await.map(|()| calls)
    }

    /// Neighbours whose order cannot matter run at once, and any other call runs alone. Returns
    /// whether all were refused. After a stop, the turn's end answers the calls that are left.
    pub async fn run_calls(
        &self,
        id: &SessionId,
        calls: Vec<ToolCall>,
        stop: &CancellationToken,
        repeats: &mut Repeats,
    ) -> Result<bool> {
        let (mut were_all_refused, mut unanswered, mut follow_ups) =
            (true, calls.len(), Vec::new());
        for group in self.groups(id, &calls)? {
            if stop.is_cancelled() {
                return Ok(false);
            }
            let runs: Vec<_> = group.iter().map(|call| self.run_call(id, call, stop)).collect();
            let mut in_order = stream::iter(runs).buffered(MOST_AT_ONCE);
            for call in group {
                let (finished, took) = in_order.next().await.expect("each call has a run")?;
                were_all_refused &= finished.was_refused;
                let advice = repeats.count(call, &finished.output, took);
                let (mut batch, mut own) = finished.into_entries(call);
                own.extend(
                    advice.map(|it| (Author::Host, Message::from_text(Role::Notice, it).into())),
                );
                follow_ups.extend_from_slice(&own);
                unanswered -= 1;
                // Nothing may come between the results of one step, so these wait for the last.
                if unanswered > 0 {
                    own.into_iter()
                        .for_each(|(author, it)| batch.push(author, Entry::Deferred(it)));
                } else {
                    follow_ups
                        .drain(..)
                        .for_each(|(author, it)| batch.push(author, Entry::Message(it)));
                }
                self.editor.append(id, batch).await?;
            }
        }
        Ok(were_all_refused)
    }

    /// Answers each call with an error, and runs none.
    pub async fn refuse(&self, id: &SessionId, calls: Vec<ToolCall>, why: &str) -> Result<()> {
        let mut batch = Batch::default();
        for call in calls {
            batch.push(Author::Host, Entry::result(call.id, why.into(), true));
        }
        self.editor.append(id, batch).await
    }

    fn groups<'a>(&self, id: &SessionId, calls: &'a [ToolCall]) -> Result<Vec<&'a [ToolCall]>> {
        if calls.len() == 1 {
            return Ok(vec![calls]);
        }
        let (_, session) = self.calls.for_session(id, Author::Model)?;
        let overlaps = |call: &ToolCall| self.catalog.runs_concurrently(&session, &call.name);
        Ok(calls.chunk_by(|one, next| overlaps(one) && overlaps(next)).collect())
    }

    async fn run_call(
        &self,
        id: &SessionId,
        ToolCall { id: call_id, name, arguments }: &ToolCall,
        stop: &CancellationToken,
    ) -> Result<(FinishedCall, Duration)> {
        let (call, _) = self.calls.for_session(id, Author::Model)?;
        // A hook may be there to keep secrets out of the result, and a crash would bypass it.
        let may_save_output = !self.plugins.has_after_tool_hook(&call, name);
        self.announcer.tool_start(id, call_id, may_save_output);
        let mut show = |text: &str| self.announcer.tool_output(id, call_id, text);
        let (request, started) =
            (ToolRequest { call_id: Some(call_id), name, arguments }, Instant::now());
        let finished = in_model_call(id, self.tools.run(&call, request, stop, &mut show)).await;
        Ok((finished, started.elapsed()))
    }
}
