//! Reads requests so that every failure has the one shape, which axum's own extractors do not give.

use std::sync::Arc;

use axum::Json;
use axum::extract::{FromRequest, FromRequestParts, Request};
use axum::http::request::Parts;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use serde::de::DeserializeOwned;
use sideroom_core::Host;
use sideroom_protocol::{Error, Failure, limit_advice, parse_json};
use utoipa::ToSchema;

use super::Server;

pub type Answer<T> = Result<Json<T>, Refusal>;

pub struct Refusal(Failure);

#[derive(Serialize, ToSchema)]
pub struct ErrorBody {
    error: ErrorDetail,
}

#[derive(Serialize, ToSchema)]
struct ErrorDetail {
    /// For programs, such as `not-found`.
    code: String,
    /// The cause and the fix.
    message: String,
}

/// The answer of a route that has nothing to say.
#[derive(Serialize, ToSchema)]
pub struct Done {}

impl<E: Into<Failure>> From<E> for Refusal {
    fn from(error: E) -> Self {
        Self(error.into())
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let Failure { status, code, message } = self.0;
        let status = StatusCode::from_u16(status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
        (status, Json(ErrorBody { error: ErrorDetail { code, message } })).into_response()
    }
}

/// A JSON object, whatever the content type. No body counts as an empty one.
pub struct Body<T>(pub T);

impl<T: DeserializeOwned> FromRequest<Arc<Server>> for Body<T> {
    type Rejection = Refusal;

    async fn from_request(request: Request, server: &Arc<Server>) -> Result<Self, Refusal> {
        let limits = server.host.limits();
        let bytes = axum::body::to_bytes(request.into_body(), limits.http_body_bytes)
            .await
            .map_err(|_| {
                Error::TooLarge(format!(
                    "the body was cut off, or is too large: {}",
                    limit_advice("http_body_bytes", limits.http_body_bytes)
                ))
            })?;
        let unusable = |why: String| Error::Invalid(format!("the body cannot be used: {why}"));
        let value = parse_json(if bytes.is_empty() { b"{}" } else { &bytes }, limits)
            .map_err(|error| unusable(error.to_string()))?;
        if !value.is_object() {
            return Err(unusable("it must be a JSON object".into()).into());
        }
        Ok(Self(
            serde_path_to_error::deserialize(value).map_err(|error| unusable(error.to_string()))?,
        ))
    }
}

macro_rules! in_our_shape {
    ($($extractor:ident),*) => {$(
        pub struct $extractor<T>(pub T);

        impl<T: DeserializeOwned + Send, S: Send + Sync> FromRequestParts<S> for $extractor<T> {
            type Rejection = Refusal;

            async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, Refusal> {
                let extracted = axum::extract::$extractor::from_request_parts(parts, state).await;
                Ok(Self(extracted.map_err(|rejection| Error::Invalid(rejection.body_text()))?.0))
            }
        }
    )*};
}

in_our_shape!(Path, Query);

/// The host in the client's first language, or else in the server's.
pub struct Localized(pub Host);

impl FromRequestParts<Arc<Server>> for Localized {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, server: &Arc<Server>) -> Result<Self, Refusal> {
        let accepted = parts.headers.get(header::ACCEPT_LANGUAGE).and_then(|it| it.to_str().ok());
        let first = accepted.and_then(|list| list.split([',', ';']).next()).map(str::trim);
        let tag = first.filter(|tag| tag.starts_with(char::is_alphabetic));
        Ok(Self(tag.map_or_else(|| server.host.clone(), |tag| server.host.in_locale(tag))))
    }
}
