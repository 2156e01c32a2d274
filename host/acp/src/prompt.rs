//! A prompt: a message or a command, answered once the turns that it caused have ended.

use std::collections::HashMap;
use std::sync::Arc;

use agent_client_protocol_schema::v1::{PromptRequest, PromptResponse, Result, StopReason};
use sideroom_protocol::{Failure, RunId, Sent, SessionId};
use tokio_util::sync::CancellationToken;

use super::content::Content;
use super::thread::Thread;
use super::{Editor, errors};

pub struct Prompt {
    thread: Arc<Thread>,
    content: Content,
    cancel: CancellationToken,
}

impl Editor {
    /// Accepts a prompt. From here on, a cancel reaches it.
    pub(super) fn begin_prompt(&self, request: PromptRequest) -> Result<Prompt> {
        let thread = self.thread_named(&request.session_id)?;
        let content = Content::of_prompt(request.prompt)?;
        let cancel = thread.state.lock().cancel.clone();
        Ok(Prompt { thread, content, cancel })
    }

    pub(super) async fn answer_prompt(&self, prompt: Prompt) -> Result<PromptResponse> {
        let Prompt { thread, content, cancel } = prompt;
        self.catch_up().await;
        let earlier_setbacks = thread.state.lock().setbacks.len();
        // A command runs beside the turns that are under way, and a message after them.
        let is_command = self.host.inbox().is_command(&content.as_typed());
        let beside = if is_command { self.running.borrow().clone() } else { HashMap::new() };
        tokio::select! {
            biased;
            () = cancel.cancelled() => {}
            sent = self.send(&thread, content, is_command) => sent.map_err(errors::from_host)?,
        }
        let mut changes = self.running.subscribe();
        loop {
            self.catch_up().await;
            changes.mark_unchanged();
            if self.turns_of(&thread).iter().all(|(id, run)| beside.get(id) == Some(run)) {
                break;
            }
            changes.changed().await.map_err(errors::failed)?;
        }
        // The turn may have written a file that a plugin makes a command of.
        self.offer_commands(&thread).await;
        if cancel.is_cancelled() {
            return Ok(PromptResponse::new(StopReason::Cancelled));
        }
        let setbacks = &thread.state.lock().setbacks[earlier_setbacks..];
        let own = setbacks.iter().rfind(|(run, _)| !beside.values().any(|other| other == run));
        own.map_or(Ok(StopReason::EndTurn), |(_, ending)| ending.clone()).map(PromptResponse::new)
    }

    async fn send(
        &self,
        thread: &Thread,
        content: Content,
        is_command: bool,
    ) -> Result<(), Failure> {
        let outgoing = if is_command {
            if content.typed != content.text || !content.images.is_empty() {
                thread.remark("A command takes only text, so the attachments were left out.");
            }
            content.as_typed()
        } else {
            content.into_message()
        };
        if let Sent::Command { output } =
            self.host.inbox().send(&thread.session(), outgoing).await?
        {
            thread.remark(&output);
        }
        Ok(())
    }

    pub(super) async fn cancel(&self, thread: &Arc<Thread>) {
        std::mem::take(&mut thread.state.lock().cancel).cancel();
        self.catch_up().await;
        // Its own session comes in any case, as a message may be on its way in.
        for session in self.turns_of(thread).into_keys().chain([thread.session()]) {
            // It may have been deleted.
            let _ = self.host.inbox().stop(&session).await;
        }
    }

    /// Returns the running turns of a thread's session and of its forks, by session.
    fn turns_of(&self, thread: &Arc<Thread>) -> HashMap<SessionId, RunId> {
        let mut turns = self.running.borrow().clone();
        turns.retain(|session, _| self.thread_of(session).is_some_and(|it| it.id == thread.id));
        turns
    }
}
