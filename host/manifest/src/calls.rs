//! The services that a plugin offers to others, and those of others that it calls.

use serde::Deserialize;

use crate::{Grant, Manifest, names};

/// An entry of `calls`: `plugin/service`, or `*/service`.
#[derive(Debug, Clone, Deserialize)]
#[serde(try_from = "String")]
pub struct Callee {
    /// None stands for any.
    plugin: Option<String>,
    service: String,
}

impl TryFrom<String> for Callee {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        match text.split_once('/').filter(|(_, service)| names::is_service(service)) {
            Some(("*", service)) => Ok(Self { plugin: None, service: service.into() }),
            Some((plugin, service)) if names::is_name(plugin) => {
                Ok(Self { plugin: Some(plugin.into()), service: service.into() })
            }
            _ => Err(format!("write {text:?} as plugin/service, or as */service for any plugin")),
        }
    }
}

impl Manifest {
    /// Whether it may call a service of this plugin, or with `None` that of every plugin.
    pub fn may_call(&self, plugin: Option<&str>, service: &str) -> bool {
        let is_meant =
            |callee: &Callee| callee.plugin.is_none() || callee.plugin.as_deref() == plugin;
        self.calls.iter().any(|callee| callee.service == service && is_meant(callee))
    }

    pub(crate) fn service_grants(&self) -> impl Iterator<Item = Grant> {
        let offered = self.services.iter().map(|service| Grant {
            name: format!("service:{service}"),
            meaning: format!(
                "answer other plugins' calls to `{service}`, using its permissions for them"
            ),
        });
        offered.chain(self.calls.iter().map(|Callee { plugin, service }| {
            let whom = plugin.as_ref().map_or("any plugin".into(), |it| format!("the plugin {it}"));
            Grant {
                name: format!("call:{}/{service}", plugin.as_deref().unwrap_or("*")),
                meaning: format!(
                    "call `{service}` of {whom}, which gets what it is sent and acts with its own permissions"
                ),
            }
        }))
    }
}
