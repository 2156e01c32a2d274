//! Streamable HTTP: each message is a POST, which is answered with JSON or with a stream of events.

use std::collections::HashMap;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use futures_util::StreamExt;
use parking_lot::Mutex;
use reqwest::header::{ACCEPT, CONTENT_TYPE, HeaderMap, HeaderName, HeaderValue};
use reqwest::{Client, RequestBuilder, Response, StatusCode, Url, redirect};
use serde_json::Value;
use sideroom_net::body::{self, BodyError};
use sse_stream::SseByteStream;
use tokio::task::{AbortHandle, JoinSet};
use tokio::time::{sleep, timeout};

use super::Link;
use crate::CANCELLED;
use crate::rpc::{Fault, Outbox};

/// The server has forgotten the session, and so has not run the request. No server uses this code.
pub const SESSION_EXPIRED: i64 = i64::MIN;

pub const FAREWELL_LIMIT: Duration = Duration::from_secs(2);

const SESSION_ID: &str = "mcp-session-id";
const EVENTS: &str = "text/event-stream";
const NOTIFICATION_LIMIT: Duration = Duration::from_secs(10);
const SHORTEST_RETRY: Duration = Duration::from_millis(100);
const MOST_REDIRECTS: usize = 5;

pub struct Http {
    client: Client,
    url: Url,
    /// The user's, then the session's too.
    headers: Mutex<HeaderMap>,
    link: Arc<Link>,
}

/// Where and when to take up a stream that has ended.
struct Cursor {
    last_event: Option<String>,
    retry: Duration,
}

impl Default for Cursor {
    fn default() -> Self {
        Self { last_event: None, retry: Duration::from_secs(1) }
    }
}

impl Http {
    /// No error shows the URL or a header's value, which may hold a token.
    pub fn new(url: &str, headers: &[(String, String)], link: Arc<Link>) -> Result<Self, Fault> {
        let url = (Url::parse(url).ok().filter(|url| matches!(url.scheme(), "http" | "https")))
            .ok_or_else(|| Fault::failed("its `url` is not an http:// or https:// address"))?;
        let header = |(name, value): &(String, String)| {
            (HeaderName::try_from(name).ok().zip(HeaderValue::try_from(value.trim()).ok()))
                .ok_or_else(|| Fault::failed(format!("its header {name:?} is not valid in HTTP")))
        };
        let headers = Mutex::new(headers.iter().map(header).collect::<Result<_, _>>()?);
        // Many servers send /mcp on to /mcp/.
        let origin = url.origin();
        let within_origin = redirect::Policy::custom(move |next| {
            let may = next.url().origin() == origin && next.previous().len() <= MOST_REDIRECTS;
            if may { next.follow() } else { next.stop() }
        });
        let client = sideroom_net::client_builder(&url).redirect(within_origin).build();
        Ok(Self { client: client.map_err(unreachable)?, url, headers, link })
    }

    pub async fn carry(self: Arc<Self>, mut outbox: Outbox) {
        let (mut streams, mut requests) = (JoinSet::new(), HashMap::<u64, AbortHandle>::new());
        while let Some(message) = outbox.recv().await {
            while streams.try_join_next().is_some() {}
            requests.retain(|_, request| !request.is_finished());
            if let Some(id) = message.get("method").and(message["id"].as_u64()) {
                requests.insert(id, streams.spawn(self.clone().exchange(id, message)));
                continue;
            }
            // Awaited, so that no request overtakes `initialized`. The next request reports a failure.
            let _ = timeout(NOTIFICATION_LIMIT, self.post(&message)).await;
            if message["method"] == "notifications/initialized" {
                streams.spawn(self.clone().listen());
            } else if message["method"] == CANCELLED {
                let id = message["params"]["requestId"].as_u64();
                id.and_then(|id| requests.get(&id)).inspect(|request| request.abort());
            }
        }
    }

    /// So that the server can free what it holds. It may refuse.
    pub async fn end_session(&self) {
        if self.headers.lock().contains_key(SESSION_ID) {
            let _ = timeout(FAREWELL_LIMIT, self.send(self.client.delete(self.url.clone()))).await;
        }
    }

    async fn exchange(self: Arc<Self>, id: u64, request: Value) {
        if let Err(fault) = self.await_answer(id, &request).await {
            let has_expired = fault.code == SESSION_EXPIRED;
            self.link.peer.settle(id, Err(fault));
            if has_expired {
                self.link.peer.close(Fault::failed("its session has ended"));
            }
        }
    }

    async fn await_answer(&self, id: u64, request: &Value) -> Result<(), Fault> {
        let (mut response, mut cursor) = (self.post(request).await?, Cursor::default());
        if let Some(session) = response.headers().get(SESSION_ID) {
            self.headers.lock().entry(SESSION_ID).or_insert(session.clone());
        }
        let is_answered = || !self.link.peer.waits_for(id);
        if !is_event_stream(&response) {
            self.deliver(&self.whole(response).await?);
            let why = "its answer is not JSON-RPC; check its `url`";
            return if is_answered() { Ok(()) } else { Err(Fault::failed(why)) };
        }
        loop {
            self.read_events(response, &mut cursor, is_answered).await?;
            if is_answered() {
                return Ok(());
            }
            if cursor.last_event.is_none() {
                return Err(Fault::failed("it hung up before it answered"));
            }
            sleep(cursor.retry).await;
            // Never as an expired session: this request may have run.
            response = self.get(&cursor).await.map_err(|fault| Fault::failed(fault.message))?;
        }
    }

    /// For what the server says of its own accord. It need not offer this stream.
    async fn listen(self: Arc<Self>) {
        let mut cursor = Cursor::default();
        while let Some(response) = self.get(&cursor).await.ok().filter(is_event_stream) {
            let _ = self.read_events(response, &mut cursor, || false).await;
            sleep(cursor.retry).await;
        }
    }

    /// A connection that breaks is like one that ends, since either can be taken up again.
    async fn read_events(
        &self,
        response: Response,
        cursor: &mut Cursor,
        is_done: impl Fn() -> bool,
    ) -> Result<(), Fault> {
        let limit = self.link.message_bytes;
        let mut events = pin!(SseByteStream::new(body::chunks(response, limit)));
        while !is_done() {
            let event = match events.next().await {
                Some(Ok(event)) => event,
                Some(Err(sse_stream::Error::Body(cause)))
                    if matches!(cause.downcast_ref(), Some(BodyError::TooLarge)) =>
                {
                    return Err(Fault::too_large(limit));
                }
                Some(Err(_)) | None => break,
            };
            cursor.last_event = event.id.or(cursor.last_event.take());
            let retry = event.retry.map_or(cursor.retry, Duration::from_millis);
            cursor.retry = retry.max(SHORTEST_RETRY);
            self.deliver(event.data.unwrap_or_default().as_bytes());
        }
        Ok(())
    }

    fn deliver(&self, json: &[u8]) {
        let Ok(message) = serde_json::from_slice::<Value>(json) else { return };
        // From the answer to `initialize`, and before the next request can go out.
        let version = message["result"]["protocolVersion"].as_str().map(HeaderValue::from_str);
        if let Some(Ok(version)) = version {
            self.headers.lock().entry("mcp-protocol-version").or_insert(version);
        }
        self.link.deliver(message);
    }

    async fn post(&self, message: &Value) -> Result<Response, Fault> {
        let request = self.client.post(self.url.clone()).header(CONTENT_TYPE, "application/json");
        let request = request.header(ACCEPT, format!("application/json, {EVENTS}"));
        self.send(request.body(message.to_string())).await
    }

    async fn get(&self, cursor: &Cursor) -> Result<Response, Fault> {
        let mut request = self.client.get(self.url.clone()).header(ACCEPT, EVENTS);
        if let Some(id) = &cursor.last_event {
            request = request.header("last-event-id", id);
        }
        self.send(request).await
    }

    async fn send(&self, request: RequestBuilder) -> Result<Response, Fault> {
        let headers = self.headers.lock().clone();
        let has_session = headers.contains_key(SESSION_ID);
        let response = request.headers(headers).send().await.map_err(unreachable)?;
        let status = response.status();
        if status.is_success() {
            return Ok(response);
        }
        let body = self.whole(response).await.unwrap_or_default();
        let why = format!("it answered {status}: {:.300}", String::from_utf8_lossy(&body).trim());
        Err(match status {
            // The specification says 404, and the reference server says 400.
            StatusCode::NOT_FOUND | StatusCode::BAD_REQUEST if has_session => {
                Fault::new(SESSION_EXPIRED, why)
            }
            StatusCode::UNAUTHORIZED => Fault::failed(format!(
                "{why}\nGive it a token under `headers`: Sideroom cannot sign in with OAuth"
            )),
            _ => Fault::failed(why),
        })
    }

    async fn whole(&self, response: Response) -> Result<Vec<u8>, Fault> {
        let limit = self.link.message_bytes;
        body::whole(response, limit).await.map_err(|error| match error {
            BodyError::TooLarge => Fault::too_large(limit),
            BodyError::Network(error) => unreachable(error),
        })
    }
}

fn is_event_stream(response: &Response) -> bool {
    let kind = response.headers().get(CONTENT_TYPE);
    kind.is_some_and(|kind| kind.as_bytes().starts_with(EVENTS.as_bytes()))
}

fn unreachable(error: reqwest::Error) -> Fault {
    let cause = sideroom_net::root_cause(&error.without_url());
    Fault::failed(format!("it cannot be reached ({cause})"))
}
