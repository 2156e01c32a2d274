//! The side-chat guest.

mod commands;
mod isolation;
mod queue;
mod routes;

use sideroom_test_support::*;

use crate::common::*;

const RESULT: &str = "chat.side_result";
const QUEUE: &str = "chat.side_queue";

/// A served parent session, and the routes and frames of its side chat.
struct Side {
    parent: Session,
    events: Events,
    server: Server,
    world: World,
}

impl Side {
    fn beside(world: World, settings: Value) -> Self {
        let server = world.serve();
        Self { parent: server.session_with(settings), events: server.events(), server, world }
    }

    fn closed() -> Self {
        Self::beside(echoing(), json!({}))
    }

    fn opened(self) -> Self {
        self.post("open").ok();
        self
    }

    fn path(&self, rest: &str) -> String {
        format!("/api/chat/slots/{}/side{rest}", self.parent.id)
    }

    fn post(&self, action: &str) -> Response {
        self.server.post(&self.path(&format!("/{action}")), "")
    }

    fn turn(&self, question: &str) -> Response {
        self.server.post(&self.path("/turn"), json!({ "question": question }))
    }

    fn steer(&self, question: &str) -> Response {
        self.server.post(&self.path("/turn"), json!({ "question": question, "steer": true }))
    }

    /// The path of the queue entry that a receipt names.
    fn entry(&self, receipt: &Value) -> String {
        self.path(&format!("/queue/{}", text(&receipt["queue_id"])))
    }

    fn state(&self) -> Value {
        self.server.get(&self.path("")).ok()
    }

    fn queue(&self) -> Vec<String> {
        column(&self.state()["queue"], "content")
    }

    fn fork(&self) -> Session {
        self.server.attach(&text(&self.state()["session"]))
    }

    /// Asks a question whose answer hangs after its first chunk.
    fn hold(&self) -> Gate {
        hold_answer(&self.world, || self.turn("first").ok())
    }

    /// The next final frame.
    #[track_caller]
    fn ending(&mut self) -> Value {
        self.events.wait_where(RESULT, |frame| frame["final"] == true)
    }

    #[track_caller]
    fn answer(&mut self) -> String {
        text(&self.ending()["content"])
    }

    /// Runs a command that asks a question, and gives the answer.
    #[track_caller]
    fn ask(&mut self, line: &str) -> String {
        self.parent.command(line);
        self.answer()
    }

    fn parents_log(&self) -> Value {
        self.server.get(&self.parent.path("/export")).ok()["entries"].take()
    }
}
