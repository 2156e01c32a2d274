//! `sideroom acp`: version 1 of the Agent Client Protocol, for editors.

mod blocks;
mod content;
mod diffs;
mod errors;
mod peer;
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

use agent_client_protocol_schema::ProtocolVersion;
use agent_client_protocol_schema::v1::{
    AgentCapabilities, AgentResponse, ClientNotification, ClientRequest, Implementation,
    InitializeResponse, McpCapabilities, PromptCapabilities, RequestId, Result,
    SessionCapabilities, SessionCloseCapabilities, SessionId as ThreadId, SessionListCapabilities,
};
use parking_lot::Mutex;
use sideroom_core::{Host, Launch, Options};
use sideroom_jsonrpc::Reader;
use sideroom_protocol::{Observer, RunId, SessionId};
use sideroom_terminal as terminal;
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};
use tokio::sync::watch;
use tokio::task::JoinSet;

use self::peer::{Incoming, Peer};
use self::relay::{Event, Forwarder, Relay};
use self::thread::Thread;

/// The connected editor, and what it has open.
struct Editor {
    host: Host,
    peer: Arc<Peer>,
    /// The open threads, each under the id of every session that it shows or has shown.
    threads: Mutex<HashMap<SessionId, Arc<Thread>>>,
    /// The run of each session's turn, as far as the editor has been told.
    running: watch::Sender<HashMap<SessionId, RunId>>,
    events: UnboundedSender<Event>,
}

/// Serves until the editor hangs up or a signal comes.
/// `log` gets the notices that no thread can show. It must keep off stdout.
pub async fn serve(options: &Options, log: Arc<dyn Observer>) -> anyhow::Result<ExitCode> {
    let (events, heard) = unbounded_channel();
    let host = Host::open(options, Launch::new(Arc::new(Forwarder(events.clone())), true)).await?;
    let interruption = terminal::interruption()?;
    let (reader, stdout) = sideroom_jsonrpc::stdio(host.limits().http_body_bytes);
    let peer = Arc::new(Peer::new(stdout.writer.clone()));
    let (threads, running, mut prompts) = Default::default();
    let editor = Arc::new(Editor { host: host.clone(), peer, threads, running, events });
    tokio::spawn(Relay::new(editor.clone(), log).run(heard));
    let code = tokio::select! {
        () = editor.converse(reader, &mut prompts) => ExitCode::SUCCESS,
        code = interruption => code,
    };
    prompts.shutdown().await;
    stdout.close().await;
    host.shut_down().await;
    Ok(code)
}

impl Editor {
    /// Handles the editor's messages in order. Only a prompt goes on in the background.
    async fn converse(self: &Arc<Self>, mut reader: Reader, prompts: &mut JoinSet<()>) {
        while let Some(line) = reader.next().await {
            while prompts.try_join_next().is_some() {}
            match self.peer.receive(line) {
                Some(Incoming::Request(id, request)) => self.answer(id, request, prompts).await,
                Some(Incoming::Notification(ClientNotification::CancelNotification(cancel))) => {
                    if let Ok(thread) = self.thread_named(&cancel.session_id) {
                        self.cancel(&thread).await;
                    }
                }
                _ => {}
            }
        }
    }

    async fn answer(
        self: &Arc<Self>,
        id: RequestId,
        request: ClientRequest,
        prompts: &mut JoinSet<()>,
    ) {
        use {AgentResponse as Out, ClientRequest as In};
        let mut opened = None;
        let response = match request {
            In::InitializeRequest(_) => Ok(Out::InitializeResponse(introduction())),
            In::NewSessionRequest(it) => self.new_session(it).await.map(|(thread, response)| {
                opened = Some(thread);
                Out::NewSessionResponse(response)
            }),
            In::LoadSessionRequest(it) => self.load_session(it).await.map(|(thread, response)| {
                opened = Some(thread);
                Out::LoadSessionResponse(response)
            }),
            In::ListSessionsRequest(it) => self.list(it).map(Out::ListSessionsResponse),
            In::CloseSessionRequest(it) => self.close(it).await.map(Out::CloseSessionResponse),
            In::SetSessionModeRequest(it) => {
                self.set_mode(it).await.map(Out::SetSessionModeResponse)
            }
            In::SetSessionConfigOptionRequest(it) => {
                self.set_config_option(it).await.map(Out::SetSessionConfigOptionResponse)
            }
            In::PromptRequest(it) => match self.begin_prompt(it) {
                Ok(prompt) => {
                    let editor = self.clone();
                    prompts.spawn(async move {
                        let response = editor.answer_prompt(prompt).await;
                        editor.peer.respond(id, response.map(Out::PromptResponse));
                    });
                    return;
                }
                Err(error) => Err(error),
            },
            other => Err(errors::unknown_method(other.method())),
        };
        self.peer.respond(id, response);
        // This comes last, since an editor drops the updates of a session that it does not know yet.
        if let Some(thread) = opened {
            self.offer_commands(&thread).await;
        }
    }

    fn thread_named(&self, id: &ThreadId) -> Result<Arc<Thread>> {
        let unknown = || format!("session {id} is not open; use session/new or session/load");
        self.threads.lock().get(&*id.0).cloned().ok_or_else(|| errors::not_found(unknown()))
    }

    /// Finds the thread that shows this session, or the session that a plugin forked it from.
    fn thread_of(&self, session: &SessionId) -> Option<Arc<Thread>> {
        let mut id = session.clone();
        loop {
            if let Some(thread) = self.threads.lock().get(&id) {
                return Some(thread.clone());
            }
            let fork = self.host.sessions().summary(&id).ok()?;
            id = fork.owner.and(fork.parent)?;
        }
    }
}

/// Says who Sideroom is, and which optional parts of the protocol it has.
fn introduction() -> InitializeResponse {
    let sessions = SessionCapabilities::new()
        .list(SessionListCapabilities::new())
        .close(SessionCloseCapabilities::new());
    let capabilities = AgentCapabilities::new()
        .load_session(true)
        .prompt_capabilities(PromptCapabilities::new().image(true).embedded_context(true))
        .mcp_capabilities(McpCapabilities::new().http(true))
        .session_capabilities(sessions);
    InitializeResponse::new(ProtocolVersion::V1)
        .agent_info(Implementation::new("sideroom", env!("CARGO_PKG_VERSION")).title("Sideroom"))
        .agent_capabilities(capabilities)
}
