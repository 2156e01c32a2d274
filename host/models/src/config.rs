//! A `[providers.NAME]` table of config.toml.

use std::collections::BTreeMap;
use std::num::{NonZeroU32, NonZeroU64};

use serde::Deserialize;

use crate::Figures;

/// A table named `openai` or `anthropic` adjusts that built-in provider; any other adds one.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ProviderConfig {
    /// By default chat completions, but for the provider named `anthropic` and on OpenAI's host.
    pub api: Option<Api>,
    pub base_url: Option<String>,
    /// The environment variable that holds the key. Without one, no key is sent.
    pub api_key_env: Option<String>,
    /// The names to offer, the default first. Others work too.
    pub models: Vec<String>,
    /// By the model's name.
    pub model: BTreeMap<String, Figures>,
    pub max_output_tokens: Option<NonZeroU32>,
    pub retries: Option<u32>,
    pub connect_timeout_ms: Option<NonZeroU64>,
    /// How long the server may send nothing.
    pub stall_timeout_ms: Option<NonZeroU64>,
}

/// A wire format.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Api {
    /// Chat completions.
    OpenAi,
    Responses,
    Anthropic,
}
