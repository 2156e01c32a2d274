use std::path::{Path, PathBuf};

use anyhow::Context;
use sideroom_agent::Agent;
use sideroom_api::{Mode, Posture, SessionSettings, expand_home};
use sideroom_models::OFFLINE;

use crate::config::Config;
use crate::{Host, Options};

/// What a new session gets from the command line and config.toml, and the models to choose from.
pub struct Defaults<'a>(pub(crate) &'a Host);

impl Defaults<'_> {
    /// The canonical folder of `--workspace`, or else the current one.
    pub fn workspace(&self) -> anyhow::Result<PathBuf> {
        workspace(&self.0.parts.agent, &self.0.parts.options)
    }

    /// The error is the advice on how to add a model. New sessions are then on `offline`.
    pub fn model(&self) -> Result<String, String> {
        let parts = &self.0.parts;
        match parts.options.model.as_ref().or(parts.config.model.as_ref()) {
            Some(model) => self.check_model(model).map(|()| model.clone()),
            None => parts.agent.models.providers().default_model().map_err(|it| it.to_string()),
        }
    }

    pub fn model_or_offline(&self) -> String {
        self.model().unwrap_or_else(|_| OFFLINE.into())
    }

    pub fn effort(&self) -> Option<String> {
        self.0.parts.options.effort.clone().or_else(|| self.0.parts.config.effort.clone())
    }

    pub fn mode(&self) -> Mode {
        self.0.parts.options.sandbox.unwrap_or(self.0.parts.config.sandbox)
    }

    pub fn config_file(&self) -> PathBuf {
        Config::file(&self.0.parts.home)
    }

    /// The models that are set up, with the default and the plugins' own.
    pub fn known_models(&self) -> Vec<String> {
        let mut models = self.0.parts.agent.models.providers().known();
        models.extend(self.0.runtime().models());
        with_first(models, self.model_or_offline())
    }

    /// The models for the menu of a session, whose own need not be a known one.
    pub fn models_beside(&self, current: &str) -> Vec<String> {
        with_first(self.known_models(), current.into())
    }

    pub(crate) fn check_model(&self, model: &str) -> Result<(), String> {
        // A plugin may provide it.
        self.0.registry();
        self.0.parts.agent.models.check(model).map_err(|error| error.to_string())
    }

    pub(crate) fn settings(&self) -> SessionSettings {
        let (mode, approval) = (self.mode(), self.0.parts.config.approval);
        let posture = Posture { mode, approval, ..Posture::default() };
        SessionSettings::new(self.model_or_offline(), self.effort(), posture)
    }
}

pub fn workspace(agent: &Agent, options: &Options) -> anyhow::Result<PathBuf> {
    let given = expand_home(options.workspace.as_deref().unwrap_or(Path::new(".")));
    let folder = std::path::absolute(given)
        .context("cannot find the workspace; give one with --workspace")?;
    agent.folders.existing(&folder).context("cannot use the workspace")
}

/// Puts `model` first, unless it is among them already.
fn with_first(mut models: Vec<String>, model: String) -> Vec<String> {
    if !models.contains(&model) {
        models.insert(0, model);
    }
    models
}
