use serde_json::Value;
use ureq::http::{HeaderMap, Request};

use crate::{PATIENCE, TOKEN};

/// An HTTP client of one server. Clones can go to other threads.
#[derive(Clone)]
pub struct Client {
    pub port: u16,
    pub(crate) headers: Vec<(&'static str, String)>,
    agent: ureq::Agent,
}

pub struct Response {
    pub status: u16,
    pub headers: HeaderMap,
    pub body: String,
}

impl Client {
    /// Signed in with [`TOKEN`].
    pub fn new(port: u16) -> Self {
        let config = ureq::Agent::config_builder()
            .http_status_as_error(false)
            .max_redirects(0)
            .proxy(None)
            .timeout_global(Some(PATIENCE));
        let headers = vec![("authorization", format!("Bearer {TOKEN}"))];
        Self { port, headers, agent: config.build().new_agent() }
    }

    /// `name` is in lower case.
    pub fn with_header(&self, name: &'static str, value: &str) -> Self {
        let mut client = self.without_header(name);
        client.headers.push((name, value.to_owned()));
        client
    }

    pub fn without_header(&self, name: &str) -> Self {
        let mut client = self.clone();
        client.headers.retain(|(other, _)| *other != name);
        client
    }

    #[track_caller]
    pub fn get(&self, path: &str) -> Response {
        self.request("GET", path, None)
    }

    /// `body` is a `json!` value, or a string that is sent as it is.
    #[track_caller]
    pub fn post(&self, path: &str, body: impl ToString) -> Response {
        self.request("POST", path, Some(body.to_string()))
    }

    #[track_caller]
    pub fn patch(&self, path: &str, body: impl ToString) -> Response {
        self.request("PATCH", path, Some(body.to_string()))
    }

    #[track_caller]
    pub fn delete(&self, path: &str) -> Response {
        self.request("DELETE", path, None)
    }

    /// `name` is `NAMESPACE/METHOD`.
    #[track_caller]
    pub fn remote(&self, name: &str, body: impl ToString) -> Response {
        self.post(&format!("/api/remote/{name}"), body)
    }

    #[track_caller]
    fn request(&self, method: &str, path: &str, body: Option<String>) -> Response {
        match self.try_request(method, path, body) {
            Ok(response) => response,
            Err(error) => panic!("{method} {path}: {error}"),
        }
    }

    /// For a server that may die meanwhile.
    pub fn try_request(
        &self,
        method: &str,
        path: &str,
        body: Option<String>,
    ) -> Result<Response, ureq::Error> {
        let url = format!("http://127.0.0.1:{}{path}", self.port);
        let request = Request::builder().method(method).uri(url);
        let request =
            self.headers.iter().fold(request, |it, (name, value)| it.header(*name, value));
        let sent = match body {
            Some(body) => self.agent.run(request.body(body).unwrap()),
            None => self.agent.run(request.body(()).unwrap()),
        };
        let (head, body) = sent?.into_parts();
        let body = body.into_with_config().read_to_string()?;
        Ok(Response { status: head.status.as_u16(), headers: head.headers, body })
    }
}

impl Response {
    /// The JSON of a 200.
    #[track_caller]
    pub fn ok(&self) -> Value {
        assert_eq!(self.status, 200, "{:.2000}", self.body);
        self.json()
    }

    /// The message of a failure, which must have this status and the one shape of all failures.
    #[track_caller]
    pub fn fails(&self, status: u16) -> String {
        assert_eq!(self.status, status, "{:.2000}", self.body);
        assert!(!self.code().is_empty(), "{}", self.body);
        crate::text(&self.json()["error"]["message"])
    }

    /// Of a failure.
    #[track_caller]
    pub fn code(&self) -> String {
        crate::text(&self.json()["error"]["code"])
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        let parsed = serde_json::from_str(&self.body);
        parsed.unwrap_or_else(|error| panic!("{error} in a {}: {:.2000}", self.status, self.body))
    }
}
