//! Making a request: `http::Request::get(url).send()?.ok()?.json()?`.

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::http::{self, Request, Response};
use crate::{Failure, Result, to_json};

/// Of a body that is read as text or JSON.
const LARGEST_BODY_MIB: usize = 32;

impl Request {
    /// plugin.toml lists the host under `[http]`.
    pub fn new(method: &str, url: impl Into<String>) -> Self {
        Self { method: method.into(), url: url.into(), headers: Vec::new(), body: Vec::new() }
    }

    pub fn get(url: impl Into<String>) -> Self {
        Self::new("GET", url)
    }

    pub fn post(url: impl Into<String>) -> Self {
        Self::new("POST", url)
    }

    pub fn header(mut self, name: &str, value: impl Into<String>) -> Self {
        self.headers.push((name.into(), value.into()));
        self
    }

    pub fn json(self, body: &impl Serialize) -> Self {
        Self { body: to_json(body).into(), ..self.header("content-type", "application/json") }
    }

    /// Whatever the status of its response.
    pub fn send(&self) -> Result<Response> {
        Ok(http::send(self)?)
    }
}

impl Response {
    /// A failure unless the status is from 200 to 299.
    pub fn ok(self) -> Result<Self> {
        match self.status() {
            200..300 => Ok(self),
            status => Err(self.failure(format!("has the status {status}"))),
        }
    }

    pub fn header(&self, name: &str) -> Option<String> {
        let found = self.headers().into_iter().find(|(other, _)| other.eq_ignore_ascii_case(name));
        found.map(|(_, value)| value)
    }

    /// The rest of the body, unless it is longer than this.
    pub fn bytes(&self, most_mib: usize) -> Result<Vec<u8>> {
        let mut body = Vec::new();
        loop {
            match self.read()? {
                piece if piece.is_empty() => return Ok(body),
                piece if body.len() + piece.len() <= most_mib << 20 => body.extend(piece),
                _ => return Err(self.failure(format!("is over {most_mib} MiB"))),
            }
        }
    }

    pub fn text(&self) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.bytes(LARGEST_BODY_MIB)?).into())
    }

    pub fn json<T: DeserializeOwned>(&self) -> Result<T> {
        serde_json::from_slice(&self.bytes(LARGEST_BODY_MIB)?)
            .map_err(|error| self.failure(format!("is not the JSON that was expected: {error}")))
    }

    fn failure(&self, fault: String) -> Failure {
        Failure::new(502, "bad-response", format!("the response from {} {fault}", self.url()))
    }
}
