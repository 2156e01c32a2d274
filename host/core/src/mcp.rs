//! What the MCP client needs of a host.

use std::path::Path;
use std::sync::Arc;

use sideroom_agent::{Models, Observer, Update};
use sideroom_api::{Header, Level};
use sideroom_mcp::{Servers, Setup};

use crate::attachments;
use crate::config::Config;

const OWN_SECRETS: [&str; 2] = ["SIDEROOM_TOKEN", "SIDEROOM_REGISTRY_PASSWORD"];

pub fn servers(
    home: &Path,
    config: &Config,
    models: &Models,
    observer: Arc<dyn Observer>,
) -> Arc<Servers> {
    let warn = move |session: &Header, text| {
        let (session, level) = (Some(session.id.clone()), Level::Warning);
        let (workspace, plugin, is_listed) = (None, None, false);
        observer.update(Update::Notice { session, workspace, plugin, level, text, is_listed });
    };
    Servers::new(Setup {
        home: home.into(),
        secret_env: [models.secret_env(), OWN_SECRETS.map(String::from).into()].concat(),
        message_bytes: config.limits.http_body_bytes,
        check_images: attachments::images,
        warn: Box::new(warn),
    })
}
