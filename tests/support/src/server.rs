use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};

use crate::{Client, Output, Process, Session};

/// A running `sideroom serve`, and a signed-in [`Client`] of it. Killed when dropped.
pub struct Server {
    /// The address that it printed.
    pub url: String,
    pub process: Process,
    client: Client,
    workspace: PathBuf,
}

impl Server {
    /// Adds `serve --port 0 --no-open` to a command that starts the binary.
    #[track_caller]
    pub fn start(mut command: Command, workspace: &Path) -> Self {
        let mut process = Process::spawn(command.args(["serve", "--port", "0", "--no-open"]));
        let url = process.wait_until(|it| Some(it.stdout.split_once('\n')?.0.to_owned()));
        let port = url.strip_prefix("http://127.0.0.1:").and_then(|it| it.split('/').next());
        let port = port.and_then(|it| it.parse().ok()).unwrap_or_else(|| panic!("no URL: {url}"));
        Self { url, process, client: Client::new(port), workspace: workspace.to_owned() }
    }

    /// A new session in the world's workspace.
    #[track_caller]
    pub fn session(&self) -> Session {
        self.session_with(json!({}))
    }

    /// `settings` may hold `workspace`, `model`, `effort` and `mode`.
    #[track_caller]
    pub fn session_with(&self, mut settings: Value) -> Session {
        if settings["workspace"].is_null() {
            settings["workspace"] = json!(self.workspace);
        }
        self.attach(&crate::text(&self.post("/api/sessions", settings).ok()["id"]))
    }

    /// A session or a fork that exists already.
    pub fn attach(&self, id: &str) -> Session {
        Session { id: id.to_owned(), client: self.client.clone() }
    }

    /// The number of the newest frame.
    #[track_caller]
    pub fn seq(&self) -> u64 {
        self.get("/api/info").ok()["seq"].as_u64().unwrap()
    }

    /// As Ctrl-C does.
    #[track_caller]
    pub fn stop(self) -> Output {
        self.process.interrupt().succeeds()
    }

    /// As a crash does.
    #[track_caller]
    pub fn kill(self) -> Output {
        self.process.kill()
    }
}

impl Deref for Server {
    type Target = Client;

    fn deref(&self) -> &Client {
        &self.client
    }
}
