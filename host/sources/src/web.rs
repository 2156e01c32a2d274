//! A component at a URL.

use reqwest::{StatusCode, Url};
use sideroom_api::{Error, Limits, Result};

use crate::download::{self, failed, is_secure, verify};

pub(crate) fn check(url: &Url) -> Result<()> {
    let is_digest = |text: &str| {
        text.strip_prefix("sha256:").is_some_and(|it| it.len() == 64 && hex::decode(it).is_ok())
    };
    let why = if !url.username().is_empty() || url.password().is_some() {
        "a source's URL is stored and shown, so it cannot hold a user or a password; download the file and install that".into()
    } else if !is_secure(url) {
        format!("anyone on the way could change what comes from {url}; use https")
    } else if !url.fragment().is_none_or(is_digest) {
        format!("to pin {url}, end it with #sha256: and 64 hex digits")
    } else {
        return Ok(());
    };
    Err(Error::Invalid(why))
}

pub(crate) async fn fetch(source: &Url, limits: &Limits) -> Result<Vec<u8>> {
    let response = download::get(source, source, |request| request).await?;
    if response.status() != StatusCode::OK {
        return Err(failed(source, format!("the server answered {}", response.status())));
    }
    let bytes = download::component(source, response, limits).await?;
    source.fragment().map_or(Ok(()), |pin| verify(source, &bytes, pin))?;
    Ok(bytes)
}
