//! A JSON-RPC conversation with the program that started Sideroom.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;
use sideroom_mcp::rpc::{Answer, Fault, Incoming, Peer, read_line, write_lines};
use tokio::io::{BufReader, Stdin, stdin, stdout};
use tokio::task::{AbortHandle, JoinHandle, JoinSet};

/// For a client that has stopped reading.
const LAST_OUTPUT: Duration = Duration::from_secs(5);

pub struct Client {
    pub peer: Arc<Peer>,
    input: BufReader<Stdin>,
    message_bytes: usize,
    writer: JoinHandle<std::io::Result<()>>,
    requests: JoinSet<()>,
    /// By the JSON of their ids.
    unanswered: HashMap<String, AbortHandle>,
}

impl Client {
    pub fn new(cancel_method: &'static str, message_bytes: usize) -> Self {
        let (peer, outbox) = Peer::new(cancel_method);
        let (input, writer) =
            (BufReader::new(stdin()), tokio::spawn(write_lines(outbox, stdout())));
        let (requests, unanswered) = Default::default();
        Self { peer, input, message_bytes, writer, requests, unanswered }
    }

    /// None once the client has hung up.
    pub async fn next(&mut self) -> Option<Incoming> {
        loop {
            let line = read_line(&mut self.input, self.message_bytes).await?;
            match line.and_then(|message| self.peer.receive(message)) {
                Ok(None) => {}
                Ok(incoming) => return incoming,
                Err(fault) => self.peer.respond(Value::Null, Err(fault)),
            }
        }
    }

    /// Answers in the background, so that a slow request holds up no other.
    pub fn answer(&mut self, id: Value, answer: impl Future<Output = Answer> + Send + 'static) {
        while self.requests.try_join_next().is_some() {}
        self.unanswered.retain(|_, request| !request.is_finished());
        let (peer, key) = (self.peer.clone(), id.to_string());
        let request = self.requests.spawn(async move { peer.respond(id, answer.await) });
        self.unanswered.insert(key, request);
    }

    /// Drops the work on a request, which then gets no answer.
    pub fn abandon(&mut self, id: &Value) {
        self.unanswered.get(&id.to_string()).inspect(|request| request.abort());
    }

    pub async fn all_answered(&mut self) {
        while self.requests.join_next().await.is_some() {}
    }

    pub async fn close(mut self) {
        self.requests.shutdown().await;
        self.peer.close(Fault::failed("Sideroom is ending"));
        let _ = tokio::time::timeout(LAST_OUTPUT, self.writer).await;
    }
}
