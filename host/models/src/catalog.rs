//! From a model's name to the model.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use crate::model::Backend;
use crate::provider::{BUILT_IN, Provider};
use crate::remote::Remote;
use crate::{Model, ModelError, OFFLINE, ProviderConfig};

const HOW_TO_ADD_A_MODEL: &str = "\
no model is set up. Do one of these:
  - set ANTHROPIC_API_KEY or OPENAI_API_KEY
  - for Ollama, vLLM or llama.cpp, set OPENAI_BASE_URL and pass --model openai/NAME
  - add a [providers.NAME] table with base_url and models to config.toml
  - pass --model offline to try Sideroom on a scripted stand-in";

/// The providers of config.toml and the built-in ones.
pub struct Models {
    /// In the order in which they are tried as the default: the configured ones first.
    providers: Vec<Provider>,
}

impl Models {
    /// Reads keys and base URLs from the process's environment, once. Connects to nothing.
    pub fn new(config: BTreeMap<String, ProviderConfig>) -> Self {
        Self::with_env(config, |name| std::env::var(name).ok())
    }

    /// As [`Models::new`], in the environment that `env` looks variables up in.
    pub fn with_env(
        config: BTreeMap<String, ProviderConfig>,
        env: impl Fn(&str) -> Option<String>,
    ) -> Self {
        let env = |name: &str| {
            env(name).map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
        };
        let unconfigured: Vec<_> = BUILT_IN
            .iter()
            .filter(|built_in| !config.contains_key(built_in.name))
            .map(|built_in| (built_in.name.to_owned(), ProviderConfig::default()))
            .collect();
        let all = config.into_iter().chain(unconfigured);
        Self { providers: all.map(|(name, config)| Provider::new(name, config, &env)).collect() }
    }

    /// Whether they are set up or not.
    pub fn provider_names(&self) -> impl Iterator<Item = &str> {
        self.providers.iter().map(|provider| provider.name.as_str())
    }

    /// The first model that is set up. The error is advice on how to add one.
    pub fn default_model(&self) -> Result<String, ModelError> {
        self.offered().next().ok_or_else(|| ModelError::setup(HOW_TO_ADD_A_MODEL.into()))
    }

    /// Takes `provider/name`, where the name may hold further slashes, or `offline`.
    pub fn resolve(&self, id: &str) -> Result<Model, ModelError> {
        if id == OFFLINE {
            return Ok(Model(Backend::Offline));
        }
        let Some((provider, name)) = id.split_once('/').filter(|(_, name)| !name.is_empty()) else {
            return Err(ModelError::setup(format!(
                "{id:?} is not a model: write PROVIDER/NAME or {OFFLINE}. The providers are {}",
                self.listed_providers()
            )));
        };
        let Some(provider) = self.providers.iter().find(|known| known.name == provider) else {
            return Err(ModelError::setup(format!(
                "there is no provider {provider:?}: use one of {}, or add it under [providers] in \
                 config.toml",
                self.listed_providers()
            )));
        };
        let endpoint = provider.endpoint.clone()?;
        Ok(Model(Backend::Remote(Arc::new(Remote::new(id, name, endpoint)))))
    }

    /// The models to offer in a list: those that are set up, then `offline`.
    pub fn known(&self) -> Vec<String> {
        self.offered().chain([OFFLINE.to_owned()]).collect()
    }

    /// The environment variables that may hold a provider's key, whether they are set or not.
    pub fn secret_env(&self) -> Vec<String> {
        let built_in = BUILT_IN.iter().map(|built_in| built_in.key_env);
        let named = self.providers.iter().filter_map(|provider| provider.key_env.as_deref());
        let names: BTreeSet<_> = built_in.chain(named).collect();
        names.into_iter().map(str::to_owned).collect()
    }

    fn offered(&self) -> impl Iterator<Item = String> {
        self.providers.iter().flat_map(|provider| {
            provider.offered.iter().map(|model| format!("{}/{model}", provider.name))
        })
    }

    fn listed_providers(&self) -> String {
        self.provider_names().collect::<Vec<_>>().join(", ")
    }
}
