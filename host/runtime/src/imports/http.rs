use reqwest::header::{self, HeaderMap, HeaderName, HeaderValue};
use reqwest::{Method, StatusCode, Url};
use sideroom_api::{Error, Result};
use sideroom_manifest::authority;
use wasmtime::component::Resource;

use super::handles::Held;
use super::{Answer, State};
use crate::bindings::host::http::{self, Host, HostResponse, Request};
use crate::network::failed;

const REDIRECTS: usize = 10;

/// A guest that set these could reach another site through a granted server.
const SET_BY_HOST: [HeaderName; 5] = [
    header::HOST,
    header::CONTENT_LENGTH,
    header::TRANSFER_ENCODING,
    header::CONNECTION,
    header::UPGRADE,
];

type Handle = Resource<http::Response>;

impl Host for State {
    async fn send(&mut self, request: Request) -> Answer<Handle> {
        let mut method: Method =
            request.method.parse().map_err(|_| invalid("method", &request.method))?;
        let mut url = web_url(Url::parse(&request.url).ok(), &request.url)?;
        let (mut headers, mut body) =
            (header_map(request.headers)?, bytes::Bytes::from(request.body));
        let mut allowed = Vec::new();
        for _ in 0..=REDIRECTS {
            if !allowed.contains(&authority(&url)) {
                self.check_host(&method, &url).await?;
                allowed.push(authority(&url));
            }
            let client = self.runtime()?.shared.clients.for_url(&url)?;
            let request = client.request(method.clone(), url.clone()).headers(headers.clone());
            let request = if body.is_empty() && method.is_safe() {
                request
            } else {
                request.body(body.clone())
            };
            let request = request.build().map_err(|error| failed(&url, &error))?;
            let response = self.send_with_credentials(request).await?;

            let status = response.inner.status();
            let location =
                response.inner.headers().get(header::LOCATION).filter(|_| status.is_redirection());
            let Some(location) = location.map(|it| response.scrubbed(it.as_bytes())) else {
                return Ok(self
                    .handles
                    .add(Held::Response(Box::new(response)), &mut self.account)?);
            };
            let next = web_url(url.join(&location).ok(), &location)?;
            if next.origin() != url.origin() {
                headers.remove(header::AUTHORIZATION);
                headers.remove(header::COOKIE);
            }
            if !matches!(status, StatusCode::TEMPORARY_REDIRECT | StatusCode::PERMANENT_REDIRECT)
                && method != Method::HEAD
            {
                (method, body) = (Method::GET, bytes::Bytes::new());
            }
            url = next;
        }
        Err(Error::TooMany(format!("{} redirected more than {REDIRECTS} times", request.url))
            .into())
    }
}

impl State {
    async fn check_host(&mut self, method: &Method, url: &Url) -> Result<()> {
        let (grants, host) = (&self.profile.manifest.http, authority(url));
        if grants.hosts.iter().any(|granted| granted.covers(url)) {
            return Ok(());
        }
        if !grants.ask {
            return Err(self.ungranted(
                &format!("connect to {host}"),
                &format!("{host:?} under `hosts` in [http]"),
            ));
        }
        let (call, request) = (self.call()?.clone(), format!("{method} {url}"));
        let asking = call.agent.questions()?.approve_host(&call, &self.profile.id, &host, &request);
        self.pauses.during(asking).await
    }
}

impl HostResponse for State {
    fn status(&mut self, response: Handle) -> wasmtime::Result<u16> {
        Ok(self.handles.response(&response)?.inner.status().as_u16())
    }

    fn url(&mut self, response: Handle) -> wasmtime::Result<String> {
        Ok(self.handles.response(&response)?.inner.url().to_string())
    }

    fn headers(&mut self, response: Handle) -> wasmtime::Result<Vec<(String, String)>> {
        let response = self.handles.response(&response)?;
        let headers = response.inner.headers().iter();
        Ok(headers
            .map(|(name, value)| (name.to_string(), response.scrubbed(value.as_bytes())))
            .collect())
    }

    async fn read(&mut self, response: Handle) -> Answer<Vec<u8>> {
        let reading = self.handles.response(&response)?.read();
        Ok(self.pauses.during_if(self.on_text.is_some(), reading).await?)
    }

    fn drop(&mut self, response: Handle) -> wasmtime::Result<()> {
        self.handles.close_response(&response, &mut self.account);
        Ok(())
    }
}

fn web_url(url: Option<Url>, text: &str) -> Result<Url> {
    url.filter(|url| matches!(url.scheme(), "http" | "https"))
        .ok_or_else(|| invalid("http or https URL", text))
}

fn header_map(headers: Vec<(String, String)>) -> Result<HeaderMap> {
    let mut map = HeaderMap::new();
    for (name, value) in headers {
        let parsed = name.parse::<HeaderName>().ok().zip(HeaderValue::from_str(&value).ok());
        let (name, value) = parsed.ok_or_else(|| invalid("header", &name))?;
        if !SET_BY_HOST.contains(&name) {
            map.try_append(name, value).map_err(|_| Error::TooMany("too many headers".into()))?;
        }
    }
    Ok(map)
}

fn invalid(what: &str, found: &str) -> Error {
    Error::Invalid(format!("{found:?} is not a valid {what}"))
}
