//! One conversation in the editor. It shows a session and that session's forks.

use std::path::PathBuf;
use std::sync::Arc;

use agent_client_protocol_schema::v1::{
    AvailableCommand, ContentChunk, Result, SessionNotification, SessionUpdate, StopReason,
};
use parking_lot::Mutex;
use sideroom_core::McpSpec;
use sideroom_protocol::{
    FileDiff, MessageView, Part, Role, RunId, SessionId, SessionSummary, TurnSummary,
};
use tokio_util::sync::CancellationToken;

use super::settings::Chosen;
use super::tool_calls::ToolCalls;
use crate::blocks;
use crate::peer::Peer;

pub struct Thread {
    /// The editor's name for it: that of its first session.
    pub id: SessionId,
    pub servers: Vec<McpSpec>,
    pub state: Mutex<State>,
    peer: Arc<Peer>,
}

pub struct State {
    /// Where prompts go. A command can lead to another session.
    pub session: SessionId,
    pub workspace: PathBuf,
    /// The mode and the model that the editor shows.
    pub chosen: Chosen,
    /// Cancels all the prompts that came since the last cancel.
    pub cancel: CancellationToken,
    /// The run of each turn that failed or was cut short, with what its prompts are answered.
    pub setbacks: Vec<(RunId, Result<StopReason>)>,
    /// What the editor has of the message that is being written.
    pub streamed: String,
    pub calls: ToolCalls,
    /// Those that the editor has last been told of.
    pub commands: Vec<AvailableCommand>,
}

impl Thread {
    pub fn new(peer: Arc<Peer>, session: &SessionSummary, servers: Vec<McpSpec>) -> Arc<Self> {
        let state = State {
            session: session.id.clone(),
            workspace: session.workspace.clone().into(),
            chosen: Chosen::of(session),
            cancel: CancellationToken::new(),
            setbacks: Vec::new(),
            streamed: String::new(),
            calls: ToolCalls::default(),
            commands: Vec::new(),
        };
        Arc::new(Self { id: session.id.clone(), servers, state: Mutex::new(state), peer })
    }

    pub fn session(&self) -> SessionId {
        self.state.lock().session.clone()
    }

    pub fn update(&self, update: SessionUpdate) {
        self.peer.update(SessionNotification::new(self.id.to_string(), update));
    }

    pub fn say(&self, text: &str) {
        if !text.is_empty() {
            self.update(SessionUpdate::AgentMessageChunk(ContentChunk::new(text.into())));
        }
    }

    pub fn think(&self, text: &str) {
        if !text.is_empty() {
            self.update(SessionUpdate::AgentThoughtChunk(ContentChunk::new(text.into())));
        }
    }

    /// Shows text that is not the model's, set apart from whatever is streaming.
    pub fn remark(&self, text: &str) {
        match text.trim_end() {
            "" => {}
            text => self.say(&format!("\n\n{}\n\n", blocks::fenced("", text))),
        }
    }

    /// Sends the editor a whole stored message.
    pub fn replay(&self, session: &str, message: &MessageView) {
        let of_user =
            |content| self.update(SessionUpdate::UserMessageChunk(ContentChunk::new(content)));
        for part in message.parts.iter().filter(|_| !message.summary) {
            match (message.role, part) {
                (Role::User, Part::Text { text }) => of_user(text.into()),
                (Role::User, Part::Image(image)) => of_user(blocks::image(image)),
                (Role::Assistant, Part::Text { text }) => self.say(text),
                (Role::Assistant, Part::Thinking(thinking)) => self.think(&thinking.text),
                _ => self.show_tool_use(session, part, &message.diffs),
            }
        }
        if let Some(mark) = message.turn.as_ref().and_then(TurnSummary::mark) {
            self.remark(&mark);
        }
    }

    pub fn show_tool_use(&self, session: &str, part: &Part, diffs: &[FileDiff]) {
        let State { calls, workspace, .. } = &mut *self.state.lock();
        match part {
            Part::ToolCall(call) => {
                self.update(SessionUpdate::ToolCall(calls.begin(session, workspace, call)))
            }
            Part::ToolResult(result) => {
                self.update(SessionUpdate::ToolCallUpdate(calls.end(session, result, diffs)))
            }
            _ => {}
        }
    }
}
