//! Does what a step says, as its user and their client would.

use serde_json::{Value, json};
use sideroom_agent::{ApprovalRequest, Decision, Remember, Update};
use sideroom_api::{Agent, AnswerForm, Author, Failure, WhenBusy};
use sideroom_core::Sent;
use sideroom_view::{Action, Interaction, Open, Show};

use super::format::{Awaited, Step};
use super::player::Player;
use crate::recorder::Record;

impl Player<'_> {
    pub async fn act_and_settle(&mut self, step: &Step) -> Result<Value, Failure> {
        let (agent, recorder) = (self.trial.host.agent.clone(), self.trial.recorder.clone());
        let mut acting = Box::pin(async {
            let returned = self.act(step).await;
            if let (Ok(_), Some(awaited)) = (&returned, step.wait) {
                recorder
                    .wait_for(|update| match awaited {
                        Awaited::Turn => matches!(update, Update::TurnEnded { .. }),
                        Awaited::Notice => matches!(update, Update::Notice { .. }),
                    })
                    .await;
            }
            agent.settle().await;
            returned
        });
        loop {
            tokio::select! {
                returned = &mut acting => return returned,
                () = recorder.approval_requested.notified() => {}
            }
            for request in agent.pending_approvals() {
                agent.answer_or_refuse(&request.id, decision_on(&request, step))?;
            }
        }
    }

    async fn act(&mut self, step: &Step) -> Result<Value, Failure> {
        let (host, session) = (self.trial.host.clone(), self.session_of(step));
        if let Some(text) = &step.send {
            if let Sent::Command { output } =
                host.send(session, text.clone(), WhenBusy::Queue, &self.locale).await?
            {
                return Ok(output.into());
            }
        } else if let Some(tool) = &step.tool {
            let arguments = Value::Object(step.arguments.clone().unwrap_or_default());
            let order = format!("call {tool} {arguments}");
            host.agent.submit(session, order, WhenBusy::Queue, Author::User)?;
        } else if let Some(name) = &step.remote {
            let body = step.body.clone().unwrap_or_default();
            let remote = host.runtime.find_remote(name)?;
            return Ok(json!(host.run_remote(remote, body, &self.locale).await?));
        } else if let Some(name) = &step.act {
            let interaction = Interaction {
                action: Action { name: name.clone(), target: step.target.clone() },
                values: step.values.clone().unwrap_or_default(),
                selection: step.selection.clone(),
                message: step.message.clone(),
            };
            let (call, place) = self.screen_of(step)?;
            let reaction = host.act(&call, self.trial.plugin.name(), &place, &interaction).await?;
            let screen = call.session.as_ref().map(|it| it.id.clone());
            self.view_states.extend(reaction.state.clone().map(|state| (screen, state)));
            if let Some(id) = &reaction.open_session {
                self.go_to(id);
            }
            return Ok(json!(reaction));
        }
        Ok(Value::Null)
    }

    /// Does what a client would on hearing this.
    pub fn follow(&mut self, record: &Record) {
        for (kind, data) in &record.frames {
            if kind == Open::FRAME
                && let Ok(Open { session, .. }) = serde_json::from_str(data)
            {
                self.go_to(&session);
            } else if kind == Show::FRAME
                && let Ok(Show { plugin, session, state: Some(state), .. }) =
                    serde_json::from_str(data)
                && plugin == self.trial.plugin.name()
            {
                self.view_states.insert(Some(session), state);
            }
        }
        for update in &record.updates {
            if let Update::TurnStarted { session, .. } = update
                && self.trial.host.agent.header(session).is_ok_and(|it| it.owner.is_some())
            {
                self.names.set("fork", session);
            }
        }
    }
}

fn decision_on(request: &ApprovalRequest, step: &Step) -> Decision {
    let given = match request.form {
        Some(AnswerForm::Choose { .. } | AnswerForm::Input) => {
            step.reply.clone().map(Decision::saying)
        }
        _ => step.approve.then(|| Decision::yes(Remember::Once)),
    };
    given.unwrap_or(Decision::NO)
}
