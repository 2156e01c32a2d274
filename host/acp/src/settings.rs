//! The choices that an editor offers for a thread: its mode and its model.

use agent_client_protocol_schema::v1::{
    ConfigOptionUpdate, CurrentModeUpdate, Result, SessionConfigOption,
    SessionConfigOptionCategory, SessionConfigSelectOption, SessionMode, SessionModeState,
    SessionUpdate, SetSessionConfigOptionRequest, SetSessionConfigOptionResponse,
    SetSessionModeRequest, SetSessionModeResponse,
};
use serde::Deserialize;
use serde::de::value::{self, StrDeserializer};
use sideroom_protocol::{Mode, SessionSummary, SettingsChange};

use super::thread::Thread;
use super::{Editor, errors};

/// The ids of the two config options.
const MODE: &str = "mode";
const MODEL: &str = "model";

/// The mode and the model of a session.
#[derive(Clone, PartialEq)]
pub struct Chosen {
    pub mode: Mode,
    pub model: String,
}

impl Chosen {
    pub fn of(session: &SessionSummary) -> Self {
        Self { mode: session.posture.mode, model: session.model.clone() }
    }

    /// Lists the modes, for an editor that does not know config options.
    pub fn modes(&self) -> SessionModeState {
        let modes = Mode::ALL.map(|mode| SessionMode::new(mode.name(), mode.name()));
        SessionModeState::new(self.mode.name(), modes.into())
    }
}

impl Editor {
    pub(super) fn config_options(
        &self,
        Chosen { mode, model }: &Chosen,
    ) -> Vec<SessionConfigOption> {
        let select = |id: &'static str, name: &str, now: &str, values: Vec<String>| {
            let option = |value: String| SessionConfigSelectOption::new(value.clone(), value);
            let options: Vec<_> = values.into_iter().map(option).collect();
            SessionConfigOption::select(id, name, now.to_owned(), options)
        };
        vec![
            select(MODE, "Sandbox", mode.name(), Mode::ALL.map(|it| it.name().into()).into())
                .category(SessionConfigOptionCategory::Mode),
            select(MODEL, "Model", model, self.host.defaults().models_beside(model))
                .category(SessionConfigOptionCategory::Model),
        ]
    }

    pub(super) async fn set_config_option(
        &self,
        request: SetSessionConfigOptionRequest,
    ) -> Result<SetSessionConfigOptionResponse> {
        let thread = self.thread_named(&request.session_id)?;
        let value = request.value.as_value_id();
        let value = value.ok_or_else(|| errors::invalid_params("`value` must be a string"))?;
        let now = self.choose(&thread, &request.config_id.0, &value.0).await?;
        Ok(SetSessionConfigOptionResponse::new(self.config_options(&now)))
    }

    pub(super) async fn set_mode(
        &self,
        request: SetSessionModeRequest,
    ) -> Result<SetSessionModeResponse> {
        self.choose(&*self.thread_named(&request.session_id)?, MODE, &request.mode_id.0).await?;
        Ok(SetSessionModeResponse::new())
    }

    /// Tells the editor what has changed, whether it or a command changed it.
    pub(super) fn show_chosen(&self, thread: &Thread, now: Chosen) {
        let before = std::mem::replace(&mut thread.state.lock().chosen, now.clone());
        if before.mode != now.mode {
            thread
                .update(SessionUpdate::CurrentModeUpdate(CurrentModeUpdate::new(now.mode.name())));
        }
        if before != now {
            let options = ConfigOptionUpdate::new(self.config_options(&now));
            thread.update(SessionUpdate::ConfigOptionUpdate(options));
        }
    }

    async fn choose(&self, thread: &Thread, option: &str, value: &str) -> Result<Chosen> {
        let change = match option {
            MODE => SettingsChange { mode: Some(mode_named(value)?), ..Default::default() },
            MODEL => SettingsChange { model: Some(value.into()), ..Default::default() },
            _ => {
                let why = format!("there is no option `{option}`; use `{MODE}` or `{MODEL}`");
                return Err(errors::invalid_params(why));
            }
        };
        let changed = self.host.sessions().change(&thread.session(), change).await;
        Ok(Chosen::of(&changed.map_err(errors::from_host)?))
    }
}

fn mode_named(name: &str) -> Result<Mode> {
    Mode::deserialize(StrDeserializer::<value::Error>::new(name)).map_err(errors::invalid_params)
}
