//! What `run` prints: answers on stdout and progress on stderr, or every event as JSON.

use std::collections::{HashMap, HashSet};
use std::io::{IsTerminal, stdout};
use std::sync::Arc;

use parking_lot::Mutex;
use serde::Serialize;
use serde_json::json;
use sideroom_protocol::text::{diff_text, on_one_line};
use sideroom_protocol::{
    Frame, MessageView, Observer, Outcome, Part, Role, SessionId, SessionSummary, TurnSummary,
    Update,
};
use sideroom_terminal::{self as terminal, NoticePrinter, answer, progress};
use tokio::sync::watch;

const NO_ANSWER: &str = "(The model gave no answer.)";
const DIFF_LINES: usize = 20;

pub struct Report {
    style: Style,
    approval_changes: watch::Sender<()>,
    state: Mutex<State>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Style {
    Json,
    /// On a terminal.
    Streamed,
    /// Into a pipe, which gets neither a retry's false start nor remarks between tool calls.
    Whole,
}

#[derive(Default)]
struct State {
    /// The latest prose of each running turn.
    answers: HashMap<SessionId, String>,
    is_in_line: bool,
    failure: Option<String>,
    /// Sessions whose running turn is a plugin's concern.
    delegated: HashSet<SessionId>,
    /// The session that a command has led to.
    opened: Option<SessionId>,
}

#[derive(Serialize)]
struct Event<'a, T> {
    r#type: &'a str,
    data: T,
}

impl Report {
    pub fn new(json: bool) -> (Arc<Self>, watch::Receiver<()>) {
        let style = match () {
            () if json => Style::Json,
            () if stdout().is_terminal() => Style::Streamed,
            () => Style::Whole,
        };
        let (approval_changes, watched) = watch::channel(());
        (Arc::new(Self { style, approval_changes, state: Mutex::default() }), watched)
    }

    /// Printed only as JSON.
    pub fn event(&self, kind: &str, data: impl Serialize) {
        if self.style == Style::Json {
            terminal::json(&Event { r#type: kind, data });
        }
    }

    pub fn command(&self, output: &str) {
        self.event("run.command", json!({ "output": output }));
        if self.style != Style::Json && !output.is_empty() {
            answer(output);
        }
    }

    pub fn session(&self, session: &SessionSummary) {
        if self.style != Style::Json {
            progress(&format!("session {} ({})", session.id, session.posture.mode.name()));
        }
    }

    /// For a session that is resumed. No other ending can have gone unreported.
    pub fn last_turn(&self, turn: &TurnSummary) {
        if turn.interrupted && self.style != Style::Json {
            progress("This session's last turn was interrupted.");
        }
    }

    /// The error of the first turn that has failed.
    pub fn take_failure(&self) -> Option<String> {
        self.state.lock().failure.take()
    }

    pub fn take_opened(&self) -> Option<SessionId> {
        self.state.lock().opened.take()
    }

    fn show(&self, update: Update, state: &mut State) {
        if let Update::Text { session, text } = &update {
            if self.style == Style::Streamed && !state.delegated.contains(session) {
                terminal::stream(text);
                state.is_in_line = !text.ends_with('\n');
            }
            return;
        }
        let is_silent = matches!(update, Update::Thinking { .. }) || update.is_about_views();
        if !is_silent && std::mem::take(&mut state.is_in_line) {
            answer("");
        }
        match update {
            Update::Message { session, message } => self.show_message(session, *message, state),
            Update::Retrying { wait_ms, cause, .. } => {
                progress(&format!("Trying again in {:.1} s: {cause}", wait_ms as f64 / 1e3));
            }
            Update::TurnEnded { session, turn } => {
                let prose = state.answers.remove(&session);
                match (turn.outcome, prose) {
                    _ if state.delegated.contains(&session) => return,
                    (Outcome::Failed { .. }, _) => {}
                    (Outcome::Completed, None) => answer(NO_ANSWER),
                    (outcome, prose) => {
                        prose
                            .filter(|_| self.style == Style::Whole)
                            .inspect(|it| answer(it.trim_end()));
                        if outcome == Outcome::Stopped {
                            progress("Stopped.");
                        }
                    }
                }
                if turn.spending.usage.input > 0 {
                    progress(&turn.spending.to_string());
                }
            }
            Update::ApprovalRequested(_) | Update::ApprovalSettled { .. } => {
                self.approval_changes.send_replace(())
            }
            other => NoticePrinter.update(other),
        }
    }

    fn show_message(&self, session: SessionId, message: MessageView, state: &mut State) {
        let has_calls = message.parts.iter().any(|part| matches!(part, Part::ToolCall(_)));
        if message.role == Role::Assistant && !message.text.trim().is_empty() {
            if has_calls && self.style == Style::Whole {
                progress(message.text.trim_end());
            }
            state.answers.insert(session, message.text);
        }
        for part in &message.parts {
            match part {
                Part::ToolCall(call) => progress(&format!(
                    "→ {} {}",
                    on_one_line(&call.name, 64),
                    on_one_line(&call.arguments, 160)
                )),
                Part::ToolResult(result) if result.is_error => {
                    progress(&format!("  ✗ {}", on_one_line(&result.text, 400)))
                }
                _ => {}
            }
        }
        for diff in &message.diffs {
            progress(&format!("  {}", diff_text(diff, DIFF_LINES).replace('\n', "\n    ")));
        }
    }
}

impl Observer for Report {
    fn update(&self, update: Update) {
        let mut state = self.state.lock();
        match &update {
            Update::TurnStarted { session, for_session: Some(_), .. } => {
                _ = state.delegated.insert(session.clone())
            }
            Update::TurnStarted { session, .. } => _ = state.delegated.remove(session),
            Update::TurnEnded {
                session,
                turn: TurnSummary { outcome: Outcome::Failed { error }, .. },
            } if !state.delegated.contains(session) => {
                state.failure.get_or_insert_with(|| error.clone());
            }
            Update::ViewOpen(open) => state.opened = Some(open.session.as_str().into()),
            _ => {}
        }
        match self.style {
            Style::Json => terminal::json(&update),
            _ => self.show(update, &mut state),
        }
    }

    fn frame(&self, frame: Frame) {
        self.event(&frame.kind, frame.data);
    }
}
