//! `only-with`: the files without which a plugin has nothing to do.

use serde::Deserialize;
use sideroom_api::HOME_ALIAS;

use crate::shipping::is_plain_path;
use crate::{Grant, Manifest, SHIPPED_ALIAS};

/// A file or a folder whose presence makes a plugin apply.
#[derive(Debug, Clone, Deserialize)]
#[serde(try_from = "String")]
pub struct Marker {
    text: String,
    pub place: MarkerPlace,
}

#[derive(Debug, Clone)]
pub enum MarkerPlace {
    /// This path from the workspace, or from a folder above or below it.
    Project(String),
    /// This path, which is absolute or starts with `~`.
    Machine(String),
    /// This path, which starts with `{sideroom}`.
    Home(String),
    /// This path among the files that any enabled plugin ships.
    Shipped(String),
}

impl TryFrom<String> for Marker {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let shipped = text.strip_prefix(SHIPPED_ALIAS).and_then(|it| it.strip_prefix("/*/"));
        let path = shipped.unwrap_or(&text);
        if !is_plain_path(path.strip_prefix('/').unwrap_or(path))
            || path.contains(['*', '?'])
            || path.starts_with(SHIPPED_ALIAS)
        {
            return Err(format!(
                "write {text:?} as one plain path, such as \"Cargo.toml\", \"~/.tool\" or \"{SHIPPED_ALIAS}/*/skills\""
            ));
        }
        let place = match path.to_owned() {
            path if shipped.is_some() => MarkerPlace::Shipped(path),
            path if path.starts_with(HOME_ALIAS) => MarkerPlace::Home(path),
            path if path.starts_with('/') || path.starts_with("~/") => MarkerPlace::Machine(path),
            path => MarkerPlace::Project(path),
        };
        Ok(Self { text, place })
    }
}

impl Manifest {
    /// A plugin that is called knows that one of its markers exists.
    pub(crate) fn marker_grant(&self) -> Option<Grant> {
        let paths: Vec<_> = self.only_with.iter().map(|marker| marker.text.as_str()).collect();
        (!paths.is_empty()).then(|| Grant {
            name: format!("exists:{}", paths.join(",")),
            meaning: "learn whether any of those files exists".into(),
        })
    }
}
