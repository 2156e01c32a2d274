//! Steps that many tests share.

use std::path::Path;
use std::sync::Arc;

use crate::{
    Gate, Output, Reply, Request, Response, Server, Session, Value, World, assert_contains, column,
    items, json, text,
};

pub fn last_request(world: &World) -> Arc<Request> {
    world.model.requests().pop().expect("the model has been asked")
}

/// Starts a turn by `start`, and returns while its answer hangs after the first chunk.
pub fn hold_answer<T>(world: &World, start: impl FnOnce() -> T) -> Gate {
    let gate = Gate::new();
    world.model.push(Reply::text("Well, ").and_gate(&gate).and_text("done."));
    start();
    gate.wait_until_reached();
    gate
}

/// Runs a turn in which the model makes one call, and returns its result.
#[track_caller]
pub fn use_tool(world: &World, session: &Session, name: &str, arguments: Value) -> ToolResult {
    world.model.push(Reply::call(name, arguments));
    session.ask("Use a tool");
    last_result(session)
}

#[track_caller]
pub fn bash(world: &World, session: &Session, command: &str) -> ToolResult {
    use_tool(world, session, "bash", json!({ "command": command }))
}

#[track_caller]
pub fn write(world: &World, session: &Session, path: impl AsRef<Path>) -> ToolResult {
    use_tool(world, session, "write", writing(path))
}

pub fn writing(path: impl AsRef<Path>) -> Value {
    json!({ "path": path.as_ref(), "content": "written\n" })
}

/// Arguments that read all of a.txt and differ for each number, since a turn that repeats the very
/// same call is ended.
pub fn distinct_read(number: usize) -> Value {
    json!({ "path": "a.txt", "limit": 1000 + number })
}

/// Runs a turn whose call needs approval, and gives this decision. Returns the request too.
#[track_caller]
pub fn use_tool_deciding(
    world: &World,
    session: &Session,
    (name, arguments): (&str, Value),
    decision: Value,
) -> (Value, ToolResult) {
    world.model.push(Reply::call(name, arguments));
    session.send("Use a tool").ok();
    let request = session.wait_for_approval();
    decide(session, &request, decision).ok();
    session.wait_until_idle();
    (request, last_result(session))
}

#[track_caller]
pub fn decide(session: &Session, request: &Value, decision: Value) -> Response {
    session.client.post(&format!("/api/approvals/{}", text(&request["id"])), decision)
}

pub struct ToolResult(Value);

#[track_caller]
pub fn last_result(session: &Session) -> ToolResult {
    let state = session.state();
    let message = items(&state["messages"]).iter().rfind(|message| message["role"] == "tool");
    ToolResult(message.unwrap_or_else(|| panic!("no tool has run: {state}"))["parts"][0].clone())
}

impl ToolResult {
    #[track_caller]
    pub fn ok(self) -> String {
        assert_eq!(self.0["is_error"], false, "{}", self.0);
        text(&self.0["text"])
    }

    #[track_caller]
    pub fn error(self) -> String {
        assert_eq!(self.0["is_error"], true, "{}", self.0);
        text(&self.0["text"])
    }
}

/// Starts a background job, and returns its id.
#[track_caller]
pub fn start_job(world: &World, session: &Session, command: &str) -> String {
    let arguments = json!({ "command": command, "background": true });
    let started = use_tool(world, session, "bash", arguments).ok();
    started.strip_prefix("Started ").and_then(|rest| rest.split('.').next()).unwrap().to_owned()
}

/// The job's state and output, once it has ended.
#[track_caller]
pub fn job_ending(world: &World, session: &Session, job: &str) -> String {
    let output = use_tool(world, session, "job_output", json!({ "id": job, "wait": 60 })).ok();
    assert_contains(&output, "has ended");
    output
}

/// Runs a shell line in the workspace, as the user, and returns its output.
#[track_caller]
pub fn shell(world: &World, line: &str) -> String {
    Output::of(world.program("sh").args(["-ec", line])).succeeds().stdout
}

/// Makes `folder` a repository with one commit of what it holds.
#[track_caller]
pub fn git_init(world: &World, folder: &Path) {
    world
        .write(world.user_home.join(".gitconfig"), "[user]\nname = Test\nemail = test@localhost\n");
    let steps = "git init -q; git add .; git commit -q --allow-empty -m first";
    shell(world, &format!("cd '{}'; {steps}", folder.display()));
}

/// Runs `work` on `count` threads at once.
pub fn at_once<T: Send>(count: usize, work: impl Fn(usize) -> T + Sync) -> Vec<T> {
    let (barrier, work) = (&std::sync::Barrier::new(count), &work);
    std::thread::scope(|scope| {
        let start = |index| {
            scope.spawn(move || {
                barrier.wait();
                work(index)
            })
        };
        let threads: Vec<_> = (0..count).map(start).collect();
        threads.into_iter().map(|thread| thread.join().unwrap()).collect()
    })
}

pub fn utf8(path: &Path) -> &str {
    path.to_str().unwrap()
}

pub fn session_ids(server: &Server) -> Vec<String> {
    column(&server.get("/api/sessions").ok()["sessions"], "id")
}
