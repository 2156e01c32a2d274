//! Runs turns: asks the model, runs the tools that it calls, and asks again until it calls none.

mod limits;
mod prompt;
mod repeats;
mod request;
mod step;

use std::convert::Infallible;
use std::sync::Arc;
use std::time::{Duration, Instant};

use sideroom_api::{Attributed, Author, CutShort, Level, Limits, Outcome, Result, SessionId};
use sideroom_models::Finish;
use sideroom_protocol::Notice;
use sideroom_store::{Batch, Entry, Store};
use sideroom_tools::Toolbox;
use tokio_util::sync::CancellationToken;
use tracing::Instrument;

use self::limits::TurnLimits;
pub use self::request::Requester;
use self::step::StepEnd;
pub use self::step::StepRunner;
use crate::approvals::Approvals;
use crate::calls::Calls;
use crate::journal::{TurnLogs, in_model_call};
use crate::models::cut_short;
use crate::notices::{Notices, from_plugin};
use crate::session::{LiveSessions, SessionEditor};

/// How often a turn saves what it has streamed, and so how much of that a crash can lose.
const SAVE_INTERVAL: Duration = Duration::from_secs(1);

/// How many steps in a row may have only refused calls. A model that insists would go on for good.
const REFUSED_STEPS_ALLOWED: usize = 3;

const CUT_OFF: &str = "Not run: your reply was cut off at the output limit, so its calls may be incomplete. Do the work in smaller pieces.";
const REFUSED: &str = "Not run: the provider refused to finish this reply.";

pub struct TurnRunner {
    pub store: Arc<Store>,
    pub live: Arc<LiveSessions>,
    pub editor: Arc<SessionEditor>,
    pub calls: Arc<Calls>,
    pub requester: Requester,
    pub steps: StepRunner,
    pub approvals: Arc<Approvals>,
    pub notices: Arc<Notices>,
    pub toolbox: Arc<Toolbox>,
    pub turn_logs: Arc<TurnLogs>,
    pub limits: Limits,
}

impl TurnRunner {
    /// Runs the turn that an edit has begun, in the background, and ends it however it goes.
    pub fn start(self: Arc<Self>, id: SessionId, stop: CancellationToken) {
        let span = tracing::info_span!("turn", session = %id);
        tokio::spawn(self.drive(id, stop).instrument(span));
    }

    async fn drive(self: Arc<Self>, id: SessionId, stop: CancellationToken) {
        let (runner, session, started) = (self.clone(), id.clone(), Instant::now());
        let ended = self.live.with_turn(&id, |turn| turn.ended.clone().drop_guard());
        // In a task of its own, so that even a panic ends the turn and frees the session.
        let turn = tokio::spawn(async move { runner.run(&session, &stop).await }.in_current_span());
        let joined = tokio::select! {
            joined = turn => joined,
            never = self.keep_saving_streamed(&id), if !id.is_ephemeral() => match never {},
        };
        let failed = |error| (Outcome::Failed { error }, None);
        let (outcome, cut_short) = match joined {
            Ok(ran) => ran.unwrap_or_else(|error| failed(error.to_string())),
            Err(panic) => failed(format!("a bug in Sideroom ended the turn: {panic}")),
        };
        let has_failed = matches!(outcome, Outcome::Failed { .. });
        tracing::info!(has_failed, took = ?started.elapsed(), "the turn ended");
        self.toolbox.end_turn(&id);
        self.turn_logs.end_turn(&id).await;
        let end = self.editor.edit_even_if_closed(&id, move |edit| {
            edit.end_turn(outcome, cut_short);
            Ok(())
        });
        // The turn holds the lease, so the edit cannot be refused.
        let _ = end.await;
        drop(ended);
    }

    async fn run(
        &self,
        id: &SessionId,
        stop: &CancellationToken,
    ) -> Result<(Outcome, Option<CutShort>)> {
        let (mut requests, mut limits) = (self.requester.for_turn(id)?, TurnLimits::new(self, id));
        let (mut refused_steps, mut rounds, mut cut) = (0, 0, None);
        while refused_steps < REFUSED_STEPS_ALLOWED {
            if !stop.run_until_cancelled(limits.admit_step()).await.unwrap_or(Ok(false))? {
                return Ok((Outcome::Stopped, None));
            }
            let Some(reply) = stop.run_until_cancelled(requests.ask()).await.transpose()? else {
                return Ok((Outcome::Stopped, None));
            };
            let (finish, calls) = (reply.finish, self.steps.log_reply(id, reply).await?);
            cut = cut_short(finish);
            match cut.map(|cut| warning(id, cut.explanation())) {
                Some(notice) if calls.is_empty() => self.notices.show(notice.listed()),
                Some(notice) if finish == Finish::Refused => self.notices.show(notice),
                _ => {}
            }
            let end = match finish {
                _ if calls.is_empty() => StepEnd::Concluded,
                Finish::Complete => {
                    self.steps.run_calls(id, calls, stop, &mut limits.repeats).await?
                }
                Finish::OutputLimit => self.steps.refuse(id, calls, CUT_OFF).await?,
                Finish::Refused => self.steps.refuse(id, calls, REFUSED).await?,
            };
            if end == StepEnd::Concluded {
                // Asking a provider again for what it has refused would only use up the turn's steps.
                let goes_on = finish != Finish::Refused && self.follow_up(id, rounds, stop).await?;
                if !goes_on {
                    return Ok((Outcome::Completed, cut));
                }
                rounds += 1;
            }
            if stop.is_cancelled() {
                return Ok((Outcome::Stopped, None));
            }
            refused_steps = if end == StepEnd::AllRefused { refused_steps + 1 } else { 0 };
        }
        let why =
            "The turn was ended, as all of the model's calls were refused three times in a row.";
        self.notices.show(warning(id, why));
        Ok((Outcome::Completed, cut))
    }

    /// Logs the messages with which plugins keep a finished turn going. Returns false if the turn is
    /// complete, which it is not if a stop has cut a hook short.
    async fn follow_up(
        &self,
        id: &SessionId,
        rounds: u32,
        stop: &CancellationToken,
    ) -> Result<bool> {
        let (call, _) = self.calls.for_session(id, Author::Host)?;
        let answer = self.live.with_turn(id, |turn| turn.last_words.clone()).unwrap_or_default();
        let asking = in_model_call(id, self.steps.plugins.before_turn_end(&call, &answer, rounds));
        let messages = tokio::select! {
            biased;
            messages = asking => messages,
            () = stop.cancelled() => return Ok(true),
        };
        if messages.is_empty() {
            return Ok(false);
        }
        let mut batch = Batch::default();
        for Attributed { plugin, mut text } in messages {
            self.toolbox.mask(&mut text);
            let message = Entry::Message(from_plugin(&plugin, None, &text));
            batch.push(Author::Plugin(plugin), message);
        }
        self.editor.append(id, batch).await.map(|()| true)
    }

    async fn keep_saving_streamed(&self, id: &SessionId) -> Infallible {
        loop {
            tokio::time::sleep(SAVE_INTERVAL).await;
            let (live, id) = (self.live.clone(), id.clone());
            // The piece is taken on the store's thread, so that no message is logged in between.
            let save = self.store.write(move |writer| {
                let unsaved = live.with_lease(&id, |lease| {
                    lease.turn.as_mut().filter(|_| !lease.is_closed)?.streaming.take_unsaved()
                });
                let saved = unsaved.flatten().map_or(Ok(()), |it| writer.save_streamed(&id, it));
                saved.inspect_err(|_| _ = live.with_turn(&id, |turn| turn.streaming.save_anew()))
            });
            // A failed save is tried again. If the cause lasts, the turn's next entry reports it.
            let _ = save.await;
        }
    }
}

fn warning(session: &SessionId, text: &str) -> Notice {
    Notice::new(Level::Warning, text).in_session(session)
}
