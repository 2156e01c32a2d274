//! Holds a turn up at its limits on steps, cost and repeats, until the user lets it go on.

use sideroom_api::{Author, Error, Result, SessionId, limit_advice};

use super::TurnRunner;
use super::repeats::{MOST_REPEATS, Repeats};
use crate::approvals::Question;

pub struct TurnLimits<'a> {
    runner: &'a TurnRunner,
    session: &'a SessionId,
    steps: u64,
    /// How many steps the turn had taken when the user last let it go on.
    accepted_steps: u64,
    pub repeats: Repeats,
}

impl<'a> TurnLimits<'a> {
    pub fn new(runner: &'a TurnRunner, session: &'a SessionId) -> Self {
        Self { runner, session, steps: 0, accepted_steps: 0, repeats: Repeats::default() }
    }

    /// Returns whether the next step may be taken. The error is for a limit with nobody to ask.
    pub async fn admit_step(&mut self) -> Result<bool> {
        let is_admitted =
            self.admit_repeats().await? && self.admit_steps().await? && self.admit_cost().await?;
        self.steps += 1;
        Ok(is_admitted)
    }

    async fn admit_repeats(&mut self) -> Result<bool> {
        let Some(tool) = self.repeats.stuck_on() else { return Ok(true) };
        let reason = format!(
            "the model's call of `{tool}` has given the same result {MOST_REPEATS} times in a row; tell it what to do instead, or try another model"
        );
        self.repeats.start_anew();
        let _alone = self.runner.approvals.wait_in_line(self.session).await;
        self.ask_to_go_on(reason).await
    }

    async fn admit_steps(&mut self) -> Result<bool> {
        let (steps, limit) = (self.steps, self.runner.limits.turn_steps.get());
        if steps - self.accepted_steps < limit {
            return Ok(true);
        }
        self.accepted_steps = steps;
        let advice = limit_advice("turn_steps", limit);
        let _alone = self.runner.approvals.wait_in_line(self.session).await;
        self.ask_to_go_on(format!("the turn has taken {steps} steps, and {advice}")).await
    }

    /// A subagent spends for each turn that waits for it, and the outermost has spent the most.
    async fn admit_cost(&self) -> Result<bool> {
        let (live, limit) = (&self.runner.live, self.runner.limits.turn_cost_usd);
        let payer = live.watched_from(self.session);
        let cost_past_limit = || {
            live.with_turn(&payer, |turn| {
                turn.spending.cost.filter(|it| it - turn.accepted_cost >= limit)
            })?
        };
        if cost_past_limit().is_none() {
            return Ok(true);
        }
        let _alone = self.runner.approvals.wait_in_line(self.session).await;
        // Another subagent may have asked meanwhile.
        let Some(cost) = cost_past_limit() else { return Ok(true) };
        let advice = limit_advice("turn_cost_usd", limit);
        let is_admitted =
            self.ask_to_go_on(format!("the turn has cost ${cost:.2}, and {advice}")).await?;
        if is_admitted {
            live.with_turn(&payer, |turn| turn.accepted_cost = cost);
        } else {
            live.request_stop(&payer);
        }
        Ok(is_admitted)
    }

    /// Asks where the user watches. Going on widens nothing, so a subagent's posture has no say.
    async fn ask_to_go_on(&self, reason: String) -> Result<bool> {
        let TurnRunner { calls, live, approvals, .. } = self.runner;
        let (call, session) = calls.for_session(&live.watched_from(self.session), Author::Host)?;
        if approvals.why_nobody_answers(&session).is_some() {
            return Err(Error::TooMany(reason));
        }
        let question = Question::about_going_on(&reason, session.id != *self.session);
        Ok(approvals.ask(&call, &session, question).await.is_ok())
    }
}
