//! The choices that an editor offers for a thread: its mode and its model.

use serde::Deserialize;
use serde_json::{Value, json};
use sideroom_agent::SettingsChange;
use sideroom_api::{Author, Mode, Settings};
use sideroom_mcp::rpc::{Answer, Fault, parse_params};

use super::thread::Thread;
use super::{Editor, fault};

#[derive(Clone, PartialEq)]
pub struct Chosen {
    pub mode: Mode,
    pub model: String,
}

#[derive(Deserialize)]
#[serde(tag = "configId", content = "value", rename_all = "lowercase")]
enum Choice {
    Mode(Mode),
    Model(String),
}

impl Chosen {
    pub fn of(settings: &Settings) -> Self {
        Self { mode: settings.posture.mode, model: settings.model.clone() }
    }

    /// For an editor that does not know config options.
    pub fn modes(&self) -> Value {
        let modes = Mode::ALL.map(|mode| json!({ "id": mode.name(), "name": mode.name() }));
        json!({ "currentModeId": self.mode.name(), "availableModes": modes })
    }
}

impl Editor {
    pub(super) fn config_options(&self, Chosen { mode, model }: &Chosen) -> Value {
        let select = |id: &str, name: &str, now: &str, values: Vec<String>| {
            let options: Vec<_> =
                values.iter().map(|value| json!({ "value": value, "name": value })).collect();
            json!({
                "type": "select",
                "id": id,
                "category": id,
                "name": name,
                "currentValue": now,
                "options": options,
            })
        };
        json!([
            select("mode", "Sandbox", mode.name(), Mode::ALL.map(|it| it.name().into()).into()),
            select("model", "Model", model, self.host.models_beside(model)),
        ])
    }

    pub(super) fn set_config_option(&self, params: Value) -> Answer {
        let now = self.choose(&*self.thread_named(&params)?, parse_params(params)?)?;
        Ok(json!({ "configOptions": self.config_options(&now) }))
    }

    pub(super) fn set_mode(&self, mut params: Value) -> Answer {
        let thread = self.thread_named(&params)?;
        self.choose(&thread, Choice::Mode(parse_params(params["modeId"].take())?))?;
        Ok(json!({}))
    }

    /// Tells the editor of what has changed, by whatever means.
    pub(super) fn show_chosen(&self, thread: &Thread, now: Chosen) {
        let before = std::mem::replace(&mut thread.state.lock().chosen, now.clone());
        if before.mode != now.mode {
            thread.update("current_mode_update", json!({ "currentModeId": now.mode.name() }));
        }
        if before != now {
            let options = json!({ "configOptions": self.config_options(&now) });
            thread.update("config_option_update", options);
        }
    }

    fn choose(&self, thread: &Thread, choice: Choice) -> Result<Chosen, Fault> {
        let change = match choice {
            Choice::Mode(mode) => SettingsChange { mode: Some(mode), ..Default::default() },
            Choice::Model(model) => SettingsChange { model: Some(model), ..Default::default() },
        };
        let changed = self.host.agent.change_settings(&thread.session(), change, Author::User);
        Ok(Chosen::of(&changed.map_err(fault)?.settings))
    }
}
