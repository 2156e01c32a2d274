//! Takes a scenario's steps in turn.

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::{Result, anyhow, bail};
use sideroom_core::{Host, OFFLINE, Options};
use sideroom_protocol::Screen;
use sideroom_protocol::{NewSession, SessionId};
use sideroom_runtime::Package;
use sideroom_terminal::progress;

use super::files;
use super::format::{Scenario, Step, StepPlace};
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
    pub names: Names,
    session: String,
    /// What the plugin has asked a client to remember, by session. The new-session page has none.
    pub view_states: BTreeMap<Option<SessionId>, String>,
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
    let mut player = Player {
        scenario,
        package,
        options,
        verbose,
        trial,
        grounds,
        names,
        session: String::new(),
        view_states: BTreeMap::new(),
    };
    let played = player.play().await;
    player.trial.host.shut_down().await;
    played
}

impl Player<'_> {
    async fn play(&mut self) -> Result<()> {
        self.start_session().await?;
        let scenario = self.scenario;
        for (name, token) in &scenario.tokens {
            let (_, account) =
                self.trial.host.accounts().find(self.trial.plugin.name(), Some(name))?;
            account.use_token(token.clone()).await?;
        }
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
            self.trial.host.shut_down().await;
            let settings = self.names.fill(&self.scenario.settings)?;
            self.trial =
                self.grounds.open(self.package, settings, self.options, self.verbose).await?;
        }
        if step.new_session {
            self.start_session().await?;
        }
        step.write.iter().try_for_each(|files| files::write(&self.grounds, files))
    }

    async fn start_session(&mut self) -> Result<()> {
        let new = NewSession {
            model: Some(self.scenario.model.as_deref().unwrap_or(OFFLINE).into()),
            mode: Some(self.scenario.mode),
            ..NewSession::in_workspace(self.grounds.workspace.clone())
        };
        let session = self.trial.host.sessions().create(new).await?;
        self.go_to(&session.id);
        Ok(())
    }

    pub fn go_to(&mut self, session: &str) {
        self.session = session.into();
        self.names.set("session", session);
    }

    pub fn log(&self) -> String {
        self.trial.host.plugins().recent_log(self.trial.plugin.name()).unwrap_or_default()
    }

    /// The host, in the scenario's language.
    pub fn host(&self) -> Host {
        self.trial.host.in_locale(self.scenario.locale.as_deref().unwrap_or("en"))
    }

    pub fn session_of(&self, step: &Step) -> SessionId {
        step.session.as_deref().unwrap_or(&self.session).into()
    }

    pub fn screen_of(&self, step: &Step) -> Screen {
        let session = matches!(step.place, StepPlace::Session).then(|| self.session_of(step));
        let state = self.view_states.get(&session).cloned();
        let states =
            state.map(|state| (self.trial.plugin.name().into(), state)).into_iter().collect();
        let workspace = Some(self.grounds.workspace.display().to_string());
        Screen { session, workspace, states, draft: Some(step.draft.clone().unwrap_or_default()) }
    }
}
