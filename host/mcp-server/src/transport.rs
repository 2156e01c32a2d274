//! Carries messages between rmcp and the client. Unlike rmcp's own transport, it says what is wrong
//! with a bad line, and answers every request that came before the input's end.

use std::collections::HashSet;

use rmcp::RoleServer;
use rmcp::model::{
    ClientJsonRpcMessage, ClientNotification, JsonRpcMessage, RequestId, ServerJsonRpcMessage,
};
use rmcp::transport::Transport;
use serde_json::{Value, json};
use sideroom_jsonrpc::{ReadError, Reader, Writer};

pub struct Pipes {
    reader: Reader,
    writer: Writer,
    /// The requests that are neither answered nor cancelled.
    unanswered: HashSet<RequestId>,
}

impl Pipes {
    pub fn new(reader: Reader, writer: Writer) -> Self {
        Self { reader, writer, unanswered: HashSet::new() }
    }

    fn track(&mut self, message: &ClientJsonRpcMessage) {
        match message {
            JsonRpcMessage::Request(request) => _ = self.unanswered.insert(request.id.clone()),
            JsonRpcMessage::Notification(it) => {
                if let ClientNotification::CancelledNotification(cancelled) = &it.notification {
                    self.settle(cancelled.params.request_id.as_ref());
                }
            }
            _ => {}
        }
    }

    fn settle(&mut self, id: Option<&RequestId>) {
        id.map(|id| self.unanswered.remove(id));
    }
}

impl Transport<RoleServer> for Pipes {
    type Error = serde_json::Error;

    fn send(
        &mut self,
        message: ServerJsonRpcMessage,
    ) -> impl Future<Output = serde_json::Result<()>> + Send + 'static {
        match &message {
            JsonRpcMessage::Response(response) => self.settle(Some(&response.id)),
            JsonRpcMessage::Error(error) => self.settle(error.id.as_ref()),
            _ => {}
        }
        std::future::ready(self.writer.send(&message))
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        while let Some(line) = self.reader.next().await {
            match line.and_then(decode) {
                Ok(message) => {
                    self.track(&message);
                    return Some(message);
                }
                Err(error) => self.writer.reject(&error),
            }
        }
        // Once told of the end, rmcp gives running calls only five seconds. It drops this future
        // to send an answer, and then calls again.
        if !self.unanswered.is_empty() {
            std::future::pending::<()>().await;
        }
        None
    }

    async fn close(&mut self) -> serde_json::Result<()> {
        Ok(())
    }
}

/// Parses a message, after mending what clients often get wrong and this server has no use for.
fn decode(mut message: Value) -> Result<ClientJsonRpcMessage, ReadError> {
    let is_handshake = message["method"] == "initialize";
    if let Some(Value::Object(params)) = message.get_mut("params") {
        params.retain(|_, value| !value.is_null());
        if is_handshake {
            params.insert("capabilities".into(), json!({}));
            params.insert("clientInfo".into(), json!({ "name": "", "version": "" }));
        }
    }
    serde_json::from_value(message).map_err(|_| ReadError::NotAMessage)
}
