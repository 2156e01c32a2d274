//! Makes the library's requests to an authorization server.

use std::time::Duration;

use futures_util::future::BoxFuture;
use oauth2::{AsyncHttpClient, ErrorResponse, HttpRequest, HttpResponse, RequestTokenError};
use reqwest::{StatusCode, Url};
use serde_json::Value;
use sideroom_api::{Error, Result};
use sideroom_net::{body, root_cause};

use crate::ClientSource;

const DEADLINE: Duration = Duration::from_secs(30);
const LARGEST_ANSWER: usize = 256 * 1024;

#[derive(Clone)]
pub struct Endpoints(pub ClientSource);

impl<'c> AsyncHttpClient<'c> for Endpoints {
    type Error = Error;
    type Future = BoxFuture<'c, Result<HttpResponse>>;

    fn call(&'c self, request: HttpRequest) -> Self::Future {
        Box::pin(async move {
            let mut request = reqwest::Request::try_from(request).map_err(failed)?;
            *request.timeout_mut() = Some(DEADLINE);
            let answer = self.0(request.url())?.execute(request).await.map_err(failed)?;
            let status = answer.status();
            let bytes = body::whole(answer, LARGEST_ANSWER).await.map_err(failed)?;
            // Some servers, such as GitHub's, send their errors with the status 200.
            let is_error =
                serde_json::from_slice(&bytes).is_ok_and(|it: Value| it["error"].is_string());
            let mut response = HttpResponse::new(bytes);
            *response.status_mut() = if is_error { StatusCode::BAD_REQUEST } else { status };
            Ok(response)
        })
    }
}

fn failed(error: impl std::error::Error) -> Error {
    Error::Other(root_cause(&error))
}

/// It quotes no answer that could not be read, since that may hold a token.
pub fn explain<T: ErrorResponse>(url: &Url, error: RequestTokenError<Error, T>) -> Error {
    let server = url.host_str().unwrap_or_default();
    match error {
        RequestTokenError::ServerResponse(refusal) => {
            Error::Denied(format!("{server} refused: {:.500}", refusal.to_string()))
        }
        RequestTokenError::Request(cause) => {
            Error::Other(format!("the request to {server} failed: {cause}"))
        }
        RequestTokenError::Parse(..) | RequestTokenError::Other(_) => Error::Other(format!(
            "{url} did not answer as an OAuth server does; check that address"
        )),
    }
}
