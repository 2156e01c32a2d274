//! A JSON-RPC client on the binary's stdin and stdout. Any other output there fails the test.

use std::io::Write;
use std::process::{ChildStdin, Command};

use crate::{Process, Value, World, json};

pub struct Wire {
    process: Process,
    input: ChildStdin,
    bytes_read: usize,
    last_id: u64,
    /// Everything so far, in order.
    pub heard: Vec<Value>,
}

impl Wire {
    pub fn start(world: &World, arguments: &[&str]) -> Self {
        Self::to(world.command(arguments))
    }

    pub fn to(mut command: Command) -> Self {
        let (process, input) = Process::with_input(&mut command);
        Self { process, input, bytes_read: 0, last_id: 0, heard: Vec::new() }
    }

    pub fn write(&mut self, line: &str) {
        writeln!(self.input, "{line}").unwrap();
    }

    pub fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        self.write(&message.to_string());
    }

    pub fn begin(&mut self, method: &str, params: Value) -> u64 {
        self.last_id += 1;
        self.send(json!({ "id": self.last_id, "method": method, "params": params }));
        self.last_id
    }

    /// The whole response.
    #[track_caller]
    pub fn answer_to(&mut self, id: u64) -> Value {
        self.wait_for(|message| message["id"] == id && message["method"].is_null())
    }

    #[track_caller]
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        let id = self.begin(method, params);
        self.answer_to(id)
    }

    #[track_caller]
    pub fn wait_for(&mut self, matches: impl Fn(&Value) -> bool) -> Value {
        loop {
            if let Some(found) = self.heard.iter().find(|message| matches(message)) {
                return found.clone();
            }
            let line = self.process.line_from(self.bytes_read);
            self.bytes_read += line.len();
            let message: Value = serde_json::from_slice(line)
                .unwrap_or_else(|error| panic!("{error} in {}", line.escape_ascii()));
            assert_eq!(message["jsonrpc"], "2.0");
            self.heard.push(message);
        }
    }

    #[track_caller]
    pub fn hang_up(self) {
        drop(self.input);
        self.process.wait().succeeds();
    }
}
