//! A conversation with one server, from the handshake on. Each error says what the server did.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use futures_util::FutureExt;
use parking_lot::Mutex;
use rmcp::model::{
    CallToolRequest, CallToolRequestParams, CancelledNotificationParam, ClientConfig,
    ClientRequest, Implementation, ListToolsRequest, PaginatedRequestParams, ProtocolVersion,
    RequestId, ServerResult,
};
use rmcp::service::{ClientInitializeError, RunningService};
use rmcp::transport::Transport;
use rmcp::{Peer, RoleClient, ServiceError, ServiceExt};
use serde_json::Value;

use crate::transport::{Link, http, program};
use crate::{Endpoint, Spec};

/// How long a server may take to end its session.
pub const FAREWELL_LIMIT: Duration = Duration::from_secs(2);

const MOST_PAGES: usize = 100;
const HUNG_UP: &str = "it hung up before it answered";

type Service = RunningService<RoleClient, ClientConfig>;

/// An open connection. Dropping it ends the server's program or session.
pub struct Connection {
    peer: Peer<RoleClient>,
    service: Mutex<Option<Service>>,
    link: Arc<Link>,
    is_http: bool,
    /// The version of the last list of tools that was read to its end.
    listed_version: AtomicU64,
}

impl Connection {
    pub async fn open(spec: &Spec, message_bytes: usize) -> Result<Self, String> {
        let link = Arc::new(Link::new(message_bytes));
        let service = match &spec.endpoint {
            Endpoint::Program(it) => shake_hands(program::start(it, link.clone())?, &link).await?,
            Endpoint::Confined(it) => {
                shake_hands(program::attach(it.start().await?, link.clone()), &link).await?
            }
            Endpoint::Http { url, headers } => {
                let transport = http::connect(url, headers, spec.start_limit, link.clone())?;
                shake_hands(transport, &link).await?
            }
        };
        Ok(Self {
            peer: service.peer().clone(),
            service: Mutex::new(Some(service)),
            link,
            is_http: matches!(spec.endpoint, Endpoint::Http { .. }),
            listed_version: 0.into(),
        })
    }

    /// Asks an HTTP server to end the session, and waits for that. A program's input just closes.
    pub async fn leave(&self) {
        let service = self.service.lock().take_if(|_| self.is_http);
        if let Some(mut service) = service {
            let _ = service.close_with_timeout(FAREWELL_LIMIT).await;
        }
    }

    /// Says why the connection is over, if it is.
    pub fn why_closed(&self) -> Option<String> {
        let unexplained = || self.peer.is_transport_closed().then(|| "it hung up".into());
        self.link.ended.get().cloned().or_else(unexplained)
    }

    /// Lists the server's tools, unless they are as they were the last time.
    pub async fn changed_tools(&self) -> Result<Option<Vec<Value>>, String> {
        let version = self.link.tools_version.load(Relaxed);
        let has_tools = self.peer.peer_info().is_some_and(|it| it.capabilities.tools.is_some());
        if !has_tools || version == self.listed_version.load(Relaxed) {
            return Ok(None);
        }
        let (mut tools, mut cursor) = (Vec::new(), None);
        for _ in 0..MOST_PAGES {
            let params = PaginatedRequestParams::default().with_cursor(cursor);
            let page = self.request(ListToolsRequest::with_param(params).into()).await?;
            tools.extend(page["tools"].as_array().into_iter().flatten().cloned());
            cursor = page["nextCursor"].as_str().filter(|it| !it.is_empty()).map(String::from);
            if cursor.is_none() {
                self.listed_version.store(version, Relaxed);
                return Ok(Some(tools));
            }
        }
        Err(format!("its list of tools has more than {MOST_PAGES} pages"))
    }

    pub async fn call(&self, params: CallToolRequestParams) -> Result<Value, String> {
        self.request(CallToolRequest::new(params).into()).await
    }

    /// Returns the result as plain JSON, since rmcp's typed methods refuse all of it for one odd
    /// tool or block. Dropping the future cancels the request.
    async fn request(&self, request: ClientRequest) -> Result<Value, String> {
        let answer = async {
            let sent = self.peer.send_cancellable_request(request, Default::default()).await?;
            let mut cancel = CancelOnDrop { peer: &self.peer, id: Some(sent.id.clone()) };
            let answer = sent.await_response().await;
            cancel.id = None;
            answer
        };
        let explain = |error| match error {
            ServiceError::McpError(error) => error.message.into(),
            ServiceError::TransportSend(error) => http::explain(&error),
            ServiceError::TransportClosed => HUNG_UP.into(),
            other => other.to_string(),
        };
        match unless_ended(&self.link, answer, explain).await? {
            ServerResult::CustomResult(untyped) => Ok(untyped.0),
            typed => serde_json::to_value(typed).map_err(|error| error.to_string()),
        }
    }
}

/// Tells the server when nobody waits for a request any more.
struct CancelOnDrop<'a> {
    peer: &'a Peer<RoleClient>,
    id: Option<RequestId>,
}

impl Drop for CancelOnDrop<'_> {
    fn drop(&mut self) {
        if let Some(id) = self.id.take() {
            let telling =
                self.peer.notify_cancelled(CancelledNotificationParam::new(Some(id), None));
            // The first poll queues the notification, ahead of any later request.
            tokio::task::unconstrained(telling).now_or_never();
        }
    }
}

async fn shake_hands(
    transport: impl Transport<RoleClient> + 'static,
    link: &Link,
) -> Result<Service, String> {
    let sideroom = Implementation::new("sideroom", env!("CARGO_PKG_VERSION"));
    let config = ClientConfig::new(Default::default(), sideroom.with_title("Sideroom"))
        .with_protocol_version(ProtocolVersion::LATEST_WITH_INITIALIZE);
    let explain = |error| match error {
        ClientInitializeError::JsonRpcError(error) => error.message.into(),
        ClientInitializeError::TransportError { error, .. } => http::explain(&error),
        ClientInitializeError::ConnectionClosed(_) => HUNG_UP.into(),
        ClientInitializeError::NoCompatibleProtocolVersion { server_supported, .. } => {
            let list = |all: &[ProtocolVersion]| {
                all.iter().map(ProtocolVersion::as_str).collect::<Vec<_>>().join(", ")
            };
            let ours = ProtocolVersion::known_up_to(&ProtocolVersion::LATEST_WITH_INITIALIZE);
            format!("it speaks MCP {}, and Sideroom {}", list(&server_supported), list(ours))
        }
        other => other.to_string(),
    };
    unless_ended(link, config.serve(transport), explain).await
}

/// Waits for `work`. If the connection ends first, the reason for that is the error.
async fn unless_ended<T, E>(
    link: &Link,
    work: impl Future<Output = Result<T, E>>,
    explain: impl FnOnce(E) -> String,
) -> Result<T, String> {
    tokio::select! {
        biased;
        done = work => done.map_err(|error| link.ended.get().cloned().unwrap_or_else(|| explain(error))),
        why = link.ended.wait() => Err(why.clone()),
    }
}
