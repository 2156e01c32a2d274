//! The two ways to reach a server, as transports for rmcp.

pub mod http;
pub mod program;
mod repair;

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use rmcp::model::ServerJsonRpcMessage;
use serde_json::Value;
use tokio::sync::SetOnce;

/// What a transport shares with its connection.
pub struct Link {
    /// Grows each time that the server's tools may have changed.
    pub tools_version: AtomicU64,
    /// Why the connection is over, once it is. rmcp would only say that it has closed.
    pub ended: SetOnce<String>,
    /// The most bytes that one message from the server may have.
    message_bytes: usize,
}

impl Link {
    pub fn new(message_bytes: usize) -> Self {
        Self { tools_version: 1.into(), ended: SetOnce::new(), message_bytes }
    }

    /// Ends the connection. Only the first reason is kept.
    fn end(&self, why: String) {
        let _ = self.ended.set(why);
    }

    /// Readies one message of the server's for rmcp, and returns whether that changed it.
    ///
    /// A change of tools is noted here, since rmcp runs a notification's handler in a task of its
    /// own, which the answer that follows could overtake.
    fn prepare(&self, message: &mut Value) -> bool {
        let is_new_session = message["result"]["protocolVersion"].is_string();
        if is_new_session || message["method"] == "notifications/tools/list_changed" {
            self.tools_version.fetch_add(1, Relaxed);
        }
        repair::message(message)
    }

    /// Parses a message or a batch. JSON of any other kind is skipped, since servers print logs.
    fn decode(&self, json: Value) -> Vec<ServerJsonRpcMessage> {
        let parse = |mut message| {
            self.prepare(&mut message);
            serde_json::from_value(message).ok()
        };
        match json {
            // The revision 2025-03-26 allows batches, which rmcp does not read.
            Value::Array(batch) => batch.into_iter().filter_map(parse).collect(),
            message => parse(message).into_iter().collect(),
        }
    }
}
