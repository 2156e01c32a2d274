//! A session as this client follows it: a snapshot, and the updates since.

use std::mem::take;
use std::ops::Range;
use std::path::Path;
use std::time::Instant;

use sideroom_core::Host;
use sideroom_protocol::{
    ImageForm, Level, MessagePage, MessageView, Outcome, Page, Result, Role, SessionId,
    SessionSummary, Spending, TurnSummary, Update, Waiting,
};

use crate::card_coverage::CardCoverage;
use crate::event::Events;
use crate::transcript::{Body, Transcript};
use crate::words::{Words, dollars, fill, rounded};

const MESSAGES_PER_PAGE: usize = 100;

pub struct Conversation {
    pub summary: SessionSummary,
    pub transcript: Transcript,
    pub cards: CardCoverage,
    pub queue: Vec<Waiting>,
    pub steers: Vec<Waiting>,
    pub running_since: Option<Instant>,
    /// What the latest request and its answer held. 0 if that is not known.
    pub tokens: u64,
    pub context_window: Option<u64>,
    /// In US dollars, of the turns that have ended while it was followed.
    pub cost: Option<f64>,
    /// Earlier updates are part of the snapshot.
    first_update: u64,
    /// The id before which there are messages to load.
    more_before: Option<String>,
    shows_inherited: bool,
    has_answered: bool,
    words: &'static Words,
}

impl Conversation {
    pub fn follow(
        host: &Host,
        events: &Events,
        id: &SessionId,
        shows_inherited: bool,
    ) -> Result<Self> {
        let page = Page { before: None, limit: MESSAGES_PER_PAGE };
        let (snapshot, first_update) =
            host.sessions().snapshot(id, page, ImageForm::Link, || events.next_number())?;
        let words = Words::of(host.locale());
        let mut conversation = Self {
            running_since: snapshot.summary.running.then(Instant::now),
            summary: snapshot.summary,
            transcript: Transcript::new(words),
            cards: CardCoverage::default(),
            queue: snapshot.queue,
            steers: snapshot.steers,
            tokens: snapshot.messages.iter().rev().find_map(tokens_of).unwrap_or(0),
            context_window: snapshot
                .last_turn
                .as_ref()
                .and_then(|turn| turn.spending.context_window),
            cost: None,
            first_update,
            more_before: None,
            shows_inherited,
            has_answered: snapshot.messages.last().is_some_and(|last| last.role != Role::User),
            words,
        };
        let is_last_turn_marked = snapshot.messages.iter().any(|it| it.turn == snapshot.last_turn);
        conversation.add_page(snapshot.messages, snapshot.has_more);
        match (snapshot.partial, snapshot.last_turn) {
            (Some(partial), _) => {
                conversation.transcript.stream(Body::Thinking, &partial.thinking);
                conversation.transcript.stream(Body::Answer, &partial.text);
                partial
                    .running
                    .iter()
                    .for_each(|call| conversation.transcript.add_output(call, ""));
                if let Some(call) = &partial.call_id {
                    conversation.transcript.add_output(call, &partial.output);
                }
            }
            (None, Some(turn)) => conversation.report(&turn, is_last_turn_marked),
            (None, None) => {}
        }
        Ok(conversation)
    }

    /// Returns whether there were earlier messages.
    pub fn load_earlier(&mut self, host: &Host) -> Result<bool> {
        let Some(before) = self.more_before.take() else { return Ok(false) };
        let page = Page::parse(Some(&before), MESSAGES_PER_PAGE)?;
        let MessagePage { messages, has_more } =
            host.sessions().messages(&self.summary.id, page, ImageForm::Link)?;
        self.add_page(messages, has_more);
        Ok(true)
    }

    /// The stretch of the log whose cards are to be fetched now.
    pub fn next_card_request(&mut self) -> Option<Range<u64>> {
        let first_loaded = || self.more_before.as_ref().and_then(|id| id.parse().ok());
        self.cards
            .next_request(|| self.transcript.id_above_view().or_else(first_loaded).unwrap_or(0))
    }

    pub fn apply(&mut self, number: u64, update: Update) {
        if number < self.first_update {
            return;
        }
        match update {
            Update::Changed(summary) => self.summary = summary,
            Update::TurnStarted { .. } => {
                self.running_since = Some(Instant::now());
                self.has_answered = false;
            }
            Update::Message { message, .. } => {
                self.tokens = tokens_of(&message).unwrap_or(self.tokens);
                if message.role == Role::Assistant {
                    self.has_answered |= !message.text.trim().is_empty();
                    self.transcript.remove_streamed();
                }
                if message.role == Role::Tool {
                    self.cards.grow();
                }
                message.id.parse().into_iter().for_each(|id| self.cards.meet_message(id));
                self.transcript.add_message(self.as_shown(*message));
            }
            Update::ViewEntry { .. } => self.cards.grow(),
            Update::Withdrawn { id, .. } => self.transcript.remove_message(&id),
            Update::Text { text, .. } => self.transcript.stream(Body::Answer, &text),
            Update::Thinking { text, .. } => self.transcript.stream(Body::Thinking, &text),
            Update::Retrying { wait_ms, cause, .. } => {
                self.transcript.remove_streamed();
                let when = fill(self.words.retrying, wait_ms.div_ceil(1000));
                self.transcript.notify(None, Level::Warning, format!("{when} {cause}"));
            }
            Update::ToolStarted { call_id, .. } => self.transcript.add_output(&call_id, ""),
            Update::ToolOutput { call_id, text, .. } => self.transcript.add_output(&call_id, &text),
            Update::Inbox { message, queue, steers, .. } => {
                let known = [vec![message], take(&mut self.queue), take(&mut self.steers)].concat();
                let with_text = |id| known.iter().find(|it| it.id == id).cloned();
                self.queue = queue.into_iter().filter_map(with_text).collect();
                self.steers = steers.into_iter().filter_map(with_text).collect();
            }
            Update::TurnEnded { turn, .. } => {
                self.running_since = None;
                self.transcript.remove_streamed();
                self.account_for(&turn.spending);
                // A notice has come already if the answer was cut short.
                self.report(&turn, turn.cut_short.is_some());
            }
            _ => {}
        }
    }

    fn add_page(&mut self, mut messages: Vec<MessageView>, mut has_more: bool) {
        if !self.shows_inherited {
            has_more &= !messages.iter().any(|message| message.inherited);
            messages.retain(|message| !message.inherited);
        }
        // Results wait for the page that holds their calls.
        if has_more && let Some(start) = messages.iter().position(|it| it.role != Role::Tool) {
            messages.drain(..start);
        }
        self.more_before = messages.first().filter(|_| has_more).map(|first| first.id.clone());
        let mut page = Transcript::new(self.words);
        messages.into_iter().for_each(|message| page.add_message(self.as_shown(message)));
        self.transcript.prepend(page);
    }

    fn as_shown(&self, mut message: MessageView) -> MessageView {
        for diff in &mut message.diffs {
            if let Ok(within) = Path::new(&diff.path).strip_prefix(&self.summary.workspace) {
                diff.path = within.display().to_string();
            }
        }
        // The user's words reach a fork through the plugin that owns it, whose panel names it already.
        if message.role == Role::User && message.plugin == self.summary.owner {
            message.plugin = None;
        }
        message
    }

    fn account_for(&mut self, spending: &Spending) {
        let (usage, words) = (spending.usage, self.words);
        self.context_window = spending.context_window;
        self.cost = spending.cost.map(|cost| cost + self.cost.unwrap_or(0.0)).or(self.cost);
        let facts = [
            Some(fill(words.tokens_in, rounded(usage.input))),
            (usage.cached_input > 0).then(|| fill(words.cached, rounded(usage.cached_input))),
            Some(fill(words.tokens_out, rounded(usage.output))),
            spending.cost.map(dollars),
        ];
        if usage.input + usage.output > 0 {
            self.transcript
                .add_footnote(facts.into_iter().flatten().collect::<Vec<_>>().join(" · "));
        }
    }

    /// For the newest turn.
    fn report(&mut self, turn: &TurnSummary, is_marked: bool) {
        if !is_marked {
            self.transcript.mark_end(turn);
        }
        let hint = match turn.outcome {
            Outcome::Completed if !self.has_answered => self.words.no_answer,
            // A command that is typed in a panel goes to the main session.
            Outcome::Failed { .. } if self.shows_inherited => self.words.retry_hint,
            _ => return,
        };
        self.transcript.notify(None, Level::Info, hint.into());
    }
}

fn tokens_of(message: &MessageView) -> Option<u64> {
    if message.summary {
        // Only the next request tells how much a compaction has freed.
        return Some(0);
    }
    message.usage.map(|usage| usage.input + usage.output).filter(|&tokens| tokens > 0)
}
