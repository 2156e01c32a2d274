//! Why a plugin did not load, or a call into it did not return.

use sideroom_api::{Failure, limit_advice};

/// Gives the plugin's origin, the cause and the fix.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("cannot load the plugin {origin}: {cause}")]
pub struct LoadError {
    pub origin: String,
    pub cause: String,
}

#[derive(Debug, Clone, thiserror::Error)]
#[error("the plugin {name} {version} {cause}")]
pub(crate) struct CallError {
    pub name: String,
    pub version: String,
    pub cause: Cause,
}

#[derive(Debug, Clone, thiserror::Error)]
pub(crate) enum Cause {
    #[error("does not load: {0}")]
    Unloadable(String),
    #[error("crashed: {0}")]
    Trapped(String),
    #[error("took too long: {}", limit_advice(key, format_args!("{limit_ms} ms")))]
    TimedOut { key: &'static str, limit_ms: u64 },
    #[error("is quarantined after repeated crashes, until it is reloaded or enabled again")]
    Quarantined,
    #[error("was disabled or removed before this call could finish")]
    Stopped,
    #[error("was called through too many other plugin calls: {}", limit_advice("nested_calls", .0))]
    TooDeep(usize),
    #[error("needs another instance: {}", limit_advice("live_instances", .0))]
    TooManyInstances(usize),
    /// It returned, but with a failure or with something unusable.
    #[error("failed: {0}")]
    Failed(String),
}

impl Cause {
    /// Why a plugin does not load, if this is how its start has ended.
    pub fn at_start(self) -> String {
        match self {
            Self::Unloadable(cause) => cause,
            cause => format!("at its start it {cause}"),
        }
    }
}

impl CallError {
    /// What the model and the user are told when a guard fails closed.
    pub fn into_denial(self) -> String {
        self.into_refusal("Denied")
    }

    /// Says what has not happened because a hook fails closed, and how to go on.
    pub fn into_refusal(self, outcome: &str) -> String {
        let name = &self.name;
        if matches!(self.cause, Cause::Stopped) {
            return format!("{outcome}, because {self}. Try again.");
        }
        format!(
            "{outcome}, because {self}. To go on without it, run `sideroom plugin disable {name}`."
        )
    }

    pub fn without_cause(&self) -> Self {
        Self { cause: Cause::Failed("the user has been told why".into()), ..self.clone() }
    }
}

impl From<CallError> for Failure {
    fn from(error: CallError) -> Self {
        let (status, code) = match error.cause {
            Cause::Unloadable(_) | Cause::Trapped(_) | Cause::Failed(_) => (500, "plugin-failed"),
            Cause::TimedOut { .. } => (504, "plugin-timed-out"),
            Cause::Quarantined => (503, "plugin-quarantined"),
            Cause::Stopped => (404, "plugin-disabled"),
            Cause::TooDeep(_) | Cause::TooManyInstances(_) => (429, "too-many"),
        };
        Self::new(status, code, error.to_string())
    }
}
