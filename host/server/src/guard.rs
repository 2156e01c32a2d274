//! Who may use the server: a client on this machine that has the token and is no other site's page.

use anyhow::ensure;
use std::time::Instant;

use axum::extract::{MatchedPath, Query, Request, State};
use axum::http::header::{self, HeaderValue};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use parking_lot::Mutex;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Deserialize;
use sideroom_protocol::Failure;

use super::Shared;
use super::extract::Refusal;

/// The page loads nothing from elsewhere, and nothing that it shows can run.
const CONTENT_POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; \
    img-src 'self' data: blob:; font-src 'self'; connect-src 'self'; base-uri 'none'; \
    form-action 'none'; frame-ancestors 'none'";

pub struct Guard {
    token: String,
    port: u16,
    ticket: Mutex<Option<String>>,
}

#[derive(Deserialize)]
struct TokenInQuery {
    token: String,
}

impl Guard {
    pub fn new(port: u16) -> anyhow::Result<Self> {
        let chosen = std::env::var_os("SIDEROOM_TOKEN").unwrap_or_default();
        let token = match chosen.to_string_lossy().trim() {
            "" => secret()?,
            chosen => chosen.to_owned(),
        };
        ensure!(
            token.bytes().all(|byte| byte.is_ascii_graphic()),
            "SIDEROOM_TOKEN must fit in a header: use ASCII, with no spaces"
        );
        Ok(Self { token, port, ticket: Mutex::default() })
    }

    /// A browser sends no fragment, so the token reaches only the page's script.
    pub fn signed_in_url(&self) -> String {
        const KEPT: &percent_encoding::AsciiSet =
            &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');
        format!("http://127.0.0.1:{}/#token={}", self.port, utf8_percent_encode(&self.token, KEPT))
    }

    /// For a browser's command line, which the machine's other users can read.
    pub fn one_time_url(&self) -> anyhow::Result<String> {
        let ticket = self.ticket.lock().insert(secret()?).clone();
        Ok(format!("http://127.0.0.1:{}/sign-in/{ticket}", self.port))
    }

    pub fn redeem(&self, ticket: &str) -> Option<String> {
        self.ticket
            .lock()
            .take_if(|issued| same_secret(issued, ticket))
            .map(|_| self.signed_in_url())
    }

    fn check(&self, request: &Request) -> Result<(), Failure> {
        let values =
            |name| request.headers().get_all(name).iter().map(|it| it.to_str().unwrap_or(""));
        if values(header::HOST).next().is_none()
            || !values(header::HOST).all(|host| self.is_own(host))
        {
            let message = format!("the Host is not this server's; use 127.0.0.1:{}", self.port);
            return Err(Failure::new(403, "foreign-host", message));
        }
        if !values(header::ORIGIN)
            .all(|it| it.strip_prefix("http://").is_some_and(|it| self.is_own(it)))
        {
            return Err(Failure::new(
                403,
                "foreign-origin",
                "only Sideroom's own page may call it from a browser",
            ));
        }
        let path = request.uri().path();
        let bearer = values(header::AUTHORIZATION).next().and_then(|value| value.split_once(' '));
        let token = match bearer {
            Some((scheme, token)) if scheme.eq_ignore_ascii_case("bearer") => {
                Some(token.trim().into())
            }
            // A browser cannot set a header on a WebSocket.
            _ if path == "/api/events" => {
                Query::<TokenInQuery>::try_from_uri(request.uri()).ok().map(|it| it.0.token)
            }
            _ => None,
        };
        if path.starts_with("/api/") && !token.is_some_and(|token| same_secret(&token, &self.token))
        {
            let message =
                "send `Authorization: Bearer TOKEN`, with the token that `sideroom serve` printed";
            return Err(Failure::new(401, "unauthorized", message));
        }
        Ok(())
    }

    fn is_own(&self, authority: &str) -> bool {
        let (name, port) = authority.split_once(':').unwrap_or((authority, "80"));
        (name == "127.0.0.1" || name.eq_ignore_ascii_case("localhost"))
            && port.parse() == Ok(self.port)
    }
}

pub async fn admit(State(server): Shared, request: Request, next: Next) -> Response {
    let answer = async move {
        server.guard.check(&request)?;
        // The route, since a path or a query may hold a ticket, a token or a search.
        let (route, started) = (request.extensions().get::<MatchedPath>().cloned(), Instant::now());
        let (method, response) = (request.method().clone(), next.run(request).await);
        let (route, status) = (route.as_ref().map(MatchedPath::as_str), response.status().as_u16());
        tracing::debug!(%method, route, status, took = ?started.elapsed(), "answered a request");
        Ok::<_, Refusal>(response)
    };
    // In a task of its own, so that a client that hangs up leaves no plugin call half done.
    let answered = tokio::spawn(answer).await;
    let bug = |panic| Err(Failure::new(500, "bug", format!("a bug in Sideroom: {panic}")).into());
    let mut response = answered.unwrap_or_else(bug).into_response();
    for (name, value) in [
        (header::CONTENT_SECURITY_POLICY, CONTENT_POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::REFERRER_POLICY, "no-referrer"),
        (header::CACHE_CONTROL, "no-store"),
    ] {
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    response
}

fn secret() -> anyhow::Result<String> {
    Ok(format!("{:016x}{:016x}", getrandom::u64()?, getrandom::u64()?))
}

/// Hashes compare in constant time.
fn same_secret(a: &str, b: &str) -> bool {
    blake3::hash(a.as_bytes()) == blake3::hash(b.as_bytes())
}
