//! A scripted model on loopback, in the chat completions, Responses and Anthropic formats at once.
//!
//! It checks requests as the real APIs do. One that they would refuse gets a 400, and fails the
//! test when the mock is dropped. So does a request that the script has no reply for.
//!
//! ```
//! use sideroom_mock_model::{Gate, MockModel, Reply, json};
//!
//! let gate = Gate::new();
//! let mock = MockModel::scripted([
//!     Reply::call("read", json!({"path": "README.md"})),
//!     Reply::text("It says ").and_gate(&gate).and_text("hello."),
//! ]);
//! let mut command = std::process::Command::new("sideroom");
//! command.envs(mock.env()).args(["run", "--model", "openai/mock", "What does it say?"]);
//! ```
//!
//! | To | Use |
//! |---|---|
//! | Answer in a fixed order | [`MockModel::scripted`], [`MockModel::push`] |
//! | Answer by content, as concurrent sessions need | [`MockModel::answering`] |
//! | Hold a reply before its headers, between chunks, or inside a call's arguments | a [`Gate`] with [`Reply::held_by`], [`Reply::and_gate`] or [`Reply::with_arguments_held_by`] |
//! | Know that a reply is held, or that its client hung up | [`Gate::wait_until_reached`], [`Gate::wait_until_abandoned`] |
//! | Fail | [`Reply::error`], [`Reply::context_overflow`], [`Reply::truncated`], [`Reply::disconnected`], [`Reply::raw`] |
//! | See what was sent | [`MockModel::wait_for`], [`MockModel::requests`], [`Request::body`], [`Request::extends`] |
//! | Expect a malformed request | [`MockModel::take_problems`] |
//! | Benchmark | [`MockModel::for_benchmark`] |
//!
//! ```
//! use sideroom_mock_model::{MockModel, Reply, json};
//!
//! let two_hundred_reads = MockModel::for_benchmark(|request| match request.results {
//!     ..200 => Reply::call("read", json!({"path": "a.txt"})),
//!     _ => Reply::text("Done."),
//! });
//! ```
//!
//! Sideroom retries a 429, a 5xx and a broken stream, and each retry takes a reply from the script.
//! To fail a turn with one request, use status 400, or a 429 `.with_header("retry-after", 3600)`.
//!
//! A gate that is reached says that the mock has written what precedes it, not that the client has
//! read it. A `wait_*` method blocks its thread, unless its name ends in `_async`.

mod anthropic;
mod gate;
mod openai;
mod reply;
mod request;
mod responses;
mod rules;
mod script;
mod server;
mod stream;
#[cfg(test)]
mod tests;
mod watched;

use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::Ordering;

pub use gate::Gate;
pub use reply::Reply;
pub use request::{Call, Format, Glance, Message, Request, Role, Tool};
use script::State;
pub use serde_json::json;
use server::Server;

/// The key that the mock expects, unless [`MockModel::expect_key`] says otherwise.
pub const KEY: &str = "sk-mock-0123456789";

/// The running server. Dropping it stops the server and checks what it was sent.
pub struct MockModel {
    state: Arc<State>,
    server: Server,
}

impl MockModel {
    /// A mock with no replies yet.
    pub fn start() -> Self {
        Self::serve(State::default())
    }

    /// Gives these replies, one per request.
    pub fn scripted(replies: impl IntoIterator<Item = Reply>) -> Self {
        let mock = Self::start();
        mock.state.script.lock().queue.extend(replies);
        mock
    }

    /// Answers from a closure, which must not block: hold a reply with a [`Gate`].
    pub fn answering(answer: impl FnMut(&Request) -> Reply + Send + 'static) -> Self {
        let mock = Self::start();
        mock.answer_with(answer);
        mock
    }

    /// Parses, checks and records nothing, so that the mock's own time hardly counts.
    pub fn for_benchmark(answer: impl Fn(Glance<'_>) -> Reply + Send + Sync + 'static) -> Self {
        Self::serve(State { benchmark: Some(Box::new(answer)), ..State::default() })
    }

    fn serve(state: State) -> Self {
        let state = Arc::new(state);
        Self { server: Server::start(state.clone()), state }
    }

    /// Queues a reply. The queue goes before the closure.
    pub fn push(&self, reply: Reply) -> &Self {
        self.state.script.lock().queue.push_back(reply);
        self
    }

    /// Sets the closure that answers while the queue is empty.
    pub fn answer_with(&self, answer: impl FnMut(&Request) -> Reply + Send + 'static) -> &Self {
        self.state.script.lock().answer = Some(Box::new(answer));
        self
    }

    /// With `None`, requests must carry no key, as for a local server.
    pub fn expect_key(&self, key: Option<&str>) -> &Self {
        self.state.script.lock().key = key.map(str::to_owned);
        self
    }

    pub fn address(&self) -> SocketAddr {
        self.server.address
    }

    /// The base URL for any format, ending in `/v1`.
    pub fn base_url(&self) -> String {
        format!("http://{}/v1", self.address())
    }

    /// The variables that point both `openai/NAME` and `anthropic/NAME` here.
    pub fn env(&self) -> [(&'static str, String); 4] {
        [
            ("OPENAI_BASE_URL", self.base_url()),
            ("OPENAI_API_KEY", KEY.to_owned()),
            ("ANTHROPIC_BASE_URL", self.base_url()),
            ("ANTHROPIC_API_KEY", KEY.to_owned()),
        ]
    }

    /// The keys of a `[providers.NAME]` table that points here. The key comes from [`Self::env`].
    pub fn provider_table(&self, format: Format) -> String {
        let (api, url) = (format.provider(), self.base_url());
        format!("api = '{api}'\nbase_url = '{url}'\napi_key_env = 'OPENAI_API_KEY'\n")
    }

    /// The well-formed requests so far.
    pub fn requests(&self) -> Vec<Arc<Request>> {
        self.state.log.read(|log| log.requests.clone())
    }

    /// How many requests came, malformed and unrecorded ones included.
    pub fn request_count(&self) -> usize {
        self.state.request_count.load(Ordering::SeqCst)
    }

    pub fn connection_count(&self) -> usize {
        self.state.connection_count.load(Ordering::SeqCst)
    }

    /// The request with this index, counting from 0, once it has come.
    #[track_caller]
    pub fn wait_for_request(&self, index: usize) -> Arc<Request> {
        self.wait_for(|request| request.index == index)
    }

    /// The first request that matches, whether it has come already or is yet to.
    #[track_caller]
    pub fn wait_for(&self, matches: impl Fn(&Request) -> bool) -> Arc<Request> {
        self.state.log.wait(|log| log.requests.iter().find(|request| matches(request)).cloned())
    }

    /// What was wrong with the requests so far. Once taken, these no longer fail the test.
    pub fn take_problems(&self) -> Vec<String> {
        self.state.log.update(|log| std::mem::take(&mut log.problems))
    }
}

impl Drop for MockModel {
    fn drop(&mut self) {
        self.server.stop();
        let problems = self.take_problems().join("\n");
        match (problems.is_empty(), std::thread::panicking()) {
            (true, _) => {}
            (false, true) => eprintln!("the mock model refused:\n{problems}"),
            (false, false) => panic!("the mock model refused:\n{problems}"),
        }
    }
}
