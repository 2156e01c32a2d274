//! Tells the editor what happens in the agent.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use agent_client_protocol_schema::v1::{SessionUpdate, StopReason, ToolCallStatus, UsageUpdate};
use sideroom_protocol::{
    ApprovalId, CutShort, Decision, MessageView, Notice, Observer, Outcome, Role, SessionId,
    TurnSummary, Update,
};
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender};
use tokio::sync::oneshot;
use tokio::task::AbortHandle;

use super::settings::Chosen;
use super::thread::Thread;
use super::{Editor, errors, permission, tool_calls};

pub enum Event {
    Update(Box<Update>),
    /// Answered once all before it has been relayed.
    Mark(oneshot::Sender<()>),
}

/// Passes the agent's updates to the [`Relay`], since an observer itself may not call the agent.
pub struct Forwarder(pub UnboundedSender<Event>);

impl Observer for Forwarder {
    fn update(&self, update: Update) {
        let _ = self.0.send(Event::Update(Box::new(update)));
    }
}

impl Editor {
    /// Returns once the editor has been sent all that has happened so far.
    pub(super) async fn catch_up(&self) {
        let (mark, reached) = oneshot::channel();
        let _ = self.events.send(Event::Mark(mark));
        let _ = reached.await;
    }
}

pub struct Relay {
    editor: Arc<Editor>,
    log: Arc<dyn Observer>,
    /// Sessions whose running turn is a plugin's concern.
    delegated: HashSet<SessionId>,
    /// The tasks that wait for the editor's permission, by their approvals' ids.
    questions: HashMap<ApprovalId, AbortHandle>,
}

impl Relay {
    pub(super) fn new(editor: Arc<Editor>, log: Arc<dyn Observer>) -> Self {
        Self { editor, log, delegated: HashSet::new(), questions: HashMap::new() }
    }

    pub async fn run(mut self, mut events: UnboundedReceiver<Event>) {
        while let Some(event) = events.recv().await {
            match event {
                Event::Update(update) => self.relay(*update).await,
                Event::Mark(reached) => _ = reached.send(()),
            }
        }
    }

    async fn relay(&mut self, update: Update) {
        match update {
            Update::TurnStarted { session, run, for_session } => match for_session {
                Some(_) => _ = self.delegated.insert(session),
                None => self.editor.running.send_modify(|all| _ = all.insert(session, run)),
            },
            Update::TurnEnded { session, turn } => {
                self.end_turn(&session, turn).await;
                self.forget(&session);
            }
            Update::Closed { session, .. } => self.forget(&session),
            Update::ApprovalRequested(request) => match self.editor.thread_of(&request.session) {
                Some(thread) => {
                    let id = request.id.clone();
                    let asking =
                        tokio::spawn(permission::ask(self.editor.clone(), thread, request));
                    self.questions.insert(id, asking.abort_handle());
                }
                None => _ = self.editor.host.approvals().answer(&request.id, Decision::NO).await,
            },
            Update::ApprovalSettled { id, .. } => {
                self.questions.remove(&id).inspect(|asking| asking.abort());
            }
            Update::Notice(notice) => self.show_notice(notice),
            Update::ViewOpen(open) => self.editor.follow(open),
            Update::PluginsChanged {} => {
                for thread in self.threads() {
                    self.editor.offer_commands(&thread).await;
                }
            }
            progress => _ = self.show_progress(progress),
        }
    }

    fn show_progress(&self, update: Update) -> Option<()> {
        match update {
            Update::Text { session, text } => {
                let thread = self.streaming(&session)?;
                thread.state.lock().streamed += &text;
                thread.say(&text);
            }
            Update::Thinking { session, text } => self.streaming(&session)?.think(&text),
            Update::Retrying { session, wait_ms, cause, .. } => {
                let thread = self.streaming(&session)?;
                thread.state.lock().streamed.clear();
                thread.remark(&format!("Trying again in {:.1} s: {cause}", wait_ms as f64 / 1e3));
            }
            Update::Message { session, message } => {
                self.show_message(&*self.showing(&session)?, &session, &message)
            }
            Update::ToolStarted { session, call_id } => {
                let id = tool_calls::id(&session, &call_id);
                self.showing(&session)?.update(tool_calls::status(id, ToolCallStatus::InProgress));
            }
            Update::ToolOutput { session, call_id, text } => {
                let thread = self.showing(&session)?;
                let printed = thread.state.lock().calls.print(&session, &call_id, &text)?;
                thread.update(SessionUpdate::ToolCallUpdate(printed));
            }
            Update::Changed(summary) => {
                self.editor.show_chosen(&*self.streaming(&summary.id)?, Chosen::of(&summary))
            }
            _ => {}
        }
        Some(())
    }

    fn show_message(&self, thread: &Thread, session: &SessionId, message: &MessageView) {
        if message.role == Role::Assistant && !message.summary {
            if thread.session() == *session {
                let streamed = std::mem::take(&mut thread.state.lock().streamed);
                thread.say(message.text.strip_prefix(&streamed).unwrap_or_default());
            } else if !message.text.trim().is_empty() {
                // Whole, since it may come in the middle of the session's own answer.
                let owner =
                    self.editor.host.sessions().summary(session).ok().and_then(|it| it.owner);
                let name = owner.as_deref().unwrap_or(session);
                thread.say(&format!("\n\n**{name}:**\n\n{}\n\n", message.text));
            }
        }
        message.parts.iter().for_each(|part| thread.show_tool_use(session, part, &message.diffs));
    }

    async fn end_turn(&self, session: &SessionId, turn: TurnSummary) {
        let TurnSummary { run, outcome, cut_short, spending, .. } = turn;
        let Some(thread) = self.showing(session) else { return };
        let is_own = thread.session() == *session;
        if is_own {
            thread.state.lock().streamed.clear();
            if let Some(size) = spending.context_window {
                let usage = UsageUpdate::new(spending.context_tokens, size);
                thread.update(SessionUpdate::UsageUpdate(usage));
            }
        }
        if outcome != Outcome::Completed {
            // The editor cannot show a held queue. It has the prompts, and sends them again itself.
            let inbox = self.editor.host.inbox();
            for waiting in inbox.queue(session).unwrap_or_default() {
                let _ = inbox.cancel_queued(session, waiting.id).await;
            }
        }
        let answer = match (outcome, cut_short.filter(|_| is_own)) {
            (Outcome::Failed { error }, _) => Err(errors::failed(error)),
            (_, Some(CutShort::OutputLimit)) => Ok(StopReason::MaxTokens),
            (_, Some(CutShort::Refused)) => Ok(StopReason::Refusal),
            (_, None) => return,
        };
        thread.state.lock().setbacks.push((run, answer));
    }

    fn forget(&mut self, session: &SessionId) {
        self.delegated.remove(session);
        self.editor.running.send_modify(|all| _ = all.remove(session));
    }

    fn show_notice(&self, notice: Notice) {
        let Notice { session, workspace, plugin, text, .. } = &notice;
        let mut threads = match session {
            Some(session) => self.editor.thread_of(session).into_iter().collect(),
            None => self.threads(),
        };
        if let Some(workspace) = workspace {
            threads
                .retain(|thread| thread.state.lock().workspace == std::path::Path::new(workspace));
        }
        let text = match plugin {
            Some(name) => format!("[{name}] {text}"),
            // A remark is a code block, whose lines an editor may not wrap.
            None => text.replace(". ", ".\n"),
        };
        threads.iter().for_each(|thread| thread.remark(&text));
        if threads.is_empty() {
            self.log.update(Update::Notice(notice));
        }
    }

    fn threads(&self) -> Vec<Arc<Thread>> {
        let threads = self.editor.threads.lock();
        threads.iter().filter(|(id, it)| **id == it.id).map(|(_, it)| it.clone()).collect()
    }

    fn showing(&self, session: &SessionId) -> Option<Arc<Thread>> {
        self.editor.thread_of(session).filter(|_| !self.delegated.contains(session))
    }

    /// The thread whose own session this is.
    fn streaming(&self, session: &SessionId) -> Option<Arc<Thread>> {
        let thread = self.editor.threads.lock().get(session).cloned()?;
        (thread.session() == *session && !self.delegated.contains(session)).then_some(thread)
    }
}
