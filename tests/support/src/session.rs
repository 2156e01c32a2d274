use serde_json::{Value, json};

use crate::{Client, Response, column, items, text};

/// A session or a fork, over HTTP.
#[derive(Clone)]
pub struct Session {
    pub id: String,
    pub client: Client,
}

impl Session {
    /// `rest` is empty, or starts with `/` or `?`.
    pub fn path(&self, rest: &str) -> String {
        format!("/api/sessions/{}{rest}", self.id)
    }

    /// A message, which is queued during a turn, or a slash command.
    #[track_caller]
    pub fn send(&self, text: &str) -> Response {
        self.client.post(&self.path("/messages"), json!({ "text": text }))
    }

    #[track_caller]
    pub fn steer(&self, text: &str) -> Response {
        self.client.post(&self.path("/messages"), json!({ "text": text, "mode": "steer" }))
    }

    /// The output of a slash command that must succeed.
    #[track_caller]
    pub fn command(&self, line: &str) -> String {
        text(&self.send(line).ok()["output"])
    }

    /// Sends a message, and gives the state once no turn runs.
    #[track_caller]
    pub fn ask(&self, text: &str) -> Value {
        self.send(text).ok();
        self.wait_until_idle()
    }

    /// Makes an aside on a passage, or gives the one that it has.
    #[track_caller]
    pub fn aside(&self, passage: &str) -> Self {
        let body = json!({ "parentSessionId": self.id, "anchor": { "exact": passage } });
        let made = self.client.remote("aside/create", body).ok();
        Self { id: text(&made["record"]["subSessionId"]), client: self.client.clone() }
    }

    #[track_caller]
    pub fn stop(&self) {
        self.client.post(&self.path("/stop"), "").ok();
    }

    #[track_caller]
    pub fn state(&self) -> Value {
        self.client.get(&self.path("")).ok()
    }

    /// The state once no turn runs: the queue has drained, or is held.
    #[track_caller]
    pub fn wait_until_idle(&self) -> Value {
        loop {
            let state = self.state();
            if state["running"] == false {
                return state;
            }
            let mut events = self.client.events_after(state["seq"].as_u64().unwrap());
            events.take("the turn's end", |frame| match frame.kind.as_str() {
                "session.turn-ended" => frame.data["session"] == *self.id,
                kind => kind == "host.reset",
            });
        }
    }

    /// The oldest approval that the session waits for, once there is one.
    #[track_caller]
    pub fn wait_for_approval(&self) -> Value {
        let state = self.state();
        if let Some(request) = items(&state["approvals"]).first() {
            return request.clone();
        }
        let mut events = self.client.events_after(state["seq"].as_u64().unwrap());
        events.wait_where("approval.requested", |data| data["session"] == *self.id)
    }

    /// The text of each message in this role: `user`, `assistant`, `tool` or `notice`.
    #[track_caller]
    pub fn texts(&self, role: &str) -> Vec<String> {
        let state = self.state();
        let in_role = items(&state["messages"]).iter().filter(|message| message["role"] == role);
        in_role.map(|message| text(&message["text"])).collect()
    }

    /// The text of each queued message, next first.
    #[track_caller]
    pub fn queue(&self) -> Vec<String> {
        column(&self.state()["queue"], "text")
    }
}
