//! Keeps a lease in step with its log, and tells clients and plugins what has happened.

use std::mem::take;
use std::sync::Arc;

use sideroom_api::{Happening, News, Part, Plugins, Role, SessionId, Waiting, now};
use sideroom_models::Progress;
use sideroom_protocol::{Observer, SessionSummary, Update};
use sideroom_store::{Entry, InboxChange, Logged, MessageEntry, Store, TurnEnd};

use super::LiveSessions;
use super::ending::summary_of;
use super::live::{Lease, LiveTurn};
use super::snapshots::view_of;
use crate::inbox::as_waiting;

const BETWEEN_STEPS: &str = "\n\n";

pub struct Announcer {
    pub store: Arc<Store>,
    pub live: Arc<LiveSessions>,
    pub observer: Arc<dyn Observer>,
    pub plugins: Arc<dyn Plugins>,
}

impl Announcer {
    pub fn entries(&self, lease: &mut Lease, logged: Vec<Logged>) {
        let mut header_has_changed = false;
        for Logged { seq, author, at, entry } in logged {
            let session = lease.header.id.clone();
            header_has_changed |= matches!(entry, Entry::TurnStarted(_) | Entry::TurnEnded(_));
            match entry {
                Entry::TurnStarted(run) => {
                    let waiter = lease.next_waiter.take();
                    let for_session = waiter.as_ref().and_then(|waiter| waiter.session.clone());
                    lease.turn = Some(LiveTurn::new(run.clone(), waiter));
                    self.observer.update(Update::TurnStarted { session, run, for_session });
                }
                Entry::Message(entry) => self.message(lease, Logged { seq, author, at, entry }),
                Entry::Withdrawn(seq) => {
                    self.observer.update(Update::Withdrawn { session, id: seq.to_string() })
                }
                Entry::Inbox(change) => self.inbox_change(lease, change),
                Entry::TurnEnded(end) => self.turn_end(lease, end),
                Entry::Plugin(_) => {
                    let plugin = author.plugin().map(|it| it.name().into()).unwrap_or_default();
                    self.observer.update(Update::ViewEntry { session, plugin })
                }
                _ => {}
            }
        }
        if header_has_changed {
            self.header(&lease.header.id, lease.turn.is_some());
        }
    }

    /// Announces a session's place in the lists, where no ephemeral one is.
    pub fn header(&self, id: &SessionId, running: bool) {
        if let Some(header) = self.store.header(id).ok().filter(|header| !header.ephemeral) {
            self.observer.update(Update::Changed(SessionSummary::new(header, running)));
        }
    }

    pub fn progress(&self, id: &SessionId, progress: Progress) {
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

    pub fn tool_start(&self, id: &SessionId, call_id: &str, may_save_output: bool) {
        self.with_open_turn(id, |turn, session| {
            turn.streaming.start_call(call_id, may_save_output);
            (Update::ToolStarted { session, call_id: call_id.into() }, None)
        });
    }

    pub fn tool_output(&self, id: &SessionId, call_id: &str, text: &str) {
        self.with_open_turn(id, |turn, session| {
            turn.streaming.add_output(text);
            (Update::ToolOutput { session, call_id: call_id.into(), text: text.into() }, None)
        });
    }

    pub fn closing(&self, lease: &Lease, undelivered: Vec<Waiting>) {
        let session = lease.header.id.clone();
        self.observer.update(Update::Closed { session, undelivered: undelivered.clone() });
        self.tell_plugins(lease, Happening::Closed { undelivered });
    }

    /// Tells the plugins of something in a session whose lease this process holds.
    pub fn news(&self, id: &SessionId, news: News) {
        self.live.with_lease(id, |lease| self.tell_plugins(lease, Happening::Other(news)));
    }

    pub fn tell_plugins(&self, lease: &Lease, happening: Happening) {
        self.plugins.notify(&lease.call, now(), &happening);
    }

    /// Announces what `change` does to the running turn, unless its session has been closed.
    fn with_open_turn(
        &self,
        id: &SessionId,
        change: impl FnOnce(&mut LiveTurn, SessionId) -> (Update, Option<Happening>),
    ) {
        self.live.with_lease(id, |lease| {
            let Some(turn) = lease.turn.as_mut().filter(|_| !lease.is_closed) else { return };
            let (update, happening) = change(turn, id.clone());
            self.observer.update(update);
            happening.into_iter().for_each(|happening| self.tell_plugins(lease, happening));
        });
    }

    fn message(&self, lease: &mut Lease, logged: Logged<MessageEntry>) {
        let seq = logged.seq;
        let message = view_of(logged, lease.header.cut);
        let mut started = None;
        if let Some(turn) = &mut lease.turn {
            turn.streaming.message_logged(match message.parts.first() {
                Some(Part::ToolResult(result)) => Some(&result.call_id),
                _ => None,
            });
            match message.role {
                Role::User if !message.steer => {
                    turn.first_message = seq;
                    let (run, text) = (turn.run.clone(), message.text.clone());
                    started = Some(Happening::TurnStarted { run, text });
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
        self.observer
            .update(Update::Message { session: lease.header.id.clone(), message: message.into() });
        started.into_iter().for_each(|happening| self.tell_plugins(lease, happening));
    }

    fn inbox_change(&self, lease: &mut Lease, InboxChange { action, message, depth }: InboxChange) {
        let waiting = as_waiting(&message);
        lease.inbox.apply(action, message);
        let (queue, steers) = lease.inbox.queue_and_steers();
        self.observer.update(Update::Inbox {
            session: lease.header.id.clone(),
            action,
            message: waiting.clone(),
            depth,
            queue,
            steers,
        });
        let happening = Happening::Inbox { action, run: lease.run(), message: waiting, depth };
        self.tell_plugins(lease, happening);
    }

    fn turn_end(&self, lease: &mut Lease, end: TurnEnd) {
        let Some(LiveTurn { run, answer, last_words, waiter, .. }) = lease.turn.take() else {
            return;
        };
        let (outcome, turn) = (end.outcome.clone(), summary_of(end));
        if let Some(waiter) = waiter {
            waiter.answer(&turn, last_words);
        }
        self.observer.update(Update::TurnEnded { session: lease.header.id.clone(), turn });
        self.tell_plugins(lease, Happening::TurnEnded { run, outcome, answer });
    }
}
