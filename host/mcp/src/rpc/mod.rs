//! One end of a JSON-RPC 2.0 conversation, as MCP and ACP hold it.

mod fault;
mod lines;

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};
use tokio::sync::oneshot;

pub use self::fault::Fault;
pub use self::lines::{read_line, write_lines};

pub type Answer = Result<Value, Fault>;
pub type Outbox = UnboundedReceiver<Value>;

pub fn parse_params<T: DeserializeOwned>(params: Value) -> Result<T, Fault> {
    serde_json::from_value(params).map_err(Fault::invalid_params)
}

/// A request, or without an id a notification.
pub struct Incoming {
    pub id: Option<Value>,
    pub method: String,
    pub params: Value,
}

pub struct Peer {
    cancel_method: &'static str,
    /// The error says why the conversation is over.
    state: Mutex<Result<Open, Fault>>,
}

struct Open {
    outgoing: UnboundedSender<Value>,
    last_id: u64,
    waiting: HashMap<u64, oneshot::Sender<Answer>>,
}

/// Takes back a request whose future is dropped before its answer.
struct Withdrawal<'a>(&'a Peer, u64);

impl Drop for Withdrawal<'_> {
    fn drop(&mut self) {
        let Self(peer, id) = *self;
        if peer.take_waiter(id).is_some() {
            peer.notify(peer.cancel_method, json!({ "requestId": id }));
        }
    }
}

impl Peer {
    /// A transport carries off what the outbox holds, and hands what comes to [`Peer::receive`].
    pub fn new(cancel_method: &'static str) -> (Arc<Self>, Outbox) {
        let (outgoing, outbox) = unbounded_channel();
        let state = Mutex::new(Ok(Open { outgoing, last_id: 0, waiting: HashMap::new() }));
        (Arc::new(Self { cancel_method, state }), outbox)
    }

    pub async fn request(&self, method: &str, params: Value) -> Answer {
        let (answer, answered) = oneshot::channel();
        let id = {
            let mut state = self.state.lock();
            let open = state.as_mut().map_err(|why| why.clone())?;
            open.last_id += 1;
            open.waiting.insert(open.last_id, answer);
            open.last_id
        };
        // MCP forbids taking back the handshake.
        let _withdrawal = (method != "initialize").then(|| Withdrawal(self, id));
        self.send(json!({ "id": id, "method": method, "params": params }));
        answered.await.unwrap_or_else(|closed| Err(Fault::failed(closed)))
    }

    pub fn notify(&self, method: &str, params: Value) {
        self.send(json!({ "method": method, "params": params }));
    }

    pub fn respond(&self, id: Value, answer: Answer) {
        self.send(match answer {
            Ok(result) => json!({ "id": id, "result": result }),
            Err(fault) => json!({ "id": id, "error": fault }),
        });
    }

    /// An answer goes to the request that waits for it. Anything else is the caller's to handle.
    pub fn receive(&self, mut message: Value) -> Result<Option<Incoming>, Fault> {
        let mut take = |field| message.get_mut(field).map(Value::take);
        let (id, params) = (take("id"), take("params").unwrap_or_else(|| json!({})));
        let answer = match (take("method"), take("error"), take("result")) {
            (Some(Value::String(method)), ..) => return Ok(Some(Incoming { id, method, params })),
            (None, Some(error), _) if !error.is_null() => {
                Err(Fault::deserialize(&error).unwrap_or_else(|_| Fault::failed(error)))
            }
            (None, _, Some(result)) => Ok(result),
            _ => {
                let why = "a message is one object, with a method, a result or an error";
                return Err(Fault::new(Fault::INVALID_REQUEST, why));
            }
        };
        if let Some(id) = id.as_ref().and_then(Value::as_u64) {
            self.settle(id, answer);
        }
        Ok(None)
    }

    /// Fails every request, now and later. The outbox ends after what it holds.
    pub fn close(&self, why: Fault) {
        let mut state = self.state.lock();
        if let Ok(open) = &mut *state {
            open.waiting.drain().for_each(|(_, waiter)| drop(waiter.send(Err(why.clone()))));
            *state = Err(why);
        }
    }

    pub(crate) fn why_closed(&self) -> Option<Fault> {
        self.state.lock().as_ref().err().cloned()
    }

    pub(crate) fn waits_for(&self, id: u64) -> bool {
        self.state.lock().as_ref().is_ok_and(|open| open.waiting.contains_key(&id))
    }

    pub(crate) fn settle(&self, id: u64, answer: Answer) {
        self.take_waiter(id).map(|waiter| waiter.send(answer));
    }

    fn take_waiter(&self, id: u64) -> Option<oneshot::Sender<Answer>> {
        self.state.lock().as_mut().ok()?.waiting.remove(&id)
    }

    fn send(&self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        if let Ok(open) = &*self.state.lock() {
            // A transport that has failed says so where it reads.
            let _ = open.outgoing.send(message);
        }
    }
}
