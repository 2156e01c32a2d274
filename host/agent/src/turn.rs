//! One turn: ask the model, run the tools that it calls, and ask again until it calls none.

use std::sync::Arc;
use std::time::Instant;

use parking_lot::Mutex;
use sideroom_api::{
    Audience, Author, Call, Error, Header, Level, Message, Outcome, Part, Result, Role, ToolCall,
};
use sideroom_models::{Finish, Reply, Request};
use sideroom_tools::changes_nothing;
use tokio_util::sync::CancellationToken;

use crate::compaction::Keep;
use crate::context::Context;
use crate::history::History;
use crate::journal::in_model_call;
use crate::log::{Batch, Durability, Entry, MessageEntry};
use crate::notices::notice_entry;
use crate::turn_limits::TurnLimits;
use crate::{CutShort, LocalAgent, prompt};

/// For one request. A reply starts the count anew.
const COMPACTIONS_AFTER_OVERFLOW: [Keep; 2] = [Keep::RecentSteps, Keep::Nothing];

/// Of a known context window. The rest is room for the reply and for a wrong guess.
const FULL_AT_PERCENT: u64 = 85;

/// A model that only ever makes refused calls would go on for good.
const REFUSED_STEPS_ALLOWED: usize = 3;

struct Turn {
    agent: Arc<LocalAgent>,
    session: String,
    stop: CancellationToken,
    /// So that a compactor which fails is not asked at every step.
    compacts_early: bool,
    /// Of the latest reply.
    finish: Finish,
    limits: TurnLimits,
}

impl LocalAgent {
    pub(crate) async fn run_turn(
        self: Arc<Self>,
        session: String,
        stop: CancellationToken,
    ) -> (Outcome, Option<CutShort>) {
        let (limits, finish) = (TurnLimits::new(self.clone(), session.clone()), Finish::Complete);
        let mut turn = Turn { agent: self, session, stop, compacts_early: true, finish, limits };
        let outcome =
            turn.run().await.unwrap_or_else(|error| Outcome::Failed { error: error.to_string() });
        let cut_short = CutShort::of(turn.finish).filter(|_| outcome == Outcome::Completed);
        (outcome, cut_short)
    }
}

impl Turn {
    async fn run(&mut self) -> Result<Outcome> {
        let history = self.agent.histories.of(&self.agent.log.header(&self.session)?);
        let mut refused_steps = 0;
        while refused_steps < REFUSED_STEPS_ALLOWED {
            if !self
                .stop
                .run_until_cancelled(self.limits.admit_step())
                .await
                .unwrap_or(Ok(false))?
            {
                return Ok(Outcome::Stopped);
            }
            let Some(reply) = self.stop.clone().run_until_cancelled(self.ask_model(&history)).await
            else {
                return Ok(Outcome::Stopped);
            };
            let Reply { message, usage, finish } = reply?;
            self.finish = finish;
            let calls: Vec<_> = message.tool_calls().cloned().collect();
            self.record_reply(MessageEntry { usage: Some(usage), ..message.into() })?;
            if let Some(cut) = CutShort::of(finish)
                && (cut == CutShort::Refused || calls.is_empty())
            {
                self.warn(cut.explanation());
            }
            if calls.is_empty() {
                return Ok(Outcome::Completed);
            }
            let were_all_refused = match finish {
                Finish::Complete => self.run_calls(calls).await?,
                Finish::OutputLimit => self.refuse(calls, "Not run: your reply was cut off at the output limit, so its calls may be incomplete. Do the work in smaller pieces.")?,
                Finish::Refused => self.refuse(calls, "Not run: the provider refused to finish this reply.")?,
            };
            if self.stop.is_cancelled() {
                return Ok(Outcome::Stopped);
            }
            refused_steps = if were_all_refused { refused_steps + 1 } else { 0 };
        }
        self.warn(
            "The turn was ended, as all of the model's calls were refused three times in a row.",
        );
        Ok(Outcome::Completed)
    }

    async fn ask_model(&mut self, history: &Mutex<History>) -> Result<Reply> {
        let (agent, id) = (self.agent.clone(), self.session.clone());
        let (call, session) = agent.call_for(&id, Author::Host)?;
        let speaker = agent.speaker(&session.settings.model)?;
        let mut context = self.prepare(&call, &session, history).await?;
        let is_full = |context: &Context| {
            speaker
                .context_window()
                .is_some_and(|window| context.tokens() * 100 > window * FULL_AT_PERCENT)
        };
        if self.compacts_early && is_full(&context) {
            match agent.compact_context(&call, &id, &context, Keep::RecentSteps, "").await {
                Ok(()) => context = self.prepare(&call, &session, history).await?,
                Err(why) => {
                    self.warn(&format!("The context is nearly full, and was not compacted: {why}"))
                }
            }
            self.compacts_early = !is_full(&context);
        }
        let mut remedies = COMPACTIONS_AFTER_OVERFLOW.into_iter();
        loop {
            let prompt =
                context.prompt.as_ref().expect("`changes` logs a prompt where there is none");
            let effort = session.settings.effort.as_deref();
            let request =
                Request { prompt: &prompt.encoded, messages: &context.messages(), effort };
            let overflow = match agent.hear(&speaker, &call, request, Some(&id)).await {
                Err(Error::TooLarge(overflow)) => overflow,
                other => {
                    return other.inspect(|reply| agent.count_step(&id, &speaker, reply.usage));
                }
            };
            let compacted = match remedies.next() {
                Some(keep) => agent.compact_context(&call, &id, &context, keep, "").await,
                None => Err(Error::Other("it still does not fit".into())),
            };
            compacted.map_err(|why| {
                Error::Other(format!(
                    "{overflow}\nCompacting did not help: {why}. Start a new session, or choose a model with a larger context."
                ))
            })?;
            context = self.prepare(&call, &session, history).await?;
        }
    }

    /// Brings the prompt, the notices and the steers into the history.
    async fn prepare(
        &self,
        call: &Arc<Call>,
        session: &Header,
        history: &Mutex<History>,
    ) -> Result<Context> {
        let Self { agent, session: id, .. } = self;
        let current = agent.assemble_prompt(call, session).await?;
        agent.begin_step(id)?;
        let context = history.lock().catch_up(&agent.log, id)?;
        let Some(changes) = prompt::changes(session, &context, current) else { return Ok(context) };
        self.record(changes)?;
        history.lock().catch_up(&agent.log, id)
    }

    /// Returns whether all were refused. After a stop, the turn's end answers those that are left.
    async fn run_calls(&mut self, calls: Vec<ToolCall>) -> Result<bool> {
        let (agent, session, stop) = (&self.agent, &self.session, &self.stop);
        let (mut were_all_refused, mut contexts) = (true, Batch::default());
        for made in calls {
            let ToolCall { id, name, arguments } = made.clone();
            if stop.is_cancelled() {
                return Ok(false);
            }
            let (call, _) = agent.call_for(session, Author::Model)?;
            // A hook may be there to keep secrets out of the result, and a crash would bypass it.
            agent.announce_tool(session, &id, !agent.plugins.has_after_tool_hook(&call, &name));
            let mut announce = |text: &str| agent.announce_tool_output(session, &id, text);
            let started = Instant::now();
            let calling =
                agent.call_through_guards(&call, Some(&id), &name, &arguments, stop, &mut announce);
            let mut done = in_model_call(session, calling).await;
            were_all_refused &= done.was_refused;
            if let Some(advice) = self.limits.repeats.count(&made, &done.output, started.elapsed())
            {
                contexts.push(Author::Host, Entry::text(Role::Notice, advice));
            }
            let mut result = Batch::default();
            for entry in done.take_entries(id.clone()) {
                result.push(Author::Host, entry);
            }
            self.record(result)?;
            if !done.output.images.is_empty() {
                let mut shown =
                    Message::from_text(Role::Notice, format!("[From the call {id} of `{name}`]"));
                shown.parts.extend(done.output.images.into_iter().map(Part::Image));
                contexts.push(Author::Host, Entry::Message(shown.into()));
            }
            for context in done.contexts {
                let entry = notice_entry(&context.plugin, None, &context.text);
                contexts.push(Author::Plugin(context.plugin), entry);
            }
        }
        // After the last result, since nothing may come between the results of one step.
        self.record(contexts)?;
        Ok(were_all_refused)
    }

    fn refuse(&self, calls: Vec<ToolCall>, why: &str) -> Result<bool> {
        let mut batch = Batch::default();
        calls
            .into_iter()
            .for_each(|call| batch.push(Author::Host, Entry::result(call.id, why.into(), true)));
        self.record(batch).map(|()| true)
    }

    fn record_reply(&self, reply: MessageEntry) -> Result<()> {
        // No record of such calls needs to survive a power cut.
        let is_harmless = reply.message.tool_calls().all(|call| changes_nothing(&call.name));
        let durability = if is_harmless { Durability::Unsynced } else { Durability::Synced };
        self.agent.claimed(&self.session, |claim| {
            self.agent.record(
                claim,
                Batch::of(Author::Model, Entry::Message(reply)),
                durability,
            )?;
            claim.inbox.progressed();
            Ok(())
        })
    }

    fn record(&self, batch: Batch) -> Result<()> {
        self.agent
            .claimed(&self.session, |claim| self.agent.record(claim, batch, Durability::Unsynced))
    }

    fn warn(&self, text: &str) {
        self.agent.show_notice(
            None,
            Some(Audience::Session(self.session.clone())),
            Level::Warning,
            text,
        );
    }
}
