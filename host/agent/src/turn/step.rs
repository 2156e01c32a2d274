//! Logs a reply of the model's, runs its calls, and logs their results in the order of the calls.

use std::sync::Arc;
use std::time::{Duration, Instant};

use futures_util::{StreamExt, stream};
use sideroom_api::{
    Author, Call, Message, News, OnText, Plugins, Result, Role, RunningTool, SessionId, ToolCall,
};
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

/// What has come of a step's calls.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum StepEnd {
    AllRefused,
    Ran,
    /// A tool has ended the turn.
    Concluded,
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

    /// Neighbours whose order cannot matter run at once, and any other call runs alone.
    /// After a stop, the turn's end answers the calls that are left.
    pub async fn run_calls(
        &self,
        id: &SessionId,
        calls: Vec<ToolCall>,
        stop: &CancellationToken,
        repeats: &mut Repeats,
    ) -> Result<StepEnd> {
        let (mut end, mut unanswered, mut follow_ups) =
            (StepEnd::AllRefused, calls.len(), Vec::new());
        for group in self.groups(id, &calls)? {
            if stop.is_cancelled() {
                return Ok(StepEnd::Ran);
            }
            let runs: Vec<_> = group.iter().map(|call| self.run_call(id, call, stop)).collect();
            let mut in_order = stream::iter(runs).buffered(MOST_AT_ONCE);
            for call in group {
                let (finished, took) = in_order.next().await.expect("each call has a run")?;
                end = end.max(match finished {
                    FinishedCall { ends_turn: true, .. } => StepEnd::Concluded,
                    FinishedCall { was_refused: true, .. } => StepEnd::AllRefused,
                    _ => StepEnd::Ran,
                });
                let (name, failed) = (call.name.clone(), finished.output.is_error);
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
                self.announcer.news(id, News::ToolEnded { id: call.id.clone(), name, failed });
            }
        }
        Ok(end)
    }

    /// Answers each call with an error, and runs none.
    pub async fn refuse(&self, id: &SessionId, calls: Vec<ToolCall>, why: &str) -> Result<StepEnd> {
        let mut batch = Batch::default();
        for call in calls {
            batch.push(Author::Host, Entry::result(call.id, why.into(), true));
        }
        self.editor.append(id, batch).await.map(|()| StepEnd::AllRefused)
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
        let (announcer, session, own_id) = (self.announcer.clone(), id.clone(), call_id.clone());
        let on_progress: OnText =
            Arc::new(move |text| announcer.tool_output(&session, &own_id, text));
        let running = RunningTool {
            call_id: Some(call_id.clone()),
            on_progress: Some(on_progress.clone()),
            ..RunningTool::default()
        };
        let (call, _) = self.calls.for_session(id, Author::Model)?;
        let call = Arc::new(Call { tool: Some(running.into()), ..Arc::unwrap_or_clone(call) });
        // A hook may be there to keep secrets out of the result, and a crash would bypass it.
        let may_save_output = !self.plugins.has_after_tool_hook(&call, name);
        self.announcer.tool_start(id, call_id, may_save_output);
        let (own_id, tool, given) = (call_id.clone(), name.clone(), arguments.clone());
        self.announcer.news(id, News::ToolStarted { id: own_id, name: tool, arguments: given });
        let mut show = |text: &str| on_progress(text);
        let (request, started) =
            (ToolRequest { call_id: Some(call_id), name, arguments }, Instant::now());
        let finished = in_model_call(id, self.tools.run(&call, request, stop, &mut show)).await;
        Ok((finished, started.elapsed()))
    }
}
