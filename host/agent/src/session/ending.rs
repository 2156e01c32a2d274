//! Ends a turn in the log, however it ended, so that the next request is well formed.

use sideroom_api::{Author, CutShort, Outcome, Result, Role, RunId, Seq, SessionId, Usage};
use sideroom_protocol::{Spending, TurnSummary};
use sideroom_store::{Batch, Durability, Entry, Kind, Logged, Reader, StreamedText, TurnEnd};

use super::{SessionEdit, open_step};
use crate::inbox::Ending;

const INTERRUPTED: &str = "Sideroom was interrupted during this turn";
const OUTCOME_UNKNOWN: &str = "Outcome unknown: Sideroom was interrupted, and this call may or may \
    not have run. Check its effects before you try it again.";
const NOT_RUN: &str = "The turn was stopped before this call ran.";

impl SessionEdit<'_> {
    /// Ends the running turn, and starts the next if the queue goes on.
    pub fn end_turn(&self, outcome: Outcome, cut_short: Option<CutShort>) {
        let ending = self.with_lease(|lease| {
            if lease.is_closed {
                lease.turn = None;
            }
            let turn = lease.turn.as_ref()?;
            let Spending { usage, cost, context_tokens, context_window } = turn.spending;
            let (run, interrupted) = (turn.run.clone(), false);
            let end = TurnEnd {
                run,
                outcome,
                interrupted,
                cut_short,
                usage,
                cost,
                context_tokens,
                context_window,
            };
            Some((end, turn.streaming.unlogged()))
        });
        let Some((end, unlogged)) = ending else { return };
        let mut inbox = self.inbox();
        if unlogged.answer().is_some() {
            inbox.progressed();
        }
        let effects = inbox.end_turn(Ending::from(&end.outcome));
        let stored = closing_entries(self.writer, &self.header.id, end.clone(), &unlogged)
            .and_then(|batch| self.commit(self.plan(inbox, effects, batch)?, Durability::Synced));
        if let Err(error) = stored {
            // The next lease mends the log, as after a crash.
            let end = TurnEnd { outcome: Outcome::Failed { error: error.to_string() }, ..end };
            let unstored = Batch::of(Author::Host, Entry::TurnEnded(end)).numbered_after(0);
            self.with_lease(|lease| self.announcer().entries(lease, unstored));
        }
    }
}

/// The entries that end a turn whose process has died.
pub fn interrupted(store: &Reader, id: &SessionId, run: RunId) -> Result<Batch> {
    let end = TurnEnd {
        run,
        outcome: Outcome::Failed { error: INTERRUPTED.into() },
        interrupted: true,
        cut_short: None,
        usage: Usage::default(),
        cost: None,
        context_tokens: 0,
        context_window: None,
    };
    closing_entries(store, id, end, &store.streamed(id)?)
}

pub fn summary_of(end: TurnEnd) -> TurnSummary {
    let TurnEnd {
        run,
        outcome,
        interrupted,
        cut_short,
        usage,
        cost,
        context_tokens,
        context_window,
    } = end;
    let spending = Spending { usage, cost, context_tokens, context_window };
    TurnSummary { run, outcome, interrupted, cut_short, spending }
}

/// Gives each call that has no result one, lets what the finished calls left for later follow those,
/// and keeps what the user has seen of an answer or of a call's output.
fn closing_entries(
    store: &Reader,
    id: &SessionId,
    end: TurnEnd,
    unlogged: &StreamedText,
) -> Result<Batch> {
    let mut batch = Batch::default();
    if let Some(step) = open_step(store, id, Seq::MAX)? {
        let why = if end.outcome == Outcome::Stopped { NOT_RUN } else { OUTCOME_UNKNOWN };
        for call_id in step.unanswered {
            let text = match unlogged.output_of(&call_id) {
                Some(output) => format!("{why}\nThe last that it printed:\n{output}"),
                None => why.into(),
            };
            batch.push(Author::Host, Entry::result(call_id, text, true));
        }
        let deferred = store.newest(id, Kind::Deferred, step.seq..Seq::MAX, usize::MAX, Some)?;
        for Logged { author, entry, .. } in deferred.into_iter().rev() {
            if let Entry::Deferred(mut follow_up) = entry {
                store.load_images(&mut follow_up.message.parts)?;
                batch.push(author, Entry::Message(follow_up));
            }
        }
    }
    if let Some(answer) = unlogged.answer() {
        batch.push(Author::Model, Entry::text(Role::Assistant, answer));
    }
    batch.push(Author::Host, Entry::TurnEnded(end));
    Ok(batch)
}
