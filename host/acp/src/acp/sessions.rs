//! Opening, listing and closing the sessions that an editor shows.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Deserialize;
use serde_json::{Value, json};
use sideroom_agent::SessionFilter;
use sideroom_api::{Agent, Header, Page};
use sideroom_core::Resume;
use sideroom_mcp::rpc::{Answer, Fault, parse_params};
use sideroom_mcp::{Endpoint, Program, Spec};
use sideroom_view::Open;

use super::settings::Chosen;
use super::thread::Thread;
use super::{Editor, fault};

/// An editor has its own ways to do these.
const NOT_OFFERED: [&str; 2] = ["new", "resume"];

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Opening {
    cwd: PathBuf,
    #[serde(default)]
    session_id: String,
    #[serde(default)]
    mcp_servers: Vec<Server>,
}

#[derive(Deserialize)]
struct Server {
    name: String,
    r#type: Option<String>,
    command: Option<String>,
    url: Option<String>,
    #[serde(default)]
    args: Vec<String>,
    #[serde(default)]
    env: Vec<Pair>,
    #[serde(default)]
    headers: Vec<Pair>,
}

#[derive(Deserialize)]
struct Pair {
    name: String,
    value: String,
}

#[derive(Deserialize)]
pub struct Listing {
    cwd: Option<PathBuf>,
}

impl Editor {
    pub(super) fn open(&self, load: bool, params: Value) -> Result<(Arc<Thread>, Value), Fault> {
        let Opening { cwd, session_id, mcp_servers } = parse_params(params)?;
        if !cwd.is_absolute() {
            return Err(Fault::invalid_params("`cwd` must be an absolute path"));
        }
        let spec = |server: Server| server.into_spec(&cwd);
        let servers: Vec<_> = mcp_servers.into_iter().map(spec).collect::<Result<_, _>>()?;
        let session = if load { self.stored(session_id)? } else { self.create(&cwd)? };
        self.host.mcp.attach(&session.id, servers.clone());
        let thread = Thread::new(self.peer.clone(), &session, servers);
        let chosen = Chosen::of(&session.settings);
        let mut answer =
            json!({ "modes": chosen.modes(), "configOptions": self.config_options(&chosen) });
        if load {
            self.replay(&thread, &session)?;
        } else {
            answer["sessionId"] = session.id.clone().into();
        }
        self.threads.lock().insert(session.id, thread.clone());
        Ok((thread, answer))
    }

    fn create(&self, workspace: &Path) -> Result<Header, Fault> {
        self.host.default_model().map_err(Fault::failed)?;
        self.host.agent.create_session(workspace, self.host.default_settings()).map_err(fault)
    }

    fn stored(&self, id: String) -> Result<Header, Fault> {
        let found = self.host.agent.header(&id).map_err(fault)?;
        let resumed = self.host.resume(&Resume { session: Some(id), ..Resume::default() });
        Ok(resumed.map_err(|error| Fault::failed(format!("{error:#}")))?.unwrap_or(found))
    }

    fn replay(&self, thread: &Thread, session: &Header) -> Result<(), Fault> {
        let (mut pages, mut before) = (Vec::new(), None);
        loop {
            let page = Page { before, limit: Page::LARGEST };
            let (messages, has_more) = self.host.agent.transcript(session, page).map_err(fault)?;
            before = messages.first().and_then(|first| first.id.parse().ok());
            pages.push(messages);
            if !has_more {
                break;
            }
        }
        pages.iter().rev().flatten().for_each(|message| thread.replay(&session.id, message));
        Ok(())
    }

    /// A command has led from a thread's session to another, where the thread goes on.
    pub(super) fn follow(&self, Open { from, session }: &Open) {
        let (Some(thread), Ok(to)) = (self.thread_of(from), self.host.agent.header(session)) else {
            return;
        };
        let shown_by = self.threads.lock().entry(to.id.clone()).or_insert(thread.clone()).clone();
        if !Arc::ptr_eq(&shown_by, &thread) {
            return thread
                .remark("That session is open in another thread, so this one stays as it was.");
        }
        self.host.mcp.attach(&to.id, thread.servers.clone());
        self.show_chosen(&thread, Chosen::of(&to.settings));
        let mut state = thread.state.lock();
        (state.session, state.workspace) = (to.id, to.workspace);
    }

    pub(super) fn offer_commands(&self, thread: &Thread) {
        let commands = self.host.commands().into_iter().map(|info| info.command);
        let offered = commands.filter(|it| !NOT_OFFERED.contains(&it.name.as_str())).map(|it| {
            let input = (!it.usage.is_empty()).then(|| json!({ "hint": it.usage }));
            json!({ "name": it.name, "description": it.description, "input": input })
        });
        let offered: Vec<_> = offered.collect();
        thread.update("available_commands_update", json!({ "availableCommands": offered }));
    }

    pub(super) fn list(&self, Listing { cwd }: Listing) -> Answer {
        let agent = &self.host.agent;
        let workspace = cwd.map(|cwd| agent.normalize_folder(&cwd)).transpose().map_err(fault)?;
        let filter = SessionFilter { workspace, ..SessionFilter::default() };
        let sessions = agent.sessions(&filter).map_err(fault)?.into_iter();
        let listed = sessions.filter(|it| !it.title.is_empty()).map(|it| {
            let at = jiff::Timestamp::from_millisecond(it.updated_at as i64).map(|at| at.to_string());
            json!({ "sessionId": it.id, "cwd": it.workspace, "title": it.title, "updatedAt": at.ok() })
        });
        Ok(json!({ "sessions": listed.collect::<Vec<_>>() }))
    }

    /// Stops its work, and the editor's servers that no other session has.
    pub(super) async fn close(&self, params: &Value) -> Answer {
        let thread = self.thread_named(params)?;
        self.cancel(&thread).await;
        self.catch_up().await;
        let mut threads = self.threads.lock();
        for (session, _) in threads.extract_if(|_, it| Arc::ptr_eq(it, &thread)) {
            self.host.mcp.detach(&session);
        }
        Ok(json!({}))
    }
}

impl Server {
    fn into_spec(self, folder: &Path) -> Result<Spec, Fault> {
        let Self { name, r#type, command, url, args, env, headers } = self;
        let pairs = |all: Vec<Pair>| all.into_iter().map(|it| (it.name, it.value)).collect();
        let endpoint = match (r#type.as_deref(), command, url) {
            (None | Some("stdio"), Some(command), _) => {
                Endpoint::Program(Program { command, args, env: pairs(env), folder: folder.into() })
            }
            (Some("http"), _, Some(url)) => Endpoint::Http { url, headers: pairs(headers) },
            _ => {
                return Err(Fault::invalid_params(format!(
                    "the MCP server {name:?} needs a `command`, or the type `http` and a `url`"
                )));
            }
        };
        Ok(Spec::new(name, endpoint))
    }
}
