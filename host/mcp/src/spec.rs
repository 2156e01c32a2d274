//! How to reach one server, whether a file or an editor has named it.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use crate::Confined;

/// The settings that change the two limits.
pub const START_KEY: &str = "startup_timeout_sec";
pub const CALL_KEY: &str = "tool_timeout_sec";

/// A server, with its variables filled in.
#[derive(Debug, Clone, PartialEq)]
pub struct Spec {
    pub name: String,
    pub endpoint: Endpoint,
    pub(crate) start_limit: Duration,
    pub(crate) call_limit: Duration,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Endpoint {
    Program(Program),
    Confined(Arc<dyn Confined>),
    Http { url: String, headers: Vec<(String, String)> },
}

#[derive(Debug, Clone, PartialEq)]
pub struct Program {
    pub command: String,
    pub args: Vec<String>,
    pub env: Vec<(String, String)>,
    pub folder: PathBuf,
}

impl Spec {
    pub fn new(name: String, endpoint: Endpoint) -> Self {
        let [start_limit, call_limit] = [30, 600].map(Duration::from_secs);
        Self { name, endpoint, start_limit, call_limit }
    }
}
