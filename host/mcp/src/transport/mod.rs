//! The ways to a server. Each runs in tasks that end with the connection.

pub mod http;
pub mod program;

use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use serde_json::{Value, json};

use crate::rpc::{Fault, Incoming, Peer};

/// What a transport shares with its connection.
pub struct Link {
    pub peer: Arc<Peer>,
    /// Grows each time the server says that its tools have changed.
    pub tools_version: AtomicU64,
    pub message_bytes: usize,
}

impl Link {
    /// What is not JSON-RPC is skipped, since many servers print a banner.
    fn deliver(&self, message: Value) {
        // The revision 2025-03-26 has batches.
        if let Value::Array(batch) = message {
            return batch.into_iter().for_each(|message| self.deliver(message));
        }
        let Ok(Some(Incoming { id, method, .. })) = self.peer.receive(message) else { return };
        match (id, method.as_str()) {
            (Some(id), "ping") => self.peer.respond(id, Ok(json!({}))),
            (Some(id), _) => self.peer.respond(id, Err(Fault::unknown_method(&method))),
            (None, "notifications/tools/list_changed") => {
                self.tools_version.fetch_add(1, Relaxed);
            }
            (None, _) => {}
        }
    }
}
