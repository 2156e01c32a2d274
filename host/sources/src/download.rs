//! The bounds on any download: where it may lead, its size, its time and its digest.

use std::fmt::Display;
use std::time::Duration;

use reqwest::header::LOCATION;
use reqwest::{RequestBuilder, Response, Url};
use sideroom_api::{Error, Limits, Result, limit_advice};
use sideroom_net::body::{self, BodyError};
use sideroom_net::{client_builder, is_loopback, root_cause};

pub const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const STALL_TIMEOUT: Duration = Duration::from_secs(60);
const WHOLE_TIMEOUT: Duration = Duration::from_secs(900);
const REDIRECTS: usize = 10;
/// The size of manifest that every registry is expected to take.
const DOCUMENT_MIB: usize = 4;

pub async fn in_time<T>(source: &impl Display, work: impl Future<Output = Result<T>>) -> Result<T> {
    let late = |_| failed(source, format!("it took over {} s", WHOLE_TIMEOUT.as_secs()));
    tokio::time::timeout(WHOLE_TIMEOUT, work).await.map_err(late)?
}

/// Follows redirects. What `add_headers` adds may be secret, so only the first origin gets it.
pub async fn get(
    source: &impl Display,
    first: &Url,
    add_headers: impl Fn(RequestBuilder) -> RequestBuilder,
) -> Result<Response> {
    let broken = |error: reqwest::Error| failed(source, root_cause(&error));
    let mut url = first.clone();
    for _ in 0..=REDIRECTS {
        let builder = client_builder(&url).connect_timeout(CONNECT_TIMEOUT);
        let request = builder.read_timeout(STALL_TIMEOUT).build().map_err(broken)?.get(url.clone());
        let request = if url.origin() == first.origin() { add_headers(request) } else { request };
        let response = request.send().await.map_err(broken)?;
        match response.headers().get(LOCATION).filter(|_| response.status().is_redirection()) {
            Some(location) => {
                url = follow(source, &url, &String::from_utf8_lossy(location.as_bytes()))?
            }
            None => return Ok(response),
        }
    }
    Err(failed(source, format!("it redirects more than {REDIRECTS} times")))
}

/// An address that the server at `from` has given.
pub fn follow(source: &impl Display, from: &Url, address: &str) -> Result<Url> {
    let may_follow = |to: &Url| is_secure(to) && (is_loopback(from) || !is_loopback(to));
    from.join(address).ok().filter(may_follow).ok_or_else(|| {
        failed(source, format!("it leads to {address:?}, which is not https or is on this machine"))
    })
}

pub fn is_secure(url: &Url) -> bool {
    url.scheme() == "https" || (url.scheme() == "http" && is_loopback(url))
}

pub async fn component(
    source: &impl Display,
    response: Response,
    limits: &Limits,
) -> Result<Vec<u8>> {
    body::whole(response, limits.component_bytes).await.map_err(|error| match error {
        BodyError::TooLarge => too_large(source, limits),
        BodyError::Network(error) => failed(source, root_cause(&error)),
    })
}

/// A registry's manifest or token.
pub async fn document(source: &impl Display, response: Response) -> Result<Vec<u8>> {
    body::whole(response, DOCUMENT_MIB << 20).await.map_err(|error| match error {
        BodyError::TooLarge => failed(source, format!("an answer is over {DOCUMENT_MIB} MiB")),
        BodyError::Network(error) => failed(source, root_cause(&error)),
    })
}

pub fn too_large(source: &impl Display, limits: &Limits) -> Error {
    let advice = limit_advice("component_bytes", limits.component_bytes);
    Error::TooLarge(format!("{source} is too large: {advice}"))
}

pub fn verify(source: &impl Display, bytes: &[u8], expected: &str) -> Result<()> {
    match crate::digest(bytes) {
        found if found.eq_ignore_ascii_case(expected) => Ok(()),
        found => Err(Error::Conflict(format!(
            "what came from {source} has the digest {found}, not {expected}; ask its publisher which is right"
        ))),
    }
}

pub fn failed(source: &impl Display, cause: impl Display) -> Error {
    Error::Other(format!("cannot fetch {source}: {cause}; check the address and try again"))
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_redirect_leads_neither_to_plain_http_nor_into_this_machine() {
        for (from, to, expected) in [
            ("https://a.example/", "https://b.example/", true),
            ("https://a.example/", "http://a.example/", false),
            ("https://a.example/", "http://127.0.0.1:8000/", false),
            ("http://localhost:1/", "http://localhost:2/", true),
            ("http://localhost:1/", "http://b.example/", false),
        ] {
            let follows = super::follow(&from, &from.parse().unwrap(), to).is_ok();
            assert_eq!(follows, expected, "{from} to {to}");
        }
    }
}
