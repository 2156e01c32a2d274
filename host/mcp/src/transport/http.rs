//! Streamable HTTP. rmcp keeps the session and resumes streams, and this file makes its requests.
//!
//! rmcp's own client would not see a lost session in the reference server's 400, and would put the
//! URL into errors. No error here shows the URL or a header's value, which may hold a token.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use futures_util::{StreamExt, future, stream};
use reqwest::header::{ACCEPT, CONTENT_TYPE, HeaderName, HeaderValue};
use reqwest::{Client, RequestBuilder, Response, StatusCode, Url, redirect};
use rmcp::model::{ClientJsonRpcMessage, JsonRpcMessage};
use rmcp::transport::common::client_side_sse::{BoxedSseResponse, FixedInterval};
use rmcp::transport::common::http_header::{
    EVENT_STREAM_MIME_TYPE as EVENTS, HEADER_LAST_EVENT_ID, HEADER_SESSION_ID, JSON_MIME_TYPE,
};
use rmcp::transport::streamable_http_client::{
    StreamableHttpClient, StreamableHttpClientTransportConfig, StreamableHttpError,
    StreamableHttpPostResponse as Posted,
};
use rmcp::transport::{DynamicTransportError, StreamableHttpClientTransport};
use serde_json::Value;
use sideroom_jsonrpc::ReadError;
use sideroom_net::body::{self, BodyError};
use sse_stream::{Sse, SseByteStream};

use super::Link;

const NOTIFICATION_LIMIT: Duration = Duration::from_secs(10);
const SHORTEST_RETRY_MS: u64 = 100;
const MOST_REDIRECTS: usize = 5;

type Headers = HashMap<HeaderName, HeaderValue>;
type Error = StreamableHttpError<Failure>;

/// A failed request, in words for the user.
#[derive(Debug, thiserror::Error)]
#[error("{why}")]
pub struct Failure {
    why: String,
    status: Option<StatusCode>,
}

#[derive(Clone)]
pub struct Http {
    client: Client,
    url: Url,
    link: Arc<Link>,
}

/// `start_limit` is the time for opening a new session, if the server forgets the first.
pub fn connect(
    url: &str,
    headers: &[(String, String)],
    start_limit: Duration,
    link: Arc<Link>,
) -> Result<StreamableHttpClientTransport<Http>, String> {
    let url = (Url::parse(url).ok().filter(|url| matches!(url.scheme(), "http" | "https")))
        .ok_or("its `url` is not an http:// or https:// address")?;
    let header = |(name, value): &(String, String)| {
        (HeaderName::try_from(name).ok().zip(HeaderValue::try_from(value.trim()).ok()))
            .ok_or_else(|| format!("its header {name:?} is not valid in HTTP"))
    };
    let mut config = StreamableHttpClientTransportConfig::with_uri(url.as_str())
        .custom_headers(headers.iter().map(header).collect::<Result<_, _>>()?)
        .session_recovery_timeout(start_limit);
    // By default, a call would wait for a dead server's stream until its time limit.
    let mut once = FixedInterval::default();
    once.max_times = Some(1);
    config.retry_config = Arc::new(once);
    // Many servers send /mcp on to /mcp/.
    let origin = url.origin();
    let within_origin = redirect::Policy::custom(move |next| {
        let may = next.url().origin() == origin && next.previous().len() <= MOST_REDIRECTS;
        if may { next.follow() } else { next.stop() }
    });
    let client = sideroom_net::client_builder(&url).redirect(within_origin).build();
    let client = client.map_err(|error| unreachable(error).why)?;
    Ok(StreamableHttpClientTransport::with_client(Http { client, url, link }, config))
}

/// Takes a transport's error out of rmcp's wrappers, whose words name Rust types.
pub fn explain(error: &DynamicTransportError) -> String {
    match error.error.downcast_ref() {
        Some(Error::Client(failure)) => failure.to_string(),
        Some(Error::SessionExpired) => "its session has ended".into(),
        _ => error.error.to_string(),
    }
}

impl StreamableHttpClient for Http {
    type Error = Failure;

    async fn post_message(
        &self,
        _: Arc<str>,
        message: ClientJsonRpcMessage,
        session: Option<Arc<str>>,
        token: Option<String>,
        headers: Headers,
    ) -> Result<Posted, Error> {
        let request = (self.client.post(self.url.clone()).body(serde_json::to_vec(&message)?))
            .header(CONTENT_TYPE, JSON_MIME_TYPE)
            .header(ACCEPT, format!("{JSON_MIME_TYPE}, {EVENTS}"));
        let sending = self.send(request, session.as_deref(), token, headers);
        if !matches!(message, JsonRpcMessage::Request(_)) {
            // If the server is in trouble, the next request says so.
            let _ = tokio::time::timeout(NOTIFICATION_LIMIT, sending).await;
            return Ok(Posted::Accepted);
        }
        match sending.await {
            Ok(response) => self.read_answer(response).await.map_err(Error::Client),
            // The specification says 404, and the reference server says 400.
            Err(Failure {
                status: Some(StatusCode::NOT_FOUND | StatusCode::BAD_REQUEST), ..
            }) if session.is_some() => Err(Error::SessionExpired),
            Err(failure) => Err(Error::Client(failure)),
        }
    }

    async fn get_stream(
        &self,
        _: Arc<str>,
        session: Option<Arc<str>>,
        last_event: Option<String>,
        token: Option<String>,
        headers: Headers,
    ) -> Result<BoxedSseResponse, Error> {
        let mut request = self.client.get(self.url.clone()).header(ACCEPT, EVENTS);
        if let Some(id) = last_event {
            request = request.header(HEADER_LAST_EVENT_ID, id);
        }
        // A 404 is no lost session here: servers that offer no such stream answer that way too.
        let response = self.send(request, session.as_deref(), token, headers).await;
        match response.map_err(Error::Client)? {
            response if is_event_stream(&response) => Ok(self.read_events(response)),
            _ => Err(Error::ServerDoesNotSupportSse),
        }
    }

    async fn delete_session(
        &self,
        _: Arc<str>,
        session: Arc<str>,
        token: Option<String>,
        headers: Headers,
    ) -> Result<(), Error> {
        let request = self.client.delete(self.url.clone());
        self.send(request, Some(&session), token, headers).await.map(drop).map_err(Error::Client)
    }
}

impl Http {
    async fn send(
        &self,
        mut request: RequestBuilder,
        session: Option<&str>,
        token: Option<String>,
        headers: Headers,
    ) -> Result<Response, Failure> {
        if let Some(session) = session {
            request = request.header(HEADER_SESSION_ID, session);
        }
        if let Some(token) = token {
            request = request.bearer_auth(token);
        }
        let response = request.headers(headers.into_iter().collect()).send().await;
        let response = response.map_err(unreachable)?;
        let status = response.status();
        if status.is_success() {
            return Ok(response);
        }
        let body = self.read_whole(response).await.unwrap_or_default();
        let mut why =
            format!("it answered {status}: {:.300}", String::from_utf8_lossy(&body).trim());
        if status == StatusCode::UNAUTHORIZED {
            why += "\nGive it a token under `headers`: Sideroom cannot sign in with OAuth";
        }
        Err(Failure { why, status: Some(status) })
    }

    async fn read_answer(&self, response: Response) -> Result<Posted, Failure> {
        let session = response.headers().get(HEADER_SESSION_ID);
        let session = session.and_then(|id| id.to_str().ok()).map(String::from);
        if is_event_stream(&response) {
            return Ok(Posted::Sse(self.read_events(response), session));
        }
        let json = serde_json::from_slice(&self.read_whole(response).await?).unwrap_or_default();
        let answer = (self.link.decode(json).into_iter())
            .find(|it| matches!(it, JsonRpcMessage::Response(_) | JsonRpcMessage::Error(_)))
            .ok_or_else(|| failure("its answer is not JSON-RPC; check its `url`"))?;
        Ok(Posted::Json(answer, session))
    }

    async fn read_whole(&self, response: Response) -> Result<Vec<u8>, Failure> {
        let limit = self.link.message_bytes;
        body::whole(response, limit).await.map_err(|error| match error {
            BodyError::TooLarge => failure(ReadError::TooLarge { limit }),
            BodyError::Network(error) => unreachable(error),
        })
    }

    /// A stream that breaks just ends, since rmcp resumes either kind.
    fn read_events(&self, response: Response) -> BoxedSseResponse {
        let (link, limit) = (self.link.clone(), self.link.message_bytes);
        let events =
            SseByteStream::new(body::chunks(response, limit)).scan((), move |(), event| {
                if let Err(sse_stream::Error::Body(cause)) = &event
                    && let Some(BodyError::TooLarge) = cause.downcast_ref()
                {
                    link.end(ReadError::TooLarge { limit }.to_string());
                }
                future::ready(event.ok().map(|event| prepare_event(&link, event)))
            });
        events.flat_map(stream::iter).map(Ok).boxed()
    }
}

/// Returns an event for each message in this one, and last an event with its id and retry time.
fn prepare_event(link: &Link, Sse { data, id, retry, .. }: Sse) -> Vec<rmcp_sse::Sse> {
    let text = data.unwrap_or_default();
    let texts = match serde_json::from_str::<Value>(&text) {
        Ok(mut message) if message.is_object() => {
            vec![if link.prepare(&mut message) { message.to_string() } else { text }]
        }
        Ok(Value::Array(mut messages)) => {
            messages.iter_mut().for_each(|message| _ = link.prepare(message));
            messages.iter().map(Value::to_string).collect()
        }
        _ => Vec::new(),
    };
    let retry = retry.map(|ms| ms.max(SHORTEST_RETRY_MS));
    let events = texts.into_iter().map(|text| rmcp_sse::Sse::default().data(text));
    events.chain([rmcp_sse::Sse { id, retry, ..Default::default() }]).collect()
}

fn is_event_stream(response: &Response) -> bool {
    let kind = response.headers().get(CONTENT_TYPE);
    kind.is_some_and(|kind| kind.as_bytes().starts_with(EVENTS.as_bytes()))
}

fn failure(why: impl ToString) -> Failure {
    Failure { why: why.to_string(), status: None }
}

fn unreachable(error: reqwest::Error) -> Failure {
    failure(format!("it cannot be reached ({})", sideroom_net::root_cause(&error.without_url())))
}
