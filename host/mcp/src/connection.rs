//! A conversation with one server, from the handshake on.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use serde_json::{Value, json};
use tokio::task::JoinSet;

use crate::rpc::{Fault, Peer};
use crate::transport::http::Http;
use crate::transport::{Link, program};
use crate::{CANCELLED, Endpoint, Program, VERSIONS, implementation};

const MOST_PAGES: usize = 100;

/// Dropping it ends the server's program.
pub struct Connection {
    link: Arc<Link>,
    http: Option<Arc<Http>>,
    has_tools: bool,
    /// The version of the last list that was read to its end.
    listed_version: AtomicU64,
    _tasks: JoinSet<()>,
}

impl Connection {
    pub async fn open(endpoint: &Endpoint, message_bytes: usize) -> Result<Self, Fault> {
        let (peer, outbox) = Peer::new(CANCELLED);
        let link = Arc::new(Link { peer, tools_version: 1.into(), message_bytes });
        let mut tasks = JoinSet::new();
        let http = match endpoint {
            Endpoint::Program(it) => {
                program::start(it, link.clone(), outbox, &mut tasks).map_err(|error| {
                    let Program { command, folder, .. } = it;
                    Fault::failed(format!(
                        "cannot run {command:?} in {}: {error}",
                        folder.display()
                    ))
                })?;
                None
            }
            Endpoint::Http { url, headers } => {
                let http = Arc::new(Http::new(url, headers, link.clone())?);
                tasks.spawn(http.clone().carry(outbox));
                Some(http)
            }
        };
        let has_tools = !shake_hands(&link.peer).await?["tools"].is_null();
        Ok(Self { link, http, has_tools, listed_version: 0.into(), _tasks: tasks })
    }

    /// A program needs no word: its input closes.
    pub async fn leave(&self) {
        if let Some(http) = &self.http {
            http.end_session().await;
        }
    }

    pub fn peer(&self) -> &Peer {
        &self.link.peer
    }

    /// None if they are as they were the last time.
    pub async fn changed_tools(&self) -> Result<Option<Vec<Value>>, Fault> {
        let version = self.link.tools_version.load(Relaxed);
        if !self.has_tools || version == self.listed_version.load(Relaxed) {
            return Ok(None);
        }
        let (mut tools, mut params) = (Vec::new(), json!({}));
        for _ in 0..MOST_PAGES {
            let page = self.peer().request("tools/list", params).await?;
            tools.extend(page["tools"].as_array().into_iter().flatten().cloned());
            match page["nextCursor"].as_str() {
                None | Some("") => {
                    self.listed_version.store(version, Relaxed);
                    return Ok(Some(tools));
                }
                Some(cursor) => params = json!({ "cursor": cursor }),
            }
        }
        Err(Fault::failed(format!("its list of tools has more than {MOST_PAGES} pages")))
    }
}

/// Returns the server's capabilities.
async fn shake_hands(peer: &Peer) -> Result<Value, Fault> {
    let offer = json!({
        "protocolVersion": VERSIONS[0],
        "capabilities": {},
        "clientInfo": implementation(),
    });
    let mut accepted = peer.request("initialize", offer).await?;
    let version = &accepted["protocolVersion"];
    if !VERSIONS.iter().any(|known| version == known) {
        let known = VERSIONS.join(", ");
        return Err(Fault::failed(format!("it speaks MCP {version}, and Sideroom {known}")));
    }
    peer.notify("notifications/initialized", json!({}));
    Ok(accepted.get_mut("capabilities").map(Value::take).unwrap_or_default())
}
