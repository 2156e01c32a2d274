//! Joining a provider's table, the environment and the defaults.

use std::num::NonZeroU64;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use parking_lot::Mutex;
use reqwest::Url;

use crate::published::OPENAI_HOST;
use crate::remote::Endpoint;
use crate::{Api, ModelError, ProviderConfig};

const RETRIES: u32 = 4;
const CONNECT_TIMEOUT_MS: u64 = 3_000;
/// A local model may read a long prompt for minutes before its first byte.
const STALL_TIMEOUT_MS: u64 = 300_000;

pub(crate) struct BuiltIn {
    pub name: &'static str,
    pub key_env: &'static str,
    api: Api,
    url_env: &'static str,
    url: &'static str,
}

pub(crate) static BUILT_IN: [BuiltIn; 2] = [
    BuiltIn {
        name: "anthropic",
        key_env: "ANTHROPIC_API_KEY",
        api: Api::Anthropic,
        url_env: "ANTHROPIC_BASE_URL",
        url: "https://api.anthropic.com",
    },
    BuiltIn {
        name: "openai",
        key_env: "OPENAI_API_KEY",
        api: Api::OpenAi,
        url_env: "OPENAI_BASE_URL",
        url: "https://api.openai.com/v1",
    },
];

pub(crate) struct Provider {
    pub name: String,
    pub key_env: Option<String>,
    /// Empty while the provider lacks a key that it needs.
    pub offered: Vec<String>,
    /// A fault in one provider's set-up is reported only when that provider is used.
    pub endpoint: Result<Arc<Endpoint>, ModelError>,
}

/// A base URL, and the variable or config key to change it in.
struct BaseUrl {
    text: String,
    setting: String,
}

impl BaseUrl {
    fn of(
        config: &ProviderConfig,
        built_in: Option<&BuiltIn>,
        table: &str,
        env: &dyn Fn(&str) -> Option<String>,
    ) -> Option<Self> {
        if let Some(url) = &config.base_url {
            return Some(Self { text: url.clone(), setting: format!("`base_url` under {table}") });
        }
        let BuiltIn { url, url_env, .. } = *built_in?;
        Some(Self { text: env(url_env).unwrap_or_else(|| url.into()), setting: url_env.into() })
    }
}

impl Provider {
    pub fn new(name: String, config: ProviderConfig, env: &dyn Fn(&str) -> Option<String>) -> Self {
        let built_in = BUILT_IN.iter().find(|built_in| built_in.name == name);
        let table = format!("[providers.{name}] in config.toml");
        let base = BaseUrl::of(&config, built_in, &table, env);
        let key_env = config.api_key_env.clone().or(built_in.map(|it| it.key_env.into()));
        let key = key_env.as_deref().and_then(env);
        // Any other server may be a local one that takes no key. If it wants one, it will say so.
        let is_vendor = built_in.zip(base.as_ref()).is_some_and(|(it, base)| base.text == it.url);
        let lacks_key = key.is_none() && (is_vendor || config.api_key_env.is_some());

        let url = base.as_ref().and_then(|base| Url::parse(&base.text).ok());
        let api = config.api.unwrap_or(match url.as_ref().and_then(Url::host_str) {
            Some(OPENAI_HOST) => Api::Responses,
            _ => built_in.map_or(Api::OpenAi, |it| it.api),
        });

        let offered = match built_in {
            _ if lacks_key => Vec::new(),
            Some(_) if config.models.is_empty() && key.is_some() => vec![default_model(api).into()],
            _ => config.models.clone(),
        };
        let endpoint = || {
            let base =
                base.ok_or_else(|| format!("it has no `base_url`: add one under {table}"))?;
            if let Some(variable) = &key_env {
                check_key(variable, key.as_deref(), lacks_key, &table)?;
            }
            Ok(Arc::new(Endpoint {
                api,
                url: request_url(api, &base)?,
                url_setting: base.setting,
                key,
                key_env: key_env.clone(),
                table,
                figures: config.model,
                max_output_tokens: config.max_output_tokens,
                retries: config.retries.unwrap_or(RETRIES),
                connect_timeout: millis(config.connect_timeout_ms, CONNECT_TIMEOUT_MS),
                stall_timeout: millis(config.stall_timeout_ms, STALL_TIMEOUT_MS),
                without_extras: Mutex::default(),
                has_new_limit_name: false.into(),
                was_reached: false.into(),
                client: OnceLock::new(),
            }))
        };
        let endpoint = endpoint().map_err(|cause: String| {
            ModelError::setup(format!("the provider {name} cannot be used: {cause}"))
        });
        Self { name, key_env, offered, endpoint }
    }
}

fn default_model(api: Api) -> &'static str {
    match api {
        Api::Anthropic => "claude-sonnet-5-6",
        Api::Responses => "gpt-6.2-sol",
        // Its successors refuse tools over chat completions unless their reasoning is turned off.
        Api::OpenAi => "gpt-5.4",
    }
}

fn check_key(
    variable: &str,
    key: Option<&str>,
    lacks_key: bool,
    table: &str,
) -> Result<(), String> {
    let is_usual_name =
        variable.bytes().all(|byte| matches!(byte, b'A'..=b'Z' | b'0'..=b'9' | b'_'));
    if lacks_key && !is_usual_name {
        // It may well be the key itself, so it is not shown.
        Err(format!(
            "`api_key_env` under {table} must name a variable that is set, not hold the key"
        ))
    } else if lacks_key {
        Err(format!("{variable} is not set. Set it to your API key"))
    } else if key.is_some_and(|key| !key.bytes().all(|byte| matches!(byte, b' '..=b'~'))) {
        Err(format!("{variable} holds a line break or a character outside ASCII. Copy it again"))
    } else {
        Ok(())
    }
}

/// The APIs live under `/v1`, which users leave out about as often as they write it.
fn request_url(api: Api, base: &BaseUrl) -> Result<Url, String> {
    let url = Url::parse(&base.text).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    let mut url = url.ok_or_else(|| {
        format!("{} is not an HTTP URL. Write it like http://localhost:11434/v1", base.setting)
    })?;
    let path = url.path().trim_end_matches('/');
    let path = match api {
        Api::OpenAi if path.is_empty() => "/v1/chat/completions".into(),
        Api::OpenAi => format!("{}/chat/completions", path.trim_end_matches("/chat/completions")),
        Api::Responses if path.is_empty() => "/v1/responses".into(),
        Api::Responses => format!("{}/responses", path.trim_end_matches("/responses")),
        Api::Anthropic => {
            format!("{}/v1/messages", path.trim_end_matches("/messages").trim_end_matches("/v1"))
        }
    };
    url.set_path(&path);
    Ok(url)
}

fn millis(configured: Option<NonZeroU64>, default: u64) -> Duration {
    Duration::from_millis(configured.map_or(default, NonZeroU64::get))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn openais_own_host_gets_the_responses_api_unless_another_is_asked_for() {
        let own = "https://api.openai.com/v1/";
        for (name, base_url, api, path) in [
            ("openai", None, None, "/v1/responses"),
            ("work", Some(own), None, "/v1/responses"),
            ("openai", None, Some(Api::OpenAi), "/v1/chat/completions"),
            ("openai", Some("http://localhost"), None, "/v1/chat/completions"),
        ] {
            let base_url = base_url.map(String::from);
            let config = ProviderConfig { base_url, api, ..ProviderConfig::default() };
            let env = |name: &str| name.ends_with("KEY").then(|| "key".into());
            let provider = Provider::new(name.into(), config, &env);
            assert_eq!(provider.endpoint.unwrap().url.path(), path);
        }
    }

    #[test]
    fn a_base_url_works_however_much_of_the_path_it_holds() {
        for (api, base, expected) in [
            (Api::OpenAi, "", "/v1/chat/completions"),
            (Api::OpenAi, "/v1/", "/v1/chat/completions"),
            (Api::OpenAi, "/v1/chat/completions", "/v1/chat/completions"),
            (Api::OpenAi, "/v4?version=2", "/v4/chat/completions?version=2"),
            (Api::Responses, "", "/v1/responses"),
            (Api::Responses, "/openai/v1/", "/openai/v1/responses"),
            (Api::Responses, "/v1/responses", "/v1/responses"),
            (Api::Anthropic, "", "/v1/messages"),
            (Api::Anthropic, "/v1", "/v1/messages"),
            (Api::Anthropic, "/v1/messages", "/v1/messages"),
            (Api::Anthropic, "/anthropic/", "/anthropic/v1/messages"),
        ] {
            let base = BaseUrl { text: format!("http://localhost{base}"), setting: String::new() };
            let url = request_url(api, &base).unwrap();
            assert_eq!(url.as_str(), format!("http://localhost{expected}"));
        }
    }
}
