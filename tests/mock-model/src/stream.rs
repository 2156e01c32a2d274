//! A response body under construction: events, and the gates between them.

use std::fmt::{Display, Write};

use axum::body::Body;
use bytes::Bytes;
use futures_util::{StreamExt, stream};
use serde_json::Value;

use crate::Gate;
use crate::reply::{ScriptedCall, Step};

#[derive(Default)]
pub(crate) struct Stream {
    pieces: Vec<Piece>,
    /// Events since the last gate, which go out in one write.
    pending: String,
}

enum Piece {
    Bytes(Bytes),
    Gate(Gate),
    Disconnect,
}

impl Stream {
    /// An event that is named after its `type`.
    pub fn event(&mut self, event: Value) {
        let name = event["type"].as_str().expect("every event has a type");
        writeln!(self.pending, "event: {name}").expect("a string takes any text");
        self.data(event);
    }

    pub fn data(&mut self, data: impl Display) {
        writeln!(self.pending, "data: {data}\n").expect("a string takes any text");
    }

    pub fn gate(&mut self, gate: &Gate) {
        self.flush();
        self.pieces.push(Piece::Gate(gate.clone()));
    }

    pub fn disconnect(&mut self) {
        self.flush();
        self.pieces.push(Piece::Disconnect);
    }

    /// Sends the pieces of a block of text, with its gates between them, and returns the whole.
    pub fn text(&mut self, block: &[Step], send: impl Fn(&mut Self, &str)) -> String {
        let mut whole = String::new();
        for step in block {
            if let Step::Gate(gate) = step {
                self.gate(gate);
            } else if let Step::Text(text) = step {
                send(self, text);
                whole += text;
            }
        }
        whole
    }

    /// Sends a call's arguments in two fragments, with its gate between them.
    pub fn arguments(&mut self, call: &ScriptedCall, send: impl Fn(&mut Self, &str)) {
        let middle = call.arguments.floor_char_boundary(call.arguments.len() / 2);
        let (first, second) = call.arguments.split_at(middle);
        send(self, first);
        if let Some(gate) = &call.halfway {
            self.gate(gate);
        }
        send(self, second);
    }

    fn flush(&mut self) {
        self.pieces.push(Piece::Bytes(std::mem::take(&mut self.pending).into()));
    }

    pub fn into_body(mut self, byte_by_byte: bool) -> Body {
        self.flush();
        let pieces = self.pieces.into_iter().flat_map(move |piece| match piece {
            Piece::Bytes(bytes) if byte_by_byte => {
                (0..bytes.len()).map(|at| Piece::Bytes(bytes.slice(at..=at))).collect()
            }
            piece => vec![piece],
        });
        Body::from_stream(stream::iter(pieces).filter_map(|piece| async {
            match piece {
                Piece::Bytes(bytes) => Some(Ok(bytes)),
                Piece::Gate(gate) => {
                    gate.pass().await;
                    None
                }
                Piece::Disconnect => {
                    // Lets the server write out what came before.
                    tokio::task::yield_now().await;
                    Some(Err(std::io::Error::other("scripted disconnect")))
                }
            }
        }))
    }
}
