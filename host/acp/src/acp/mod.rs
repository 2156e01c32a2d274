//! `sideroom acp`: version 1 of the Agent Client Protocol, for editors.

mod content;
mod diffs;
mod permission;
mod prompt;
mod relay;
mod sessions;
mod settings;
mod thread;
mod tool_calls;

use std::collections::HashMap;
use std::process::ExitCode;
use std::sync::Arc;

use parking_lot::Mutex;
use serde_json::{Value, json};
use sideroom_agent::Observer;
use sideroom_api::{Agent, Failure};
use sideroom_core::{Host, Options, signals};
use sideroom_mcp::rpc::{Answer, Fault, Incoming, Peer, parse_params};
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};
use tokio::sync::watch;

use self::relay::{Event, Forwarder, Relay};
use self::thread::Thread;
use crate::stdio::Client;

const NOT_FOUND: i64 = -32002;

struct Editor {
    host: Arc<Host>,
    peer: Arc<Peer>,
    /// By each session that a thread shows or has shown.
    threads: Mutex<HashMap<String, Arc<Thread>>>,
    /// The run of each session's turn, as far as the editor has been told.
    running: watch::Sender<HashMap<String, String>>,
    events: UnboundedSender<Event>,
}

/// `log` gets the notices that no thread can show. It must keep off stdout.
pub async fn serve(options: &Options, log: Arc<dyn Observer>) -> anyhow::Result<ExitCode> {
    let (events, heard) = unbounded_channel();
    let host = Host::open(options, Arc::new(Forwarder(events.clone())), true).await?;
    let interruption = signals::interruption()?;
    let mut client = Client::new("$/cancel_request", host.config.limits.http_body_bytes);
    let (peer, (threads, running)) = (client.peer.clone(), Default::default());
    let editor = Arc::new(Editor { host: host.clone(), peer, threads, running, events });
    tokio::spawn(Relay::new(editor.clone(), log).run(heard));
    let code = tokio::select! {
        () = editor.converse(&mut client) => ExitCode::SUCCESS,
        code = interruption => code,
    };
    client.close().await;
    host.agent.shut_down().await;
    Ok(code)
}

impl Editor {
    async fn converse(self: &Arc<Self>, client: &mut Client) {
        while let Some(Incoming { id, method, params }) = client.next().await {
            // All but a prompt are done here, in order, and a prompt is begun here.
            match (id, method.as_str()) {
                (Some(id), "session/prompt") => match self.begin_prompt(params) {
                    Ok(prompt) => client.answer(id, self.clone().answer_prompt(prompt)),
                    Err(fault) => self.peer.respond(id, Err(fault)),
                },
                (Some(id), "session/new" | "session/load") => {
                    let opened = self.open(method == "session/load", params);
                    self.peer.respond(id, opened.clone().map(|(_, answer)| answer));
                    // An editor drops the updates of a session that it does not know yet.
                    opened.iter().for_each(|(thread, _)| self.offer_commands(thread));
                }
                (Some(id), "session/close") => self.peer.respond(id, self.close(&params).await),
                (Some(id), _) => self.peer.respond(id, self.answer(&method, params)),
                (None, "session/cancel") => {
                    if let Ok(thread) = self.thread_named(&params) {
                        self.cancel(&thread).await;
                    }
                }
                (None, _) => {}
            }
        }
    }

    fn answer(&self, method: &str, params: Value) -> Answer {
        match method {
            "initialize" => Ok(json!({
                "protocolVersion": 1,
                "agentInfo": sideroom_mcp::implementation(),
                "authMethods": [],
                "agentCapabilities": {
                    "loadSession": true,
                    "promptCapabilities": { "image": true, "embeddedContext": true },
                    "mcpCapabilities": { "http": true },
                    "sessionCapabilities": { "list": {}, "close": {} },
                },
            })),
            "session/list" => self.list(parse_params(params)?),
            "session/set_mode" => self.set_mode(params),
            "session/set_config_option" => self.set_config_option(params),
            _ => Err(Fault::unknown_method(method)),
        }
    }

    fn thread_named(&self, params: &Value) -> Result<Arc<Thread>, Fault> {
        let id = params["sessionId"].as_str();
        let id = id.ok_or_else(|| Fault::invalid_params("`sessionId` is missing"))?;
        let unknown = format!("session {id} is not open; use session/new or session/load");
        self.threads.lock().get(id).cloned().ok_or(Fault::new(NOT_FOUND, unknown))
    }

    /// The one that shows this session, or the session that a plugin forked it from.
    fn thread_of(&self, session: &str) -> Option<Arc<Thread>> {
        let mut id = session.to_owned();
        loop {
            if let Some(thread) = self.threads.lock().get(&id) {
                return Some(thread.clone());
            }
            let header = self.host.agent.header(&id).ok()?;
            id = header.owner.and(header.parent)?;
        }
    }
}

fn fault(failure: impl Into<Failure>) -> Fault {
    match failure.into() {
        Failure { status: 400 | 413, message, .. } => Fault::invalid_params(message),
        Failure { code, message, .. } if code == "not-found" => Fault::new(NOT_FOUND, message),
        Failure { message, .. } => Fault::failed(message),
    }
}
