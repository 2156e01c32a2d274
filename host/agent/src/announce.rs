//! Keeps a claim in step with its log, and tells clients and plugins what has happened.

use std::mem::take;

use sideroom_api::{Happening, Role, Waiting, now};
use sideroom_models::Progress;

use crate::inbox::Change;
use crate::live::{Claim, LiveTurn};
use crate::log::{Entry, Logged, MessageEntry};
use crate::streaming::Streaming;
use crate::{LocalAgent, MessageView, SessionSummary, TurnSummary, Update};

const BETWEEN_STEPS: &str = "\n\n";

impl LocalAgent {
    pub(crate) fn announce(&self, claim: &mut Claim, logged: Vec<Logged>) {
        let mut header_has_changed = false;
        for Logged { seq, author, at, entry } in logged {
            let session = claim.header.id.clone();
            header_has_changed |= matches!(entry, Entry::TurnStarted(_) | Entry::TurnEnded(_));
            match entry {
                Entry::TurnStarted(run) => {
                    let waiter = claim.next_waiter.take();
                    let for_session = waiter.as_ref().and_then(|waiter| waiter.session.clone());
                    claim.turn = Some(LiveTurn { run: run.clone(), waiter, ..LiveTurn::default() });
                    self.observer.update(Update::TurnStarted { session, run, for_session });
                }
                Entry::Message(entry) => {
                    self.announce_message(claim, Logged { seq, author, at, entry })
                }
                Entry::Withdrawn(seq) => {
                    self.observer.update(Update::Withdrawn { session, id: seq.to_string() })
                }
                Entry::Inbox(change) => self.announce_inbox(claim, change),
                Entry::TurnEnded(turn) => {
                    let LiveTurn { answer, last_words, waiter, .. } =
                        claim.turn.take().unwrap_or_default();
                    let TurnSummary { run, outcome, .. } = turn.clone();
                    if let Some(waiter) = waiter {
                        waiter.answer(&turn, last_words);
                    }
                    self.observer.update(Update::TurnEnded { session, turn });
                    self.tell_plugins(claim, Happening::TurnEnded { run, outcome, answer });
                }
                _ => {}
            }
        }
        if header_has_changed {
            self.announce_header(&claim.header.id, claim.turn.is_some());
        }
    }

    /// Ephemeral sessions are in no list.
    pub(crate) fn announce_header(&self, id: &str, running: bool) {
        if let Some(header) = self.log.header(id).ok().filter(|header| !header.ephemeral) {
            self.observer.update(Update::Changed(SessionSummary::new(&header, running)));
        }
    }

    pub(crate) fn announce_progress(&self, id: &str, progress: Progress) {
        self.with_open_turn(id, |turn, session| match progress {
            Progress::Text(text) => {
                let follows_prose =
                    turn.streaming.partial().text.is_empty() && !turn.answer.is_empty();
                let chunk = format!("{}{text}", if follows_prose { BETWEEN_STEPS } else { "" });
                turn.streaming.add_text(text);
                let happening = Happening::Text { run: turn.run.clone(), text: chunk };
                (Update::Text { session, text: text.into() }, Some(happening))
            }
            Progress::Thinking(text) => {
                turn.streaming.add_thinking(text);
                (Update::Thinking { session, text: text.into() }, None)
            }
            Progress::Retrying { attempt, wait, cause } => {
                turn.streaming.restart_request();
                let wait_ms = wait.as_millis() as u64;
                (Update::Retrying { session, attempt, wait_ms, cause: cause.into() }, None)
            }
        });
    }

    pub(crate) fn announce_tool(&self, id: &str, call_id: &str, may_save_output: bool) {
        self.with_open_turn(id, |turn, session| {
            turn.streaming.start_call(call_id, may_save_output);
            (Update::ToolStarted { session, call_id: call_id.into() }, None)
        });
    }

    pub(crate) fn announce_tool_output(&self, id: &str, call_id: &str, text: &str) {
        self.with_open_turn(id, |turn, session| {
            turn.streaming.add_output(text);
            (Update::ToolOutput { session, call_id: call_id.into(), text: text.into() }, None)
        });
    }

    pub(crate) fn announce_closing(&self, claim: &Claim, undelivered: Vec<Waiting>) {
        let session = claim.header.id.clone();
        self.observer.update(Update::Closed { session, undelivered: undelivered.clone() });
        self.tell_plugins(claim, Happening::Closed { undelivered });
    }

    /// Nothing late is announced of a session that has been closed.
    fn with_open_turn(
        &self,
        id: &str,
        change: impl FnOnce(&mut LiveTurn, String) -> (Update, Option<Happening>),
    ) {
        self.slots.with(id, |slot| {
            let Some(claim) = slot.claim.as_mut().filter(|claim| !claim.is_closed) else { return };
            let Some(turn) = &mut claim.turn else { return };
            let (update, happening) = change(turn, id.into());
            self.observer.update(update);
            happening.into_iter().for_each(|happening| self.tell_plugins(claim, happening));
        });
    }

    fn announce_message(&self, claim: &mut Claim, logged: Logged<MessageEntry>) {
        let seq = logged.seq;
        let message = MessageView::new(logged, claim.header.cut);
        let mut started = None;
        if let Some(turn) = &mut claim.turn {
            turn.streaming = Streaming::default();
            match message.role {
                Role::User if !message.steer => {
                    turn.first_message = seq;
                    started = Some(Happening::TurnStarted {
                        run: turn.run.clone(),
                        text: message.text.clone(),
                    });
                }
                Role::Assistant if !message.text.is_empty() => {
                    let earlier = take(&mut turn.answer);
                    let gap = if earlier.is_empty() { "" } else { BETWEEN_STEPS };
                    turn.answer = earlier + gap + &message.text;
                    turn.last_words = message.text.clone();
                }
                _ => {}
            }
        }
        self.observer.update(Update::Message { session: claim.header.id.clone(), message });
        started.into_iter().for_each(|happening| self.tell_plugins(claim, happening));
    }

    fn announce_inbox(&self, claim: &Claim, Change { action, item, depth }: Change) {
        let (session, message) = (claim.header.id.clone(), Waiting::from(&item));
        self.observer.update(Update::Inbox { session, action, message: message.clone(), depth });
        self.tell_plugins(claim, Happening::Inbox { action, run: claim.run(), message, depth });
    }

    pub(crate) fn tell_plugins(&self, claim: &Claim, happening: Happening) {
        self.plugins.notify(&claim.call, now(), &happening);
    }
}
