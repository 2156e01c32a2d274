//! A record of each call, for a plugin's author.

use std::fmt::Debug;
use std::sync::Arc;
use std::time::{Duration, Instant};

use sideroom_api::PluginId;

use crate::error::CallError;

pub type Tracer = Arc<dyn Fn(Trace) + Send + Sync>;

/// Its texts may be long, and hold any character.
#[derive(Debug, Clone)]
pub struct Trace {
    pub plugin: PluginId,
    /// As the WIT names it, such as `tool-hooks.before-tool`.
    pub export: String,
    pub arguments: String,
    /// What it returned, or why it did not.
    pub result: Result<String, String>,
    pub took: Duration,
    /// What the host refused it meanwhile.
    pub refusals: Vec<String>,
}

pub(crate) struct Started {
    export: &'static str,
    arguments: String,
    at: Instant,
}

impl Started {
    /// `export` is in the bindings' spelling.
    pub fn new(export: &'static str, arguments: &[&(dyn Debug + Sync)]) -> Box<Self> {
        let arguments: Vec<_> = arguments.iter().map(|argument| format!("{argument:?}")).collect();
        Box::new(Self { export, arguments: arguments.join(", "), at: Instant::now() })
    }

    pub fn finish(
        self,
        plugin: &PluginId,
        outcome: &Result<impl Debug, CallError>,
        refusals: Vec<String>,
    ) -> Trace {
        Trace {
            plugin: plugin.clone(),
            export: self.export.replace(".call_", ".").replace('_', "-"),
            arguments: self.arguments,
            took: self.at.elapsed(),
            result: outcome.as_ref().map(|value| format!("{value:?}")).map_err(ToString::to_string),
            refusals,
        }
    }
}
