//! A conversation with one server, from the handshake on.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use serde_json::{Value, json};
use tokio::task::JoinSet;

use crate::rpc::{Fault, Peer};
use crate::transport::http::Http;
use crate::transport::{Link, program};
use crate::{CANCELLED, Endpoint, VERSIONS, implementation};

const MOST_PAGES: usize = 100;

/// Dropping it ends the server's program.
pub struct Connection {
    link: Arc<Link>,
    has_tools: bool,
    _tasks: JoinSet<()>,
}

impl Connection {
    pub async fn open(endpoint: &Endpoint, message_bytes: usize) -> Result<Self, Fault> {
        let (peer, outbox) = Peer::new(CANCELLED);
        let link = Arc::new(Link { peer, tools_have_changed: true.into(), message_bytes });
        let mut tasks = JoinSet::new();
        match endpoint {
            Endpoint::Program { command: name, args, env, folder } => {
                let mut command = program::plain_command(name);
                command.args(args).envs(env.iter().cloned());
                program::start(command, folder, link.clone(), outbox, &mut tasks).map_err(
                    |error| {
                        Fault::failed(format!(
                            "cannot run {name:?} in {}: {error}",
                            folder.display()
                        ))
                    },
                )?;
            }
            Endpoint::Http { url, headers } => {
                tasks.spawn(Arc::new(Http::new(url, headers, link.clone())?).carry(outbox));
            }
        }
        let offer = json!({
            "protocolVersion": VERSIONS[0],
            "capabilities": {},
            "clientInfo": implementation(),
        });
        let accepted = link.peer.request("initialize", offer).await?;
        let version = &accepted["protocolVersion"];
        if !VERSIONS.iter().any(|known| version == known) {
            let known = VERSIONS.join(", ");
            return Err(Fault::failed(format!("it speaks MCP {version}, and Sideroom {known}")));
        }
        link.peer.notify("notifications/initialized", json!({}));
        Ok(Self { link, has_tools: !accepted["capabilities"]["tools"].is_null(), _tasks: tasks })
    }

    pub fn peer(&self) -> &Peer {
        &self.link.peer
    }

    /// None if they are as they were the last time.
    pub async fn changed_tools(&self) -> Result<Option<Vec<Value>>, Fault> {
        if !self.has_tools || !self.link.tools_have_changed.swap(false, Relaxed) {
            return Ok(None);
        }
        let (mut tools, mut params) = (Vec::new(), json!({}));
        for _ in 0..MOST_PAGES {
            let page = self.peer().request("tools/list", params).await?;
            tools.extend(page["tools"].as_array().into_iter().flatten().cloned());
            match page["nextCursor"].as_str() {
                None | Some("") => return Ok(Some(tools)),
                Some(cursor) => params = json!({ "cursor": cursor }),
            }
        }
        Err(Fault::failed(format!("its list of tools has more than {MOST_PAGES} pages")))
    }
}
