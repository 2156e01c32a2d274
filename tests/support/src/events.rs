//! A client of `/api/events`. It reads only while a test waits, so leaving it alone stalls it.

use std::collections::HashSet;
use std::net::{Ipv4Addr, TcpStream};
use std::time::Duration;

use serde_json::Value;
use tungstenite::client::IntoClientRequest;
use tungstenite::{HandshakeError, Message, WebSocket};

use crate::{Client, PATIENCE, Response};

#[derive(Debug, Clone, PartialEq)]
pub struct Frame {
    pub seq: u64,
    pub kind: String,
    pub data: Value,
}

pub struct Events {
    socket: WebSocket<TcpStream>,
    /// All that has been read.
    pub frames: Vec<Frame>,
    taken: HashSet<usize>,
}

impl Client {
    /// The frames from now on.
    #[track_caller]
    pub fn events(&self) -> Events {
        self.try_events("").unwrap_or_else(|refusal| panic!("{}", refusal.body))
    }

    #[track_caller]
    pub fn events_after(&self, seq: u64) -> Events {
        self.try_events(&format!("seq={seq}")).unwrap_or_else(|refusal| panic!("{}", refusal.body))
    }

    /// A refusal's body may be cut short.
    pub fn try_events(&self, query: &str) -> Result<Events, Box<Response>> {
        let url = format!("ws://127.0.0.1:{}/api/events?{query}", self.port);
        let mut request = url.into_client_request().unwrap();
        for (name, value) in &self.headers {
            request.headers_mut().insert(*name, value.parse().unwrap());
        }
        let stream = TcpStream::connect((Ipv4Addr::LOCALHOST, self.port)).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        match tungstenite::client(request, stream) {
            Ok((socket, _)) => Ok(Events { socket, frames: Vec::new(), taken: HashSet::new() }),
            Err(HandshakeError::Failure(tungstenite::Error::Http(refusal))) => {
                let (head, body) = refusal.into_parts();
                let body = String::from_utf8_lossy(&body.unwrap_or_default()).into();
                Err(Box::new(Response {
                    status: head.status.as_u16(),
                    headers: head.headers,
                    body,
                }))
            }
            Err(error) => panic!("cannot open the event stream: {error}"),
        }
    }
}

impl Events {
    /// For waits that take longer than [`PATIENCE`] on a busy machine.
    pub fn with_patience(self, patience: Duration) -> Self {
        self.socket.get_ref().set_read_timeout(Some(patience)).unwrap();
        self
    }

    /// The data of the first frame of this type that no earlier wait has returned.
    #[track_caller]
    pub fn wait_for(&mut self, kind: &str) -> Value {
        self.wait_where(kind, |_| true)
    }

    /// The same, among those whose data match.
    #[track_caller]
    pub fn wait_where(&mut self, kind: &str, matches: impl Fn(&Value) -> bool) -> Value {
        self.take(kind, |frame| frame.kind == kind && matches(&frame.data))
    }

    #[track_caller]
    pub fn take(&mut self, awaited: &str, matches: impl Fn(&Frame) -> bool) -> Value {
        let mut at = 0;
        loop {
            if at == self.frames.len() {
                self.read(awaited);
            }
            if matches(&self.frames[at]) && self.taken.insert(at) {
                return self.frames[at].data.clone();
            }
            at += 1;
        }
    }

    /// Reads as far as the frame with this number.
    #[track_caller]
    pub fn read_through(&mut self, seq: u64) {
        while self.frames.last().is_none_or(|last| last.seq < seq) {
            self.read(&format!("frame {seq}"));
        }
    }

    /// The data of each frame of this type that has been read.
    pub fn seen(&self, kind: &str) -> Vec<&Value> {
        self.frames.iter().filter(|frame| frame.kind == kind).map(|frame| &frame.data).collect()
    }

    #[track_caller]
    fn read(&mut self, awaited: &str) {
        let text = loop {
            match self.socket.read() {
                Ok(Message::Text(text)) => break text,
                Ok(_) => {}
                Err(error) => panic!("waiting for {awaited}: {error}; before it:\n{}", self.tail()),
            }
        };
        let mut frame: Value = serde_json::from_str(&text).expect("a frame is JSON");
        let seq = frame["seq"].as_u64().expect("a frame has a number");
        self.frames.push(Frame {
            seq,
            kind: crate::text(&frame["type"]),
            data: frame["data"].take(),
        });
    }

    fn tail(&self) -> String {
        let line = |it: &Frame| format!("{} {} {:.300}\n", it.seq, it.kind, it.data.to_string());
        self.frames[self.frames.len().saturating_sub(40)..].iter().map(line).collect()
    }
}
