//! Holds a turn up at its limits on steps, cost and repeats, until the user lets it go on.

use std::sync::Arc;

use sideroom_api::{Author, Error, Result, limit_advice};

use crate::LocalAgent;
use crate::question::Question;
use crate::repeats::{MOST_REPEATS, Repeats};

pub struct TurnLimits {
    agent: Arc<LocalAgent>,
    session: String,
    steps: u64,
    /// How many it had taken when the user last let it go on.
    accepted_steps: u64,
    pub repeats: Repeats,
}

impl TurnLimits {
    pub fn new(agent: Arc<LocalAgent>, session: String) -> Self {
        Self { agent, session, steps: 0, accepted_steps: 0, repeats: Repeats::default() }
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
        self.ask_to_go_on(reason).await
    }

    async fn admit_steps(&mut self) -> Result<bool> {
        let (steps, limit) = (self.steps, self.agent.limits.turn_steps.get());
        if steps - self.accepted_steps < limit {
            return Ok(true);
        }
        self.accepted_steps = steps;
        let advice = limit_advice("turn_steps", limit);
        self.ask_to_go_on(format!("the turn has taken {steps} steps, and {advice}")).await
    }

    /// A subagent spends for each turn that waits for it, and the outermost has spent the most.
    async fn admit_cost(&self) -> Result<bool> {
        let (agent, limit) = (&self.agent, self.agent.limits.turn_cost_usd);
        let payer = agent.watched_from(&self.session);
        let costs = agent.slots.with(&payer, |slot| {
            slot.turn().and_then(|turn| Some((turn.spending.cost?, turn.accepted_cost)))
        });
        let Some((cost, _)) = costs.filter(|(cost, accepted)| cost - accepted >= limit) else {
            return Ok(true);
        };
        let advice = limit_advice("turn_cost_usd", limit);
        let reason = format!("the turn has cost ${cost:.2}, and {advice}");
        let is_admitted = self.ask_to_go_on(reason).await?;
        if is_admitted {
            agent.slots.with(&payer, |slot| slot.turn_mut().map(|turn| turn.accepted_cost = cost));
        } else {
            agent.request_stop(&payer);
        }
        Ok(is_admitted)
    }

    /// Asks where the user watches. Going on widens nothing, so a subagent's posture has no say.
    async fn ask_to_go_on(&self, reason: String) -> Result<bool> {
        let agent = &self.agent;
        let (call, session) = agent.call_for(&agent.watched_from(&self.session), Author::Host)?;
        if agent.approvals.why_nobody_answers(&session).is_some() {
            return Err(Error::TooMany(reason));
        }
        let question = Question::about_going_on(&reason, session.id != self.session);
        Ok(agent.seek_approval(&call, &session, question).await.is_ok())
    }
}
