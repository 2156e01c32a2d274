use std::path::Path;
use std::sync::Arc;

use sideroom_api::Header;
use sideroom_mcp::{Servers, Setup};
use sideroom_protocol::{Level, Notice, Observer, SessionId, Update};
use sideroom_runtime::Runtime;

use crate::config::Config;
use crate::shipped_servers::ShippedServers;
use crate::{Host, McpSpec, attachments};

const OWN_SECRETS: [&str; 2] = ["SIDEROOM_TOKEN", "SIDEROOM_REGISTRY_PASSWORD"];

/// The MCP servers that a front end adds to the user's own, or keeps from running.
pub struct McpServers<'a>(pub(crate) &'a Host);

impl McpServers<'_> {
    /// Gives a session and its forks these too, in place of any that it was given before.
    pub fn attach(&self, session: &SessionId, servers: Vec<McpSpec>) {
        self.0.parts.mcp.attach(session, servers);
    }

    /// From now on, no session has any.
    pub fn turn_off(&self) {
        self.0.parts.mcp.turn_off();
    }
}

pub fn servers(
    home: &Path,
    config: &Config,
    runtime: Runtime,
    observer: Arc<dyn Observer>,
) -> Arc<Servers> {
    let shipped = ShippedServers { runtime, home: home.into(), confinement: config.confinement() };
    let warn = move |session: &Header, text: String| {
        observer.update(Update::Notice(Notice::new(Level::Warning, text).in_session(&session.id)));
    };
    Servers::new(Setup {
        home: home.into(),
        secret_env: [config.secret_env(), OWN_SECRETS.map(String::from).into()].concat(),
        message_bytes: config.limits.http_body_bytes,
        check_images: attachments::images,
        shipped: Box::new(move |session| shipped.of_session(session)),
        warn: Box::new(warn),
    })
}
