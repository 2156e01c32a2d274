//! The ways to a server. Each runs in tasks that end with the connection.

pub mod http;
pub mod program;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use serde_json::{Value, json};

use crate::rpc::{Fault, Incoming, Peer};

/// What a transport shares with its connection.
pub struct Link {
    pub peer: Arc<Peer>,
    pub tools_have_changed: AtomicBool,
    pub message_bytes: usize,
}

impl Link {
    /// What is not JSON-RPC is skipped, since many servers print a banner.
    fn deliver(&self, message: Value) {
        let Ok(Some(Incoming { id, method, .. })) = self.peer.receive(message) else { return };
        match (id, method.as_str()) {
            (Some(id), "ping") => self.peer.respond(id, Ok(json!({}))),
            (Some(id), _) => self.peer.respond(id, Err(Fault::unknown_method(&method))),
            (None, "notifications/tools/list_changed") => {
                self.tools_have_changed.store(true, Relaxed)
            }
            (None, _) => {}
        }
    }
}
