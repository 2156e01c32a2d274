//! As much of the Language Server Protocol as it takes to ask for one file's diagnostics.

use std::path::Path;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Deserialize;
use sideroom_sdk::exec::Command;
use sideroom_sdk::storage::Scope;
use sideroom_sdk::{Failure, Result, Stored, Value, json, parse, processes, to_json};

const NAME: &str = "pyright";
/// For each message of the server's.
const WAIT_MS: u32 = 60_000;
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

/// The calling session's language server. The host holds it, so this has no state to lose.
pub struct Server;

#[derive(Deserialize)]
pub struct Diagnostic {
    pub range: Range,
    pub severity: Option<u8>,
    pub message: String,
}

#[derive(Deserialize)]
pub struct Range {
    pub start: Position,
}

#[derive(Deserialize)]
pub struct Position {
    pub line: u32,
    pub character: u32,
}

impl Server {
    /// Starts one only if none runs.
    pub fn start(workspace: &str) -> Result<Self> {
        if Command::new("pyright-langserver").args(["--stdio"]).start(NAME)? {
            Self.initialize(workspace).or_else(discard)?;
        }
        Ok(Self)
    }

    pub fn check(&self, file: &Path, text: &str) -> Result<Vec<Diagnostic>> {
        self.ask_about(&uri(file), text).or_else(discard)
    }

    fn initialize(&self, workspace: &str) -> Result<()> {
        let parameters = json!({
            "processId": null,
            "workspaceFolders": [{ "uri": uri(workspace.as_ref()), "name": "workspace" }],
            "capabilities": { "textDocument": { "diagnostic": { "dynamicRegistration": true } } },
        });
        self.request("initialize", parameters)?;
        self.notify("initialized", json!({}))
    }

    fn ask_about(&self, uri: &str, text: &str) -> Result<Vec<Diagnostic>> {
        // The file may be new, and an import of it may have failed before.
        let created = json!({ "changes": [{ "uri": uri, "type": 1 }] });
        self.notify("workspace/didChangeWatchedFiles", created)?;
        let document = json!({ "uri": uri, "languageId": "python", "version": 1, "text": text });
        self.notify("textDocument/didOpen", json!({ "textDocument": document }))?;
        let named = json!({ "textDocument": { "uri": uri } });
        let report = self.request("textDocument/diagnostic", named.clone())?;
        self.notify("textDocument/didClose", named)?;
        parse(&to_json(&report["items"]))
    }

    fn request(&self, method: &str, parameters: Value) -> Result<Value> {
        // A call that was stopped has left its answer behind, so no id is used twice.
        let id = Stored::<u64>::new(Scope::Memory, "requests").update(|count| {
            *count += 1;
            Ok(*count)
        })?;
        self.send(json!({ "id": id, "method": method, "params": parameters }))?;
        loop {
            let silent = || Failure::new(504, "timed-out", "pyright did not answer");
            let mut message: Value =
                parse(&processes::read_message(NAME, WAIT_MS)?.ok_or_else(silent)?)?;
            match (message.get("method"), message.get("id"), message["error"]["message"].as_str()) {
                // The server waits until its own requests have been acknowledged.
                (Some(_), Some(its_id), _) => self.send(json!({ "id": its_id, "result": null }))?,
                (None, Some(answered), Some(why)) if *answered == id => {
                    return Err(Failure::new(500, "failed", format!("pyright refused: {why}")));
                }
                (None, Some(answered), None) if *answered == id => {
                    return Ok(message["result"].take());
                }
                _ => {}
            }
        }
    }

    fn notify(&self, method: &str, parameters: Value) -> Result<()> {
        self.send(json!({ "method": method, "params": parameters }))
    }

    fn send(&self, mut message: Value) -> Result<()> {
        message["jsonrpc"] = json!("2.0");
        let body = to_json(&message);
        Ok(processes::write(
            NAME,
            format!("Content-Length: {}\r\n\r\n{body}", body.len()).as_bytes(),
        )?)
    }
}

/// Nobody knows what state the server is in now, so the next edit gets a new one.
fn discard<T>(failure: Failure) -> Result<T> {
    processes::stop(NAME)?;
    Err(failure)
}

fn uri(path: &Path) -> String {
    format!("file://{}", utf8_percent_encode(&path.to_string_lossy(), ESCAPED))
}
