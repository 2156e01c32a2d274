use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Context;
use serde_json::value::RawValue;
use serde_json::{Map, Value};
use sideroom_agent::{LocalAgent, Models, OFFLINE, Observer, Setup};
use sideroom_api::{Agent, Author, Call, Error, Failure, Header, Posture, Settings, expand_home};
use sideroom_runtime::{Place, RemoteTarget, Runtime, Tracer};
use sideroom_view::{Interaction, Reaction};

use crate::Options;
use crate::config::{self, Config};
use crate::plugins::Plugins;

pub struct Host {
    pub agent: Arc<LocalAgent>,
    pub runtime: Runtime,
    pub mcp: Arc<sideroom_mcp::Servers>,
    pub observer: Arc<dyn Observer>,
    pub home: PathBuf,
    pub config: Config,
    pub options: Options,
    /// The user's, for a front end that knows no better.
    pub locale: Arc<str>,
    pub(crate) plugins: Plugins,
}

/// What a host for trying out a plugin does differently.
#[derive(Default)]
pub struct Launch {
    /// In place of the user's.
    pub home: Option<PathBuf>,
    pub tracer: Option<Tracer>,
}

impl Host {
    /// `can_ask`: the front end lets the user answer approvals.
    pub async fn open(
        options: &Options,
        observer: Arc<dyn Observer>,
        can_ask: bool,
    ) -> anyhow::Result<Arc<Self>> {
        Self::open_with(options, observer, can_ask, Launch::default()).await
    }

    pub async fn open_with(
        options: &Options,
        observer: Arc<dyn Observer>,
        can_ask: bool,
        launch: Launch,
    ) -> anyhow::Result<Arc<Self>> {
        let home = launch.home.map_or_else(config::home, Ok)?;
        let config = Config::load(&home)?;
        let runtime = Runtime::new(home.join("cache"), config.limits);
        if let Some(tracer) = launch.tracer {
            runtime.trace(tracer);
        }
        let locale = system_locale();
        let models = Models::new(config.providers.clone());
        let mcp = crate::mcp::servers(&home, &config, &models, observer.clone());
        let agent = LocalAgent::open(Setup {
            home: home.clone(),
            limits: config.limits,
            models,
            confinement: config.confinement,
            plugins: Arc::new(runtime.clone()),
            external_tools: Some(mcp.clone()),
            observer: observer.clone(),
            can_ask,
            locale: locale.clone(),
        })?;
        let (options, plugins) = (options.clone(), Plugins::new(&home, &config.limits));
        let host = Self { agent, runtime, mcp, observer, home, config, options, locale, plugins };
        host.load_plugins().await?;
        Ok(Arc::new(host))
    }

    /// That of `--workspace`, else the current folder. Canonical.
    pub fn workspace(&self) -> anyhow::Result<PathBuf> {
        let given = expand_home(self.options.workspace.as_deref().unwrap_or(Path::new(".")));
        let folder = std::path::absolute(given)
            .context("cannot find the workspace; give one with --workspace")?;
        self.agent.resolve_folder(&folder).context("cannot use the workspace")
    }

    /// The error is the advice on how to add one.
    pub fn default_model(&self) -> Result<String, String> {
        match self.options.model.as_ref().or(self.config.model.as_ref()) {
            Some(model) => self.check_model(model).map(|()| model.clone()),
            None => self.agent.models().default_model().map_err(|advice| advice.to_string()),
        }
    }

    pub fn check_model(&self, model: &str) -> Result<(), String> {
        self.agent.check_model(model).map_err(|error| error.to_string())
    }

    /// Those that are set up, the default and the plugins' included.
    pub fn known_models(&self) -> Vec<String> {
        let (mut models, default) = (self.agent.models().known(), self.default_settings().model);
        models.extend(self.runtime.models());
        if !models.contains(&default) {
            models.insert(0, default);
        }
        models
    }

    /// For the menu of a session, whose own model need not be a known one.
    pub fn models_beside(&self, current: &str) -> Vec<String> {
        let mut models = self.known_models();
        if !models.iter().any(|model| model == current) {
            models.insert(0, current.into());
        }
        models
    }

    /// For a new session. With no usable model, it is on `offline`.
    pub fn default_settings(&self) -> Settings {
        let mode = self.options.sandbox.unwrap_or(self.config.sandbox);
        Settings {
            model: self.default_model().unwrap_or_else(|_| OFFLINE.into()),
            effort: self.options.effort.clone().or_else(|| self.config.effort.clone()),
            posture: Posture { mode, approval: self.config.approval, ..Posture::default() },
            message_bytes: None,
        }
    }

    /// A call that the user has caused.
    pub fn user_call(&self, session: Option<Header>, locale: &Arc<str>) -> Arc<Call> {
        Arc::new(Call { locale: locale.clone(), ..self.agent.call(session, Author::User) })
    }

    pub async fn run_remote(
        &self,
        target: RemoteTarget,
        mut body: Map<String, Value>,
        locale: &Arc<str>,
    ) -> Result<Box<RawValue>, Failure> {
        body.extend(target.parameters.into_iter().map(|(name, value)| (name, value.into())));
        let named = target.session_field.and_then(|field| body.get(&field)?.as_str());
        let session = match named.map(|id| self.agent.header(id)) {
            // The plugin says in its own words that there is no such session.
            None | Some(Err(Error::NotFound(_))) => None,
            Some(found) => Some(found?),
        };
        let call = self.user_call(session, locale);
        let answer =
            self.runtime.run_remote(&call, &target.name, &Value::Object(body).to_string()).await;
        self.agent.recheck_jobs().await;
        answer
    }

    pub async fn act(
        &self,
        call: &Arc<Call>,
        plugin: &str,
        place: &Place,
        interaction: &Interaction,
    ) -> Result<Reaction, Failure> {
        let reaction = self.runtime.act(call, plugin, place, interaction).await;
        self.agent.recheck_jobs().await;
        reaction
    }
}

fn system_locale() -> Arc<str> {
    let tag = sys_locale::get_locale().filter(|tag| !matches!(tag.as_str(), "C" | "POSIX"));
    tag.as_deref().unwrap_or("en").into()
}
