//! A component at a URL.

use reqwest::{StatusCode, Url, header};
use sideroom_api::{Error, Limits, Result};
use sideroom_net::{client_builder, is_loopback, root_cause};

use crate::download::{CONNECT_TIMEOUT, STALL_TIMEOUT, check_size, collect, failed, verify};

const REDIRECTS: usize = 10;

pub(crate) fn check(url: &Url) -> Result<()> {
    let is_digest = |text: &str| {
        text.strip_prefix("sha256:").is_some_and(|it| it.len() == 64 && hex::decode(it).is_ok())
    };
    let why = if !url.username().is_empty() || url.password().is_some() {
        "a source's URL is stored and shown, so it cannot hold a user or a password; download the file and install that".into()
    } else if !is_private(url) {
        format!("anyone on the way could change what comes from {url}; use https")
    } else if !url.fragment().is_none_or(is_digest) {
        format!("to pin {url}, end it with #sha256: and 64 hex digits")
    } else {
        return Ok(());
    };
    Err(Error::Invalid(why))
}

pub(crate) async fn fetch(source: &Url, limits: &Limits) -> Result<Vec<u8>> {
    let mut url = source.clone();
    for _ in 0..=REDIRECTS {
        let broken = |error: reqwest::Error| failed(source, root_cause(&error));
        let builder = client_builder(&url).connect_timeout(CONNECT_TIMEOUT);
        let client = builder.read_timeout(STALL_TIMEOUT).build().map_err(broken)?;
        let response = client.get(url.clone()).send().await.map_err(broken)?;
        let status = response.status();
        let location = response.headers().get(header::LOCATION).filter(|_| status.is_redirection());
        if let Some(location) = location {
            let next = location.to_str().ok().and_then(|it| url.join(it).ok());
            url = next.filter(|next| may_follow(&url, next)).ok_or_else(|| {
                failed(
                    source,
                    format!(
                        "it redirects to {location:?}, which is not https or is on this machine"
                    ),
                )
            })?;
            continue;
        }
        if status != StatusCode::OK {
            return Err(failed(source, format!("the server answered {status}")));
        }
        check_size(source, response.content_length().unwrap_or(0), limits)?;
        let bytes = collect(source, response.bytes_stream(), limits).await?;
        source.fragment().map_or(Ok(()), |pin| verify(source, &bytes, pin))?;
        return Ok(bytes);
    }
    Err(failed(source, format!("it redirects more than {REDIRECTS} times")))
}

fn is_private(url: &Url) -> bool {
    url.scheme() == "https" || (url.scheme() == "http" && is_loopback(url))
}

fn may_follow(from: &Url, to: &Url) -> bool {
    is_private(to) && (is_loopback(from) || !is_loopback(to))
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
            let follows = super::may_follow(&from.parse().unwrap(), &to.parse().unwrap());
            assert_eq!(follows, expected, "{from} to {to}");
        }
    }
}
