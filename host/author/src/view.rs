//! What a plugin shows in one place.

use anyhow::{Context, Result, bail};
use serde_json::{Value, json};
use sideroom_core::Host;
use sideroom_protocol::Screen;

pub async fn slots(host: &Host, plugin: &str, screen: Screen) -> Result<Value> {
    let views = host.extensions().render(screen).await?;
    let view = views.into_iter().find(|view| view.plugin == plugin);
    let view = view.context("it has no view in this place; add that to `views` in plugin.toml")?;
    if let Some(error) = view.error {
        bail!(error);
    }
    Ok(json!(view.slots))
}
