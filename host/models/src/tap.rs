//! Lets a caller see a request and its reply in the provider's own format, and change its settings.

use std::collections::BTreeMap;
use std::sync::Arc;

use bytes::Bytes;
use futures_util::future::BoxFuture;
use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Map, Value};

use crate::Reply;
use crate::exchange::OnProgress;
use crate::fault::Fault;
use crate::format::{Decoder, Flow};

pub trait Tap: Send + Sync {
    /// Gives the members that are to replace the body's own. Null removes one.
    fn request<'a>(&'a self, body: &'a str) -> BoxFuture<'a, Map<String, Value>>;
    /// Gets the data of each event of a reply.
    fn event(&self, data: &str);
}

pub(crate) async fn tapped_body(body: Bytes, tap: &dyn Tap) -> Bytes {
    let text = str::from_utf8(&body).expect("a body is JSON");
    let changes = tap.request(text).await;
    if changes.is_empty() {
        return body;
    }
    let mut members: BTreeMap<String, Box<RawValue>> =
        serde_json::from_str(text).expect("a body is an object");
    for (name, value) in changes {
        match value {
            Value::Null => members.remove(&name),
            value => members.insert(name, to_raw_value(&value).expect("it is JSON")),
        };
    }
    serde_json::to_vec(&members).expect("its members are JSON").into()
}

pub(crate) struct TappedDecoder(pub Box<dyn Decoder>, pub Arc<dyn Tap>);

impl Decoder for TappedDecoder {
    fn read(&mut self, data: &str, on_progress: &mut OnProgress<'_>) -> Result<Flow, Fault> {
        self.1.event(data);
        self.0.read(data, on_progress)
    }

    fn into_reply(self: Box<Self>) -> Option<Reply> {
        self.0.into_reply()
    }
}
