//! What a plugin shows in one place.

use std::sync::Arc;

use anyhow::{Context, Result, bail};
use serde_json::{Value, json};
use sideroom_api::Call;
use sideroom_core::Host;
use sideroom_runtime::Place;

pub async fn slots(host: &Host, plugin: &str, call: &Arc<Call>, place: &Place) -> Result<Value> {
    let views = host.runtime.render(call, place).await;
    let view = views.into_iter().find(|view| view.plugin == plugin);
    let view = view.context("it has no view in this place; add that to `views` in plugin.toml")?;
    if let Some(error) = view.error {
        bail!(error);
    }
    Ok(json!(view.slots))
}
