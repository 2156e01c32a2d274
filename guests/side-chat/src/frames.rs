//! Turns the fork's events into frames under its parent's id.

use sideroom_sdk::sessions::Waiting;
use sideroom_sdk::{
    Call, Event, Events, Happening, InboxAction, InboxChange, Outcome, Result, TurnEnd, Value,
    json, send_frame,
};

use crate::SideChatPlugin;
use crate::chat::SideChat;

const NO_ANSWER: &str = "(The model gave no answer. If it needs to read files, ask with /btw.)";

impl Events for SideChatPlugin {
    fn on_event(_: &Call, event: Event) -> Result<()> {
        let frames =
            Frames { slot: event.parent.unwrap_or_default(), seconds: event.at as f64 / 1e3 };
        match event.happening {
            Happening::TurnStarted(turn) => frames.result(&turn.run, "user", &turn.text, json!({})),
            Happening::Text(turn) => frames.result(&turn.run, "assistant", &turn.text, json!({})),
            Happening::TurnEnded(end) => frames.turn_ended(end),
            Happening::Inbox(change) => frames.inbox(change),
            Happening::Closed(undelivered) => {
                for (depth, message) in (0..undelivered.len() as u32).rev().zip(&undelivered) {
                    frames.queue("cancel", message, depth, json!({}))?;
                }
                SideChat::forget(&frames.slot, &event.session)
            }
            _ => Ok(()),
        }
    }
}

/// Each method adds the common fields to the object `frame`.
struct Frames {
    slot: String,
    seconds: f64,
}

impl Frames {
    fn turn_ended(&self, TurnEnd { run, outcome, answer }: TurnEnd) -> Result<()> {
        let mut frame = json!({ "final": true });
        let content = match outcome {
            Outcome::Failed(error) => {
                frame["is_error"] = true.into();
                error
            }
            Outcome::Stopped => {
                frame["stopped"] = true.into();
                answer
            }
            _ if answer.trim().is_empty() => NO_ANSWER.into(),
            _ => answer,
        };
        self.result(&run, "assistant", &content, frame)
    }

    fn inbox(&self, InboxChange { action, message, depth }: InboxChange) -> Result<()> {
        let (action, frame) = match action {
            InboxAction::Steered(run) => {
                let frame = json!({ "steer": true, "steer_id": message.id });
                return self.result(&run, "user", &message.text, frame);
            }
            InboxAction::Queued => ("push", json!({})),
            InboxAction::Demoted => ("push", json!({ "front": true, "demoted": true })),
            InboxAction::Returned => ("push", json!({ "front": true })),
            InboxAction::Edited => ("edit", json!({})),
            InboxAction::Cancelled => ("cancel", json!({})),
            InboxAction::Drained => ("drain", json!({})),
            InboxAction::Consumed | InboxAction::Other(_) => return Ok(()),
        };
        self.queue(action, &message, depth, frame)
    }

    fn result(&self, run: &str, role: &str, content: &str, mut frame: Value) -> Result<()> {
        frame["kind"] = "side".into();
        frame["run_id"] = run.into();
        frame["role"] = role.into();
        frame["content"] = content.into();
        if frame["is_error"].is_null() {
            frame["is_error"] = false.into();
        }
        self.send("chat.side_result", frame)
    }

    fn queue(&self, action: &str, message: &Waiting, depth: u32, mut frame: Value) -> Result<()> {
        frame["action"] = action.into();
        frame["queue_id"] = message.id.as_str().into();
        frame["content"] = message.text.as_str().into();
        frame["depth"] = depth.into();
        self.send("chat.side_queue", frame)
    }

    fn send(&self, kind: &str, mut frame: Value) -> Result<()> {
        frame["slot"] = self.slot.as_str().into();
        frame["ts"] = self.seconds.into();
        send_frame(kind, &frame)
    }
}
