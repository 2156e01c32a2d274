//! The errors that a request is answered with. Each carries its cause in its message.

use agent_client_protocol_schema::v1::{Error, ErrorCode};
use sideroom_protocol::Failure;

pub fn invalid_params(why: impl ToString) -> Error {
    error(ErrorCode::InvalidParams, why)
}

pub fn not_found(why: impl ToString) -> Error {
    error(ErrorCode::ResourceNotFound, why)
}

pub fn failed(why: impl ToString) -> Error {
    error(ErrorCode::InternalError, why)
}

pub fn unknown_method(method: &str) -> Error {
    error(ErrorCode::MethodNotFound, format!("Sideroom has no method `{method}`"))
}

/// Converts an error of the host's.
pub fn from_host(failure: impl Into<Failure>) -> Error {
    match failure.into() {
        Failure { status: 400 | 413, message, .. } => invalid_params(message),
        Failure { code, message, .. } if code == "not-found" => not_found(message),
        Failure { message, .. } => failed(message),
    }
}

fn error(code: ErrorCode, why: impl ToString) -> Error {
    Error::new(code.into(), why.to_string())
}
