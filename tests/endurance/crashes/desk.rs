//! Requests to a server that may die or refuse at any moment.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use sideroom_test_support::*;

pub struct Desk<'a> {
    pub world: &'a World,
    pub session: Session,
    /// The session's workspace.
    pub folder: PathBuf,
}

#[derive(Debug)]
pub enum Unacknowledged {
    ServerIsGone,
    /// With the server's or the tool's message.
    Refused(String),
    /// A turn has ended, and no result of its call was stored.
    NoResult,
}

pub type Attempt<T = ()> = Result<T, Unacknowledged>;

/// Between two looks at a session, as the event stream's client fails a test when its server dies.
const PAUSE: Duration = Duration::from_millis(2);

impl Desk<'_> {
    pub fn request(&self, method: &str, path: &str, body: Option<Value>) -> Attempt<Value> {
        let sent = self.session.client.try_request(method, path, body.map(|it| it.to_string()));
        match sent.map_err(|_| Unacknowledged::ServerIsGone)? {
            response if response.status == 200 => Ok(response.json()),
            refusal => Err(Unacknowledged::Refused(refusal.body)),
        }
    }

    pub fn post(&self, path: &str, body: Value) -> Attempt<Value> {
        self.request("POST", path, Some(body))
    }

    pub fn send(&self, text: String, mode: &str) -> Attempt<Value> {
        self.post(&self.session.path("/messages"), json!({ "text": text, "mode": mode }))
    }

    /// The state once no turn runs, or an approval waits.
    pub fn settle(&self) -> Attempt<Value> {
        let started = Instant::now();
        loop {
            let state = self.request("GET", &self.session.path("?limit=6"), None)?;
            if state["running"] == false || !items(&state["approvals"]).is_empty() {
                return Ok(state);
            }
            assert!(started.elapsed() < PATIENCE, "the turn does not end: {state}");
            std::thread::sleep(PAUSE);
        }
    }

    /// Acknowledged by the stored result of the turn's last call.
    pub fn turn(&self, message: String) -> Attempt {
        self.send(message, "queue")?;
        let state = self.settle()?;
        let turn = items(&state["messages"]).iter().rev().take_while(|it| it["role"] != "user");
        let mut results = turn.skip_while(|it| it["text"] != super::works::DONE).skip(1);
        match results.next().ok_or(Unacknowledged::NoResult)? {
            result if result["parts"][0]["is_error"] == false => Ok(()),
            result => Err(Unacknowledged::Refused(text(&result["text"]))),
        }
    }
}
