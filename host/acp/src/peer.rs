//! Sideroom's end of the JSON-RPC conversation with the editor, in the protocol's types.

use std::collections::HashMap;
use std::sync::atomic::AtomicI64;
use std::sync::atomic::Ordering::Relaxed;

use agent_client_protocol_schema::MethodDispatchError;
use agent_client_protocol_schema::v1::{
    AgentRequest, AgentResponse, CLIENT_METHOD_NAMES, CancelRequestNotification,
    ClientNotification, ClientRequest, JsonRpcMessage, Notification, PROTOCOL_LEVEL_METHOD_NAMES,
    Request, RequestId, Response, Result, SessionNotification,
};
use parking_lot::Mutex;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};
use sideroom_jsonrpc::{ReadError, Writer};
use tokio::sync::oneshot;

use crate::errors;

/// A message of the editor's that needs handling.
#[expect(clippy::large_enum_variant, reason = "it is taken apart at once")]
pub enum Incoming {
    Request(RequestId, ClientRequest),
    Notification(ClientNotification),
}

pub struct Peer {
    writer: Writer,
    last_id: AtomicI64,
    /// Where the result of each unanswered request goes, by its id.
    waiting: Mutex<HashMap<i64, oneshot::Sender<Value>>>,
}

impl Peer {
    pub fn new(writer: Writer) -> Self {
        Self { writer, last_id: 0.into(), waiting: Mutex::default() }
    }

    /// Asks the editor, and returns `None` if it answers with an error or with a wrong type.
    /// Dropping the future cancels the request.
    pub async fn request<T: DeserializeOwned>(&self, request: AgentRequest) -> Option<T> {
        let (id, (result, answered)) = (self.last_id.fetch_add(1, Relaxed) + 1, oneshot::channel());
        self.waiting.lock().insert(id, result);
        let _cancel = CancelOnDrop { peer: self, id };
        let method = request.method().into();
        self.send(Request { id: id.into(), method, params: Some(request) }).ok()?;
        serde_json::from_value(answered.await.ok()?).ok()
    }

    pub fn update(&self, update: SessionNotification) {
        self.notify(CLIENT_METHOD_NAMES.session_update, update);
    }

    pub fn respond(&self, id: RequestId, result: Result<AgentResponse>) {
        if let Err(unwritable) = self.send(Response::new(id.clone(), result)) {
            self.respond(id, Err(errors::failed(unwritable)));
        }
    }

    /// Takes a line from the editor. An answer goes to the request that waits for it, and a line
    /// that cannot be parsed is refused here.
    pub fn receive(&self, line: Result<Value, ReadError>) -> Option<Incoming> {
        let incoming = line.and_then(|message| self.classify(message));
        incoming.inspect_err(|error| self.writer.reject(error)).ok()?
    }

    fn classify(&self, mut message: Value) -> Result<Option<Incoming>, ReadError> {
        let mut take = |field| message.get_mut(field).map(Value::take);
        let id = take("id").map(serde_json::from_value).transpose();
        let id: Option<RequestId> = id.map_err(|_| ReadError::NotAMessage)?;
        let Some(Value::String(method)) = take("method") else {
            let result = match (take("error").filter(|it| !it.is_null()), take("result")) {
                (None, None) => return Err(ReadError::NotAMessage),
                (error, result) => result.filter(|_| error.is_none()),
            };
            if let Some(RequestId::Number(id)) = id {
                let waiter = self.waiting.lock().remove(&id);
                waiter.zip(result).map(|(waiter, result)| waiter.send(result));
            }
            return Ok(None);
        };
        let params = take("params").filter(|it| !it.is_null()).unwrap_or_else(|| Map::new().into());
        let Some(id) = id else {
            let notification = ClientNotification::from_method_and_params(&method, &params);
            return Ok(notification.ok().map(Incoming::Notification));
        };
        let error = match ClientRequest::from_method_and_params(&method, &with_lists(params)) {
            Ok(request) => return Ok(Some(Incoming::Request(id, request))),
            Err(MethodDispatchError::InvalidPayload { source, .. }) => {
                errors::invalid_params(source)
            }
            Err(_) => errors::unknown_method(&method),
        };
        self.respond(id, Err(error));
        Ok(None)
    }

    fn notify(&self, method: &str, params: impl Serialize) {
        // Only a path that is not UTF-8 could fail, and each path here is made from text.
        let _ = self.send(Notification { method: method.into(), params: Some(params) });
    }

    fn send(&self, message: impl Serialize) -> serde_json::Result<()> {
        self.writer.send(&JsonRpcMessage::wrap(message))
    }
}

/// Tells the editor when nobody waits for a request any more.
struct CancelOnDrop<'a> {
    peer: &'a Peer,
    id: i64,
}

impl Drop for CancelOnDrop<'_> {
    fn drop(&mut self) {
        if self.peer.waiting.lock().remove(&self.id).is_some() {
            let method = PROTOCOL_LEVEL_METHOD_NAMES.cancel_request;
            self.peer.notify(method, CancelRequestNotification::new(self.id));
        }
    }
}

/// Adds the lists of a session's MCP servers that the schema requires even when they are empty.
fn with_lists(mut params: Value) -> Value {
    let add = |object: &mut Value, keys: &[&str]| {
        if let Value::Object(fields) = object {
            keys.iter().for_each(|key| _ = fields.entry(*key).or_insert(Value::Array(Vec::new())));
        }
    };
    add(&mut params, &["mcpServers"]);
    let servers = params.get_mut("mcpServers").and_then(Value::as_array_mut);
    servers.into_iter().flatten().for_each(|server| add(server, &["args", "env", "headers"]));
    params
}
