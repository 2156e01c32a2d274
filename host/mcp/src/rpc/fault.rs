//! JSON-RPC's error object.

use serde::{Deserialize, Serialize};
use sideroom_api::limit_advice;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Fault {
    pub code: i64,
    pub message: String,
}

impl Fault {
    pub(crate) const NOT_JSON: i64 = -32700;
    pub(super) const INVALID_REQUEST: i64 = -32600;

    pub fn new(code: i64, message: impl ToString) -> Self {
        Self { code, message: message.to_string() }
    }

    pub fn unknown_method(method: &str) -> Self {
        Self::new(-32601, format!("Sideroom has no method `{method}`"))
    }

    pub fn invalid_params(why: impl ToString) -> Self {
        Self::new(-32602, why)
    }

    pub fn failed(why: impl ToString) -> Self {
        Self::new(-32603, why)
    }

    pub(crate) fn too_large(limit: usize) -> Self {
        let advice = limit_advice("http_body_bytes", limit);
        Self::new(Self::INVALID_REQUEST, format!("a message has too many bytes: {advice}"))
    }
}
