//! Opening, listing and closing the sessions that an editor shows.

use std::path::Path;
use std::sync::Arc;

use agent_client_protocol_schema::v1::{
    AvailableCommand, AvailableCommandInput, AvailableCommandsUpdate, CloseSessionRequest,
    CloseSessionResponse, ListSessionsRequest, ListSessionsResponse, LoadSessionRequest,
    LoadSessionResponse, McpServer, NewSessionRequest, NewSessionResponse, Result, SessionInfo,
    SessionUpdate, UnstructuredCommandInput,
};
use sideroom_core::{McpEndpoint, McpProgram, McpSpec, Resume};
use sideroom_protocol::view::Open;
use sideroom_protocol::{ImageForm, MessagePage, NewSession, Page, SessionFilter, SessionSummary};

use super::settings::Chosen;
use super::thread::Thread;
use super::{Editor, errors};

/// The commands that are not offered, since an editor has its own ways to do the same.
const NOT_OFFERED: [&str; 2] = ["new", "resume"];

impl Editor {
    pub(super) async fn new_session(
        &self,
        request: NewSessionRequest,
    ) -> Result<(Arc<Thread>, NewSessionResponse)> {
        let servers = server_specs(request.mcp_servers, &request.cwd)?;
        self.host.defaults().model().map_err(errors::failed)?;
        let session = self.host.sessions().create(NewSession::in_workspace(request.cwd)).await;
        let session = session.map_err(errors::from_host)?;
        let (thread, chosen) =
            (Thread::new(self.peer.clone(), &session, servers), Chosen::of(&session));
        let response = NewSessionResponse::new(session.id.to_string())
            .modes(chosen.modes())
            .config_options(self.config_options(&chosen));
        Ok((self.register(thread), response))
    }

    pub(super) async fn load_session(
        &self,
        request: LoadSessionRequest,
    ) -> Result<(Arc<Thread>, LoadSessionResponse)> {
        let servers = server_specs(request.mcp_servers, &request.cwd)?;
        let session = self.stored(request.session_id.to_string()).await?;
        let (thread, chosen) =
            (Thread::new(self.peer.clone(), &session, servers), Chosen::of(&session));
        self.replay(&thread, &session)?;
        let response = LoadSessionResponse::new()
            .modes(chosen.modes())
            .config_options(self.config_options(&chosen));
        Ok((self.register(thread), response))
    }

    /// Gives a thread's session the editor's servers, and starts to relay its updates.
    fn register(&self, thread: Arc<Thread>) -> Arc<Thread> {
        self.host.mcp_servers().attach(&thread.id, thread.servers.clone());
        self.threads.lock().insert(thread.id.clone(), thread.clone());
        thread
    }

    async fn stored(&self, id: String) -> Result<SessionSummary> {
        let found = self.host.sessions().summary(&id.as_str().into()).map_err(errors::from_host)?;
        let resumed =
            self.host.sessions().resume(&Resume { session: Some(id), ..Resume::default() }).await;
        Ok(resumed.map_err(|error| errors::failed(format!("{error:#}")))?.unwrap_or(found))
    }

    fn replay(&self, thread: &Thread, session: &SessionSummary) -> Result<()> {
        let (mut pages, mut before) = (Vec::new(), None);
        loop {
            let page = Page { before, limit: Page::LARGEST };
            let MessagePage { messages, has_more } = self
                .host
                .sessions()
                .messages(&session.id, page, ImageForm::Inline)
                .map_err(errors::from_host)?;
            before = messages.first().and_then(|first| first.id.parse().ok());
            pages.push(messages);
            if !has_more {
                break;
            }
        }
        pages.iter().rev().flatten().for_each(|message| thread.replay(&session.id, message));
        Ok(())
    }

    /// Moves a thread on to the session that a command has led to.
    pub(super) fn follow(&self, Open { from, session }: Open) {
        let to = self.host.sessions().summary(&session.into());
        let (Some(thread), Ok(to)) = (self.thread_of(&from.into()), to) else {
            return;
        };
        let shown_by = self.threads.lock().entry(to.id.clone()).or_insert(thread.clone()).clone();
        if !Arc::ptr_eq(&shown_by, &thread) {
            return thread
                .remark("That session is open in another thread, so this one stays as it was.");
        }
        self.host.mcp_servers().attach(&to.id, thread.servers.clone());
        self.show_chosen(&thread, Chosen::of(&to));
        let mut state = thread.state.lock();
        (state.session, state.workspace) = (to.id, to.workspace.into());
    }

    /// Tells the editor of a thread's commands, unless it has that very list.
    pub(super) async fn offer_commands(&self, thread: &Thread) {
        let Ok(commands) = self.host.inbox().commands_of(&thread.session()).await else { return };
        let commands = commands.into_iter().map(|info| info.command);
        let offered = commands.filter(|it| !NOT_OFFERED.contains(&it.name.as_str())).map(|it| {
            let hint = (!it.usage.is_empty()).then(|| UnstructuredCommandInput::new(it.usage));
            AvailableCommand::new(it.name, it.description)
                .input(hint.map(AvailableCommandInput::Unstructured))
        });
        let offered: Vec<_> = offered.collect();
        if std::mem::replace(&mut thread.state.lock().commands, offered.clone()) != offered {
            let update = AvailableCommandsUpdate::new(offered);
            thread.update(SessionUpdate::AvailableCommandsUpdate(update));
        }
    }

    pub(super) fn list(
        &self,
        ListSessionsRequest { cwd, .. }: ListSessionsRequest,
    ) -> Result<ListSessionsResponse> {
        let filter = SessionFilter { workspace: cwd, ..SessionFilter::default() };
        let sessions = self.host.sessions().list(&filter).map_err(errors::from_host)?.into_iter();
        let listed = sessions.filter(|it| !it.title.is_empty()).map(|it| {
            let at =
                jiff::Timestamp::from_millisecond(it.updated_at as i64).map(|at| at.to_string());
            SessionInfo::new(it.id.to_string(), it.workspace).title(it.title).updated_at(at.ok())
        });
        Ok(ListSessionsResponse::new(listed.collect()))
    }

    /// Stops a thread's work, and those of the editor's servers that no other session has.
    pub(super) async fn close(&self, request: CloseSessionRequest) -> Result<CloseSessionResponse> {
        let thread = self.thread_named(&request.session_id)?;
        self.cancel(&thread).await;
        self.catch_up().await;
        let mut threads = self.threads.lock();
        for (session, _) in threads.extract_if(|_, it| Arc::ptr_eq(it, &thread)) {
            self.host.mcp_servers().attach(&session, Vec::new());
        }
        Ok(CloseSessionResponse::new())
    }
}

/// Converts the editor's MCP servers. Their programs start in `cwd`.
fn server_specs(servers: Vec<McpServer>, cwd: &Path) -> Result<Vec<McpSpec>> {
    if !cwd.is_absolute() {
        return Err(errors::invalid_params("`cwd` must be an absolute path"));
    }
    let spec = |server| match server {
        McpServer::Stdio(server) => {
            let program = McpProgram {
                command: server.command.display().to_string(),
                args: server.args,
                env: server.env.into_iter().map(|it| (it.name, it.value)).collect(),
                folder: cwd.into(),
            };
            Ok(McpSpec::new(server.name, McpEndpoint::Program(program)))
        }
        McpServer::Http(server) => {
            let headers = server.headers.into_iter().map(|it| (it.name, it.value)).collect();
            Ok(McpSpec::new(server.name, McpEndpoint::Http { url: server.url, headers }))
        }
        _ => Err(errors::invalid_params(
            "an MCP server needs a `command`, or the type `http` and a `url`",
        )),
    };
    servers.into_iter().map(spec).collect()
}
