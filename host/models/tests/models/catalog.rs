use sideroom_mock_model::{KEY, MockModel, Reply};
use sideroom_models::{ErrorKind, ProviderConfig};

use crate::support::{Chat, models};

const NO_ENV: &[(&str, &str)] = &[];
const NAMED: &str = r#"
    [near]
    base_url = "http://localhost/v1"
    api_key_env = "NEAR_KEY"
    models = ["big", "small"]
"#;

#[test]
fn a_key_in_the_environment_picks_the_default() {
    let default = |env: &[(&str, &str)]| models(NAMED, env).default_model().unwrap();
    assert!(default(&[("OPENAI_API_KEY", KEY)]).starts_with("openai/"));
    assert!(default(&[("ANTHROPIC_API_KEY", KEY)]).starts_with("anthropic/"));
    assert_eq!(default(&[("ANTHROPIC_API_KEY", KEY), ("NEAR_KEY", KEY)]), "near/big");
}

#[test]
fn with_no_key_the_default_is_advice_and_only_offline_is_known() {
    let models = models(NAMED, &[("OPENAI_API_KEY", " ")]);
    let advice = models.default_model().unwrap_err().to_string();
    assert!(advice.contains("OPENAI_API_KEY") && advice.contains("--model offline"), "{advice}");
    assert_eq!(models.known(), ["offline"]);
}

#[test]
fn a_model_that_cannot_work_is_refused_with_the_fix() {
    let key_for_name = format!("[openai]\napi_key_env = '{KEY}'");
    let broken_key = format!("{KEY}\n{KEY}");
    for (config, env, id, fix) in [
        ("", NO_ENV, "openai/m", "OPENAI_API_KEY is not set"),
        ("", NO_ENV, "anthropic/m", "ANTHROPIC_API_KEY is not set"),
        (NAMED, &[("OPENAI_API_KEY", KEY)], "near/big", "NEAR_KEY is not set"),
        (NAMED, NO_ENV, "far/m", "one of near, anthropic, openai"),
        ("", NO_ENV, "gpt", "PROVIDER/NAME"),
        ("", NO_ENV, "openai/", "PROVIDER/NAME"),
        ("[near]", NO_ENV, "near/m", "no `base_url`"),
        ("", &[("OPENAI_BASE_URL", "localhost:80")], "openai/m", "OPENAI_BASE_URL is not an HTTP"),
        ("", &[("OPENAI_API_KEY", &broken_key)], "openai/m", "line break"),
        (&key_for_name, NO_ENV, "openai/m", "must name a variable"),
    ] {
        let error = models(config, env).resolve(id).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Setup);
        assert!(error.to_string().contains(fix) && !error.to_string().contains(KEY), "{error}");
    }
}

#[test]
fn every_variable_that_may_hold_a_key_is_secret() {
    let models = models(&format!("{NAMED}\n[openai]\napi_key_env = 'WORK_KEY'"), NO_ENV);
    assert_eq!(
        models.secret_env(),
        ["ANTHROPIC_API_KEY", "NEAR_KEY", "OPENAI_API_KEY", "WORK_KEY"]
    );
}

#[test]
fn an_unknown_setting_is_an_error() {
    let error = toml::from_str::<ProviderConfig>("baseurl = 'x'").unwrap_err();
    assert!(error.to_string().contains("base_url"), "{error}");
}

#[tokio::test]
async fn a_local_server_needs_no_key() {
    let mock = MockModel::scripted([Reply::text("Hi")]);
    mock.expect_key(None);
    let models = models("", &[("OPENAI_BASE_URL", mock.base_url())]);
    Chat::new(models.resolve("openai/org/model:7b").unwrap(), "Hello").step().await;
    assert_eq!(mock.requests()[0].model, "org/model:7b");
}

#[tokio::test]
async fn a_named_provider_uses_its_own_settings_and_no_other_key() {
    let mock = MockModel::answering(|_| Reply::text("Hi"));
    mock.expect_key(None);
    for (at, api) in ["openai", "anthropic"].into_iter().enumerate() {
        let url = mock.base_url();
        let config = format!("[near]\napi = '{api}'\nbase_url = '{url}'\nmax_output_tokens = 99");
        Chat::new(models(&config, &mock.env()).resolve("near/m").unwrap(), "Hello").step().await;
        let request = mock.requests().remove(at);
        assert_eq!(request.format.provider(), api);
        assert_eq!(request.json()["max_tokens"], 99);
    }
}
