//! The server on loopback to which a browser brings the authorization code.

use std::convert::Infallible;
use std::future::ready;
use std::net::Ipv4Addr;
use std::sync::OnceLock;

use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Request, Response, StatusCode, Uri, header};
use hyper_util::rt::TokioIo;
use oauth2::{AuthorizationCode, CsrfToken};
use reqwest::Url;
use sideroom_api::{Error, Result};
use tokio::net::{TcpListener, TcpStream};

const DEFAULT_URL: &str = "http://127.0.0.1/callback";
const MOST_CONNECTIONS: usize = 64;

pub struct Redirect {
    /// With the port that is listened on.
    pub url: Url,
    /// Leads to the authorization page, whose own address is too long to copy from a terminal.
    pub entrance: Url,
    listener: TcpListener,
}

/// The sign-in that the server waits for.
pub struct Awaited {
    pub authorization_page: Url,
    pub state: CsrfToken,
}

impl Redirect {
    pub async fn listen(url: Option<&Url>) -> Result<Self> {
        let mut url = url.cloned().unwrap_or_else(|| DEFAULT_URL.parse().expect("it is a URL"));
        let failed = |error| {
            Error::Conflict(format!("cannot listen at {url}: {error}; end what uses that port"))
        };
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, url.port().unwrap_or(0))).await;
        let listener = listener.map_err(failed)?;
        let port = listener.local_addr().map_err(failed)?.port();
        url.set_port(Some(port)).map_err(|()| Error::Invalid(format!("{url} can have no port")))?;
        let mut entrance = url.clone();
        entrance.set_path(CsrfToken::new_random_len(12).secret());
        entrance.set_query(None);
        Ok(Self { url, entrance, listener })
    }

    /// Waits until the browser comes back with this sign-in's state.
    pub async fn code(&self, awaited: &Awaited) -> Result<AuthorizationCode> {
        // Browsers open connections that they never use, so none may hold up the others.
        let mut connections = FuturesUnordered::new();
        loop {
            tokio::select! {
                accepted = self.listener.accept(), if connections.len() < MOST_CONNECTIONS => {
                    let failed = |error| Error::Other(format!("cannot answer the browser: {error}"));
                    connections.push(self.serve(accepted.map_err(failed)?.0, awaited));
                }
                Some(outcome) = connections.next() => {
                    if let Some(outcome) = outcome {
                        return outcome;
                    }
                }
            }
        }
    }

    async fn serve(
        &self,
        stream: TcpStream,
        awaited: &Awaited,
    ) -> Option<Result<AuthorizationCode>> {
        let outcome = OnceLock::new();
        let service = service_fn(|request: Request<_>| {
            ready(Ok::<_, Infallible>(self.answer(request.uri(), awaited, &outcome)))
        });
        let mut server = http1::Builder::new();
        // The code counts even if the browser has not waited for the answer.
        let _ = server.keep_alive(false).serve_connection(TokioIo::new(stream), service).await;
        outcome.into_inner()
    }

    fn answer(
        &self,
        target: &Uri,
        awaited: &Awaited,
        outcome: &OnceLock<Result<AuthorizationCode>>,
    ) -> Response<String> {
        let page = |status| {
            Response::builder()
                .status(status)
                .header(header::CONTENT_TYPE, "text/plain; charset=utf-8")
                .header(header::CACHE_CONTROL, "no-store")
        };
        let query = target.query().unwrap_or_default().as_bytes();
        let field = |name: &str| {
            let mut fields = oauth2::url::form_urlencoded::parse(query);
            fields.find(|(key, _)| key == name).map(|(_, value)| value.into_owned())
        };
        let response = if target.path() == self.entrance.path() {
            let location = awaited.authorization_page.as_str();
            page(StatusCode::SEE_OTHER).header(header::LOCATION, location).body(String::new())
        } else if target.path() == self.url.path()
            && field("state").as_ref() == Some(awaited.state.secret())
        {
            let _ = outcome.set(field("code").map(AuthorizationCode::new).ok_or_else(|| {
                let why = field("error_description").or_else(|| field("error"));
                let why = why.unwrap_or_else(|| "the server sent no code".into());
                Error::Denied(format!("the sign-in was refused: {why:.500}"))
            }));
            page(StatusCode::OK).body("You can close this tab, and go back to Sideroom.".into())
        } else {
            page(StatusCode::NOT_FOUND)
                .body("This is not the sign-in that Sideroom waits for.".into())
        };
        response.expect("a URL is a valid header")
    }
}
