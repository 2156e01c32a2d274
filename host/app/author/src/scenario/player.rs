//! Takes a scenario's steps as its user would.

use std::collections::BTreeMap;
use std::fs;
use std::path::Component;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde_json::{Value, json};
use sideroom_agent::{Decision, OFFLINE, Remember, Update};
use sideroom_api::{Agent, AnswerForm, Author, Call, Failure, WhenBusy};
use sideroom_core::terminal::progress;
use sideroom_core::{Options, Sent};
use sideroom_runtime::{Package, Place};
use sideroom_view::{Action, Interaction, Open, Show};

use super::format::{Aspect, Awaited, Files, Names, Scenario, Screen, Step};
use super::outcome::{self, Outcome};
use super::pattern::{indented, mismatches};
use crate::recorder::Record;
use crate::trial::{Grounds, Trial};

/// Longer than any one call may take, so only a vain wait or turns that breed turns meet it.
const LONGEST_STEP: Duration = Duration::from_secs(180);

pub(super) struct Player<'a> {
    scenario: &'a Scenario,
    package: &'a Package,
    options: &'a Options,
    verbose: bool,
    pub trial: Trial,
    pub grounds: Grounds,
    locale: Arc<str>,
    names: Names,
    session: String,
    /// What the plugin has asked a client to remember, by session. The new-session page has none.
    view_states: BTreeMap<Option<String>, String>,
}

pub async fn play(
    scenario: &Scenario,
    package: &Package,
    options: &Options,
    verbose: bool,
) -> Result<()> {
    let (grounds, mut names) = (Grounds::new()?, Names::default());
    names.set("root", grounds.root.display());
    names.set("workspace", grounds.workspace.display());
    write_files(&grounds, &names.fill(&scenario.files)?)?;
    let trial = grounds.open(package, names.fill(&scenario.settings)?, options, verbose).await?;
    let locale = scenario.locale.as_deref().unwrap_or("en").into();
    let (session, view_states) = Default::default();
    let mut player = Player {
        scenario,
        package,
        options,
        verbose,
        trial,
        grounds,
        locale,
        names,
        session,
        view_states,
    };
    let played = player.play().await;
    player.trial.host.agent.shut_down().await;
    played
}

impl Player<'_> {
    async fn play(&mut self) -> Result<()> {
        self.start_session()?;
        let scenario = self.scenario;
        for (number, (line, step)) in (1..).zip(scenario.steps()) {
            let taken = tokio::time::timeout(LONGEST_STEP, self.take(step)).await;
            let taken = taken.unwrap_or_else(|_| bail!("it had not ended after three minutes"));
            taken.map_err(|error| {
                anyhow!(
                    "step {number}, at {}:{line}\n{}",
                    scenario.file.display(),
                    indented(&format!("{error:#}"))
                )
            })?;
        }
        Ok(())
    }

    async fn take(&mut self, written: &Step) -> Result<()> {
        let step = self.names.fill(written)?;
        self.prepare(&step).await?;
        let log_before = self.log();
        let returned = self.act_and_settle(&step).await;
        let record = self.trial.recorder.take();
        self.follow(&record);
        // Now that the step has named its session and its fork.
        let step = Step { expect: self.names.fill(&written.expect)?, ..step };

        let mut outcome = outcome::heard(&record);
        let returned = match (&step.tool, &outcome[&Aspect::Tools][0]) {
            (Some(_), call) if call["is-error"] == true => {
                Err(json!({ "message": call["result"] }))
            }
            (Some(_), call) if call.is_object() => Ok(call["result"].clone()),
            _ => returned.map_err(|failure| json!(failure)),
        };
        match returned {
            Ok(result) => outcome.insert(Aspect::Result, result),
            Err(error) => outcome.insert(Aspect::Error, error),
        };
        for aspect in step.aspects() {
            let found = self.look_up(aspect, &step).await.with_context(|| aspect.name())?;
            outcome.extend(found.map(|value| (aspect, value)));
        }
        let log = self.log();
        outcome.insert(Aspect::Log, log.strip_prefix(&log_before).unwrap_or(&log).into());
        outcome.insert(
            Aspect::Crashes,
            json!([record.crashes, self.trial.recorder.take().crashes].concat()),
        );
        self.judge(&step, &outcome)
    }

    /// The actions that are not the plugin's to answer.
    async fn prepare(&mut self, step: &Step) -> Result<()> {
        if step.restart {
            self.trial.host.agent.shut_down().await;
            let settings = self.names.fill(&self.scenario.settings)?;
            self.trial =
                self.grounds.open(self.package, settings, self.options, self.verbose).await?;
        }
        if step.new_session {
            self.start_session()?;
        }
        step.write.iter().try_for_each(|files| write_files(&self.grounds, files))
    }

    async fn act_and_settle(&mut self, step: &Step) -> Result<Value, Failure> {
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
                let decision = match request.form {
                    Some(AnswerForm::Choose { .. } | AnswerForm::Input) => {
                        step.reply.clone().map(Decision::saying)
                    }
                    _ => step.approve.then(|| Decision::yes(Remember::Once)),
                };
                agent.answer_or_refuse(&request.id, decision.unwrap_or(Decision::NO))?;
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
            let order = format!(
                "call {tool} {}",
                Value::Object(step.arguments.clone().unwrap_or_default())
            );
            host.agent.submit(session, order, WhenBusy::Queue, Author::User)?;
        } else if let Some(name) = &step.remote {
            let body = step.body.clone().unwrap_or_default();
            return Ok(json!(
                host.run_remote(host.runtime.find_remote(name)?, body, &self.locale).await?
            ));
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
            reaction.open_session.iter().for_each(|id| self.go_to(id));
            return Ok(json!(reaction));
        }
        Ok(Value::Null)
    }

    /// Does what a client would on hearing this.
    fn follow(&mut self, record: &Record) {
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

    fn judge(&mut self, step: &Step, outcome: &Outcome) -> Result<()> {
        let found = json!(outcome);
        if self.verbose {
            progress(&indented(&format!("{found:#}")));
        }
        for (aspect, nothing) in [(Aspect::Crashes, json!([])), (Aspect::Error, Value::Null)] {
            let (name, trouble) = (aspect.name(), &outcome[&aspect]);
            let text = trouble[0].as_str().or(trouble["message"].as_str()).unwrap_or_default();
            ensure!(
                *trouble == nothing || step.expect.contains_key(&aspect),
                "{text}\nIf that is right, add `expect.{name}`."
            );
        }
        let each = step.expect.iter().map(|(aspect, pattern)| (aspect.name(), pattern));
        let failures: Vec<_> =
            each.flat_map(|(name, pattern)| mismatches(&name, pattern, &found[&name])).collect();
        ensure!(failures.is_empty(), failures.join("\n"));
        for (name, pointer) in &step.save {
            match found.pointer(pointer) {
                Some(Value::String(text)) => self.names.set(name, text),
                None | Some(Value::Null) => {
                    bail!("there is nothing at {pointer} to save; --verbose shows what there is")
                }
                Some(other) => self.names.set(name, other),
            }
        }
        Ok(())
    }

    fn start_session(&mut self) -> Result<()> {
        let mut settings = self.trial.host.default_settings();
        settings.model = self.scenario.model.as_deref().unwrap_or(OFFLINE).into();
        settings.posture.mode = self.scenario.mode;
        let session = self.trial.host.agent.create_session(&self.grounds.workspace, settings)?;
        self.go_to(&session.id);
        Ok(())
    }

    fn go_to(&mut self, session: &str) {
        self.session = session.into();
        self.names.set("session", session);
    }

    fn log(&self) -> String {
        self.trial.host.runtime.log(&self.trial.plugin).unwrap_or_default()
    }

    pub fn session_of<'a>(&'a self, step: &'a Step) -> &'a str {
        step.session.as_deref().unwrap_or(&self.session)
    }

    pub fn call_for(&self, step: &Step) -> sideroom_api::Result<Arc<Call>> {
        let host = &self.trial.host;
        Ok(host.user_call(Some(host.agent.header(self.session_of(step))?), &self.locale))
    }

    pub fn screen_of(&self, step: &Step) -> sideroom_api::Result<(Arc<Call>, Place)> {
        let call = match step.place {
            Screen::Session => self.call_for(step)?,
            Screen::NewSession => self.trial.host.user_call(None, &self.locale),
        };
        let state = self.view_states.get(&call.session.as_ref().map(|it| it.id.clone()));
        let states = state.map(|state| (self.trial.plugin.name().into(), state.clone()));
        Ok((
            call,
            Place {
                workspace: self.grounds.workspace.clone(),
                states: states.into_iter().collect(),
            },
        ))
    }
}

fn write_files(grounds: &Grounds, files: &Files) -> Result<()> {
    for (name, text) in files {
        let mut path = std::path::PathBuf::new();
        for part in grounds.workspace.join(name).components() {
            match part {
                Component::ParentDir => _ = path.pop(),
                part => path.push(part),
            }
        }
        // The link to the compile cache, or one that a tool has made, may lead outside.
        let existing = path.ancestors().find(|it| it.symlink_metadata().is_ok());
        ensure!(
            existing
                .and_then(|it| it.canonicalize().ok())
                .is_some_and(|it| it.starts_with(&grounds.root)),
            "{name} lies outside the scenario's folders; use a path in the workspace, or one folder up"
        );
        let written = match name.ends_with('/') {
            true => fs::create_dir_all(&path),
            false => path
                .parent()
                .map_or(Ok(()), fs::create_dir_all)
                .and_then(|()| fs::write(&path, text)),
        };
        written.with_context(|| format!("cannot write {name}"))?;
    }
    Ok(())
}
