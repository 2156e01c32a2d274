//! Does what a step says, as its user and their client would.

use serde_json::{Value, json};
use sideroom_protocol::view::{Action, Interaction, Open, Show};
use sideroom_protocol::{
    AnswerForm, ApprovalRequest, Decision, Failure, Outgoing, Remember, Sent, TextSource, Update,
};

use super::format::{Awaited, Step};
use super::player::Player;
use crate::recorder::Record;

impl Player<'_> {
    pub async fn act_and_settle(&mut self, step: &Step) -> Result<Value, Failure> {
        let (host, recorder) = (self.trial.host.clone(), self.trial.recorder.clone());
        let mut acting = Box::pin(async {
            let returned = self.act(step).await;
            if let (Ok(_), Some(awaited)) = (&returned, step.wait) {
                recorder
                    .wait_for(|update| match awaited {
                        Awaited::Turn => matches!(update, Update::TurnEnded { .. }),
                        Awaited::Notice => matches!(update, Update::Notice(_)),
                    })
                    .await;
            }
            host.settle().await;
            returned
        });
        let mut replied = 0;
        loop {
            tokio::select! {
                returned = &mut acting => return returned,
                () = recorder.approval_requested.notified() => {}
            }
            let is_left = |it: &ApprovalRequest| step.unanswered && it.expires_at.is_some();
            for request in host.approvals().pending().into_iter().filter(|it| !is_left(it)) {
                host.approvals()
                    .answer_or_refuse(&request.id, decision_on(&request, step, &mut replied))
                    .await?;
            }
        }
    }

    async fn act(&mut self, step: &Step) -> Result<Value, Failure> {
        let (host, session) = (self.host(), self.session_of(step));
        if let Some(text) = &step.send {
            let typed = Outgoing::new(text.clone(), TextSource::Typed);
            if let Sent::Command { output } = host.inbox().send(&session, typed).await? {
                return Ok(output.into());
            }
        } else if let Some(tool) = &step.tool {
            let arguments = Value::Object(step.arguments.clone().unwrap_or_default());
            let order = Outgoing::new(format!("call {tool} {arguments}"), TextSource::Foreign);
            host.inbox().send(&session, order).await?;
        } else if let Some(name) = &step.remote {
            let (remote, body) = (host.extensions().remote_named(name)?, step.body.clone());
            return Ok(json!(
                host.extensions().run_remote(remote, body.unwrap_or_default()).await?
            ));
        } else if let Some(name) = &step.act {
            let interaction = Interaction {
                action: Action { name: name.clone(), target: step.target.clone() },
                values: step.values.clone().unwrap_or_default(),
                selection: step.selection.clone(),
                message: step.message.clone(),
            };
            let (screen, plugin) = (self.screen_of(step), self.trial.plugin.name());
            let shown = screen.session.clone();
            let reaction = host.extensions().interact(plugin, screen, &interaction).await?;
            self.view_states.extend(reaction.state.clone().map(|state| (shown, state)));
            if let Some(id) = &reaction.open_session {
                self.go_to(id);
            }
            return Ok(json!(reaction));
        } else if let Some(word) = &step.complete {
            let found = host.extensions().complete(self.screen_of(step), word).await?;
            return match found.errors.first() {
                Some(error) => Err(Failure::new(500, "failed", error.clone())),
                None => Ok(json!(found.suggestions)),
            };
        }
        Ok(Value::Null)
    }

    /// Does what a client would on hearing this.
    pub fn follow(&mut self, record: &Record) {
        let is_fork =
            |id| self.trial.host.sessions().summary(id).is_ok_and(|it| it.owner.is_some());
        let fork = record.updates.iter().rev().find_map(|update| match update {
            Update::TurnStarted { session, .. } if is_fork(session) => Some(session),
            _ => None,
        });
        fork.inspect(|fork| self.names.set("fork", fork));
        for update in &record.updates {
            match update {
                Update::ViewOpen(Open { session, .. }) => self.go_to(session),
                Update::ViewShow(Show { plugin, session, state: Some(state), .. })
                    if plugin == self.trial.plugin.name() =>
                {
                    self.view_states.insert(Some(session.as_str().into()), state.clone());
                }
                _ => {}
            }
        }
    }
}

fn decision_on(request: &ApprovalRequest, step: &Step, replied: &mut usize) -> Decision {
    let given = match request.form {
        Some(AnswerForm::Choose { .. } | AnswerForm::Input) => {
            *replied += 1;
            step.reply.as_ref().and_then(|it| it.nth(*replied - 1)).cloned().map(Decision::saying)
        }
        _ => step.approve.then(|| Decision::yes(Remember::Once)),
    };
    given.unwrap_or(Decision::NO)
}
