use sideroom_api::Usage;
use sideroom_mock_model::KEY;
use sideroom_models::{Model, ProviderConfig};

use crate::support::models;

fn resolve(config: &str, id: &str) -> Model {
    models(config, &[("OPENAI_API_KEY", KEY), ("ANTHROPIC_API_KEY", KEY)]).resolve(id).unwrap()
}

fn micro_dollars(model: &Model, tokens: [u64; 4]) -> Option<f64> {
    let [input, cached_input, cache_written, output] = tokens;
    model.cost(Usage { input, cached_input, cache_written, output }).map(|it| (it * 1e6).round())
}

#[test]
fn each_kind_of_token_has_its_price_and_a_long_request_its_own() {
    let config = "[openai.model.'m-1.5']
        context_window = 9000
        prices = [
            { input = 2, cached_input = 0.5, cache_write = 3, output = 10 },
            { above = 1000, input = 4, output = 20 },
        ]";
    let model = resolve(config, "openai/m-1.5");
    assert_eq!(model.context_window(), Some(9000));
    assert_eq!(micro_dollars(&model, [1000, 600, 300, 7]), Some(200.0 + 300.0 + 900.0 + 70.0));
    assert_eq!(micro_dollars(&model, [1001, 0, 0, 1]), Some(4024.0));
    assert_eq!(micro_dollars(&model, [1001, 1, 0, 1]), None);
    assert_eq!(micro_dollars(&model, [0; 4]), Some(0.0));
}

#[test]
fn the_default_models_have_figures_that_config_overrides_one_by_one() {
    for variable in ["OPENAI_API_KEY", "ANTHROPIC_API_KEY"] {
        let id = models("", &[(variable, KEY)]).default_model().unwrap();
        let published = resolve("", &id);
        assert!(published.context_window().is_some(), "{id}");
        let cost = micro_dollars(&published, [30, 10, 10, 10]).unwrap();

        let (provider, name) = id.split_once('/').unwrap();
        let capped = resolve(&format!("[{provider}.model.'{name}']\ncontext_window = 5"), &id);
        assert_eq!(capped.context_window(), Some(5));
        assert_eq!(micro_dollars(&capped, [30, 10, 10, 10]), Some(cost));
    }
}

#[test]
fn nothing_is_guessed_for_another_name_or_host() {
    let elsewhere = "[openai]\nbase_url = 'http://localhost/v1'";
    for (config, id) in [("", "openai/gpt-5.4-x"), (elsewhere, "openai/gpt-5.4"), ("", "offline")] {
        let model = resolve(config, id);
        assert_eq!((model.context_window(), model.cost(Usage::default())), (None, None), "{id}");
    }
}

#[test]
fn a_figure_that_cannot_be_right_is_an_error() {
    for (setting, cause) in [
        ("context_window = 0", "nonzero"),
        ("window = 1", "context_window"),
        ("prices = [{ input = 1 }]", "output"),
        ("prices = [{ input = -1, output = 1 }]", "per million"),
        ("prices = [{ input = nan, output = 1 }]", "per million"),
    ] {
        let error = toml::from_str::<ProviderConfig>(&format!("[model.m]\n{setting}")).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
}
