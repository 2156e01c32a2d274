//! What a plugin shows in one place, and in a transcript.

use anyhow::{Context, Result, bail};
use serde_json::{Value, json};
use sideroom_core::Host;
use sideroom_protocol::{Screen, SessionId};

pub async fn slots(host: &Host, plugin: &str, screen: Screen) -> Result<Value> {
    let views = host.extensions().render(screen).await?;
    let view = views.into_iter().find(|view| view.plugin == plugin);
    let view = view.context("it has no view in this place; add that to `views` in plugin.toml")?;
    if let Some(error) = view.error {
        bail!(error);
    }
    Ok(json!(view.slots))
}

pub async fn cards(host: &Host, plugin: &str, session: &SessionId) -> Result<Value> {
    let drawn = host.extensions().cards(session, 0..u64::MAX).await?;
    if !drawn.errors.is_empty() {
        bail!(drawn.errors.join("\n"));
    }
    let own = drawn.cards.into_iter().filter(|card| card.plugin == plugin);
    Ok(own.map(|card| json!({ "kind": card.kind, "children": card.children })).collect())
}
