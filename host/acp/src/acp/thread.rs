//! One conversation in the editor. It shows a session and that session's forks.

use std::path::PathBuf;
use std::sync::Arc;

use parking_lot::Mutex;
use serde_json::{Value, json};
use sideroom_agent::{MessageView, TurnSummary};
use sideroom_api::{FileDiff, Header, Part, Role};
use sideroom_mcp::Spec;
use sideroom_mcp::rpc::{Answer, Peer};
use tokio_util::sync::CancellationToken;

use super::settings::Chosen;
use super::tool_calls::ToolCalls;
use crate::blocks;

pub struct Thread {
    /// The editor's name for it: that of its first session.
    pub id: String,
    pub servers: Vec<Spec>,
    pub state: Mutex<State>,
    peer: Arc<Peer>,
}

pub struct State {
    /// Where prompts go. A command can lead to another session.
    pub session: String,
    pub workspace: PathBuf,
    /// As the editor shows them.
    pub chosen: Chosen,
    /// Shared by the prompts since the last cancel.
    pub cancel: CancellationToken,
    /// The run of each turn that failed or was cut short, with what its prompts are answered.
    pub setbacks: Vec<(String, Answer)>,
    /// What the editor has of the message that is being written.
    pub streamed: String,
    pub calls: ToolCalls,
}

impl Thread {
    pub fn new(peer: Arc<Peer>, session: &Header, servers: Vec<Spec>) -> Arc<Self> {
        let state = State {
            session: session.id.clone(),
            workspace: session.workspace.clone(),
            chosen: Chosen::of(&session.settings),
            cancel: CancellationToken::new(),
            setbacks: Vec::new(),
            streamed: String::new(),
            calls: ToolCalls::default(),
        };
        Arc::new(Self { id: session.id.clone(), servers, state: Mutex::new(state), peer })
    }

    pub fn session(&self) -> String {
        self.state.lock().session.clone()
    }

    pub fn update(&self, kind: &str, mut update: Value) {
        update["sessionUpdate"] = kind.into();
        self.peer.notify("session/update", json!({ "sessionId": self.id, "update": update }));
    }

    pub fn say(&self, text: &str) {
        if !text.is_empty() {
            self.update("agent_message_chunk", json!({ "content": blocks::text(text) }));
        }
    }

    pub fn think(&self, text: &str) {
        if !text.is_empty() {
            self.update("agent_thought_chunk", json!({ "content": blocks::text(text) }));
        }
    }

    /// Text that is not the model's, set apart from whatever is streaming.
    pub fn remark(&self, text: &str) {
        match text.trim_end() {
            "" => {}
            text => self.say(&format!("\n\n{}\n\n", blocks::fenced("", text))),
        }
    }

    /// A stored message, whole.
    pub fn replay(&self, session: &str, message: &MessageView) {
        let of_user = |content| self.update("user_message_chunk", json!({ "content": content }));
        for part in message.parts.iter().filter(|_| !message.summary) {
            match (message.role, part) {
                (Role::User, Part::Text { text }) => of_user(blocks::text(text)),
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
            Part::ToolCall(call) => self.update("tool_call", calls.begin(session, workspace, call)),
            Part::ToolResult(result) => {
                self.update("tool_call_update", calls.end(session, result, diffs))
            }
            _ => {}
        }
    }
}
