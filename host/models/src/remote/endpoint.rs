//! A provider's server, and the connections to it.

use std::collections::{BTreeMap, BTreeSet};
use std::num::NonZeroU32;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use bytes::Bytes;
use parking_lot::Mutex;
use reqwest::header::{ACCEPT, CONTENT_TYPE};
use reqwest::{Client, Response, Url};

use super::retry;
use crate::api_error::ApiError;
use crate::fault::Fault;
use crate::{Api, Figures};

const ANTHROPIC_VERSION: &str = "2023-06-01";
const IDLE_CONNECTION: Duration = Duration::from_secs(60);
const ERROR_BODY_BYTES: usize = 64 * 1024;

pub(crate) struct Endpoint {
    pub api: Api,
    pub url: Url,
    /// Where the user changes the URL.
    pub url_setting: String,
    pub key: Option<String>,
    pub key_env: Option<String>,
    /// Where the user changes everything else.
    pub table: String,
    /// As configured, by the model's name.
    pub figures: BTreeMap<String, Figures>,
    pub max_output_tokens: Option<NonZeroU32>,
    pub retries: u32,
    pub connect_timeout: Duration,
    pub stall_timeout: Duration,
    /// The models that refused to summarise or encrypt their reasoning.
    pub without_extras: Mutex<BTreeSet<String>>,
    /// The server wants the output limit as `max_completion_tokens`.
    pub has_new_limit_name: AtomicBool,
    /// The server has answered before, so a failure to connect is likely to pass.
    pub was_reached: AtomicBool,
    /// Built for the first request.
    pub client: OnceLock<Result<Client, String>>,
}

impl Endpoint {
    /// Sends a request, and returns its response if that is a stream.
    pub(super) async fn post(&self, body: Bytes) -> Result<Response, Fault> {
        let client = self.client.get_or_init(|| self.build_client());
        let client = client.as_ref().map_err(|cause| Fault::NoTls(cause.clone()))?;
        let mut request = client
            .post(self.url.clone())
            .header(CONTENT_TYPE, "application/json")
            .header(ACCEPT, "text/event-stream");
        if self.api == Api::Anthropic {
            request = request.header("anthropic-version", ANTHROPIC_VERSION);
        }
        let request = match (&self.key, self.api) {
            (Some(key), Api::OpenAi | Api::Responses) => request.bearer_auth(key),
            (Some(key), Api::Anthropic) => request.header("x-api-key", key),
            (None, _) => request,
        };
        let response = request.body(body).send().await?;
        self.was_reached.store(true, Ordering::Relaxed);
        if response.status().is_success() && !is_document(&response) {
            Ok(response)
        } else {
            Err(Fault::Api(read_error(response).await))
        }
    }

    fn build_client(&self) -> Result<Client, String> {
        sideroom_net::client_builder(&self.url)
            .connect_timeout(self.connect_timeout)
            .read_timeout(self.stall_timeout)
            .pool_idle_timeout(IDLE_CONNECTION)
            .build()
            .map_err(|error| sideroom_net::root_cause(&error))
    }
}

/// A sign-in page, or an error sent with status 200.
fn is_document(response: &Response) -> bool {
    response.headers().get(CONTENT_TYPE).is_some_and(|value| {
        ["text/html", "application/json"]
            .iter()
            .any(|it| value.as_bytes().starts_with(it.as_bytes()))
    })
}

async fn read_error(mut response: Response) -> ApiError {
    let mut body = Vec::new();
    while body.len() < ERROR_BODY_BYTES
        && let Ok(Some(chunk)) = response.chunk().await
    {
        body.extend_from_slice(&chunk);
    }
    let said = ApiError::parse(&String::from_utf8_lossy(&body));
    ApiError {
        status: Some(response.status().as_u16()),
        retry_after: retry::requested_wait(response.headers()).or(said.retry_after),
        should_retry: response
            .headers()
            .get("x-should-retry")
            .and_then(|it| it.to_str().ok()?.parse().ok()),
        ..said
    }
}
