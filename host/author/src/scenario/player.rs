//! Takes a scenario's steps in turn.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, anyhow, bail};
use sideroom_agent::OFFLINE;
use sideroom_api::{Agent, Call};
use sideroom_core::Options;
use sideroom_core::terminal::progress;
use sideroom_runtime::{Package, Place};

use super::files;
use super::format::{Scenario, Screen, Step};
use super::judge::{judge, save};
use super::names::Names;
use super::pattern::indented;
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
    pub locale: Arc<str>,
    pub names: Names,
    session: String,
    /// What the plugin has asked a client to remember, by session. The new-session page has none.
    pub view_states: BTreeMap<Option<String>, String>,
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
    files::write(&grounds, &names.fill(&scenario.files)?)?;
    let trial = grounds.open(package, names.fill(&scenario.settings)?, options, verbose).await?;
    let locale = scenario.locale.as_deref().unwrap_or("en").into();
    let mut player = Player {
        scenario,
        package,
        options,
        verbose,
        trial,
        grounds,
        locale,
        names,
        session: String::new(),
        view_states: BTreeMap::new(),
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
            let place = format!("step {number}, at {}:{line}", scenario.file.display());
            taken.map_err(|error| anyhow!("{place}\n{}", indented(&format!("{error:#}"))))?;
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

        let outcome = self.outcome(&step, returned, record, &log_before).await?;
        if self.verbose {
            progress(&indented(&format!("{outcome:#}")));
        }
        judge(&step, &outcome)?;
        save(&step, &outcome, &mut self.names)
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
        step.write.iter().try_for_each(|files| files::write(&self.grounds, files))
    }

    fn start_session(&mut self) -> Result<()> {
        let mut settings = self.trial.host.default_settings();
        settings.model = self.scenario.model.as_deref().unwrap_or(OFFLINE).into();
        settings.posture.mode = self.scenario.mode;
        let session = self.trial.host.agent.create_session(&self.grounds.workspace, settings)?;
        self.go_to(&session.id);
        Ok(())
    }

    pub fn go_to(&mut self, session: &str) {
        self.session = session.into();
        self.names.set("session", session);
    }

    pub fn log(&self) -> String {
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
        let workspace = self.grounds.workspace.clone();
        Ok((call, Place { workspace, states: states.into_iter().collect() }))
    }
}
