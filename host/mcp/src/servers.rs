//! Which servers a session has: the user's, its workspace's, its editor's and the plugins'.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use async_trait::async_trait;
use futures_util::future::join_all;
use parking_lot::Mutex;
use sideroom_api::{ExternalTools, Header, Mode, SessionId, ToolDefinition, ToolOutput};

use crate::connection::FAREWELL_LIMIT;
use crate::consent::Consent;
use crate::output::{self, CheckImages};
use crate::server::Server;
use crate::settings::{Context, File};
use crate::tools::{Tool, spelled_for_models};
use crate::{Endpoint, Spec};

pub const WORKSPACE_FILE: &str = ".mcp.json";

type Shipped = Box<dyn Fn(&Header) -> Vec<Spec> + Send + Sync>;
type Warn = Box<dyn Fn(&Header, String) + Send + Sync>;

pub struct Setup {
    /// Holds the user's mcp.json and consents.
    pub home: PathBuf,
    /// The variables that hold Sideroom's own secrets.
    pub secret_env: Vec<String>,
    /// The most bytes that one message from a server may have.
    pub message_bytes: usize,
    pub check_images: CheckImages,
    /// Gives the servers that plugins ship, confined as a session requires.
    pub shipped: Shipped,
    /// Tells a session's user.
    pub warn: Warn,
}

pub struct Servers {
    pub(crate) setup: Setup,
    is_off: AtomicBool,
    /// A server ends once none of these has it.
    held: Mutex<HashMap<Holder, Vec<Arc<Server>>>>,
    /// For each fork, the session whose attached servers it has.
    heirs: Mutex<HashMap<SessionId, SessionId>>,
    /// Each session, with a warning that it has been given.
    warned: Mutex<HashSet<(SessionId, String)>>,
}

#[derive(PartialEq, Eq, Hash)]
enum Holder {
    Workspace(PathBuf),
    Session(SessionId),
    /// Of the plugins' servers, whose rights depend on the mode.
    Plugins(PathBuf, Mode),
}

#[derive(Default)]
pub struct Selection {
    pub servers: Vec<Arc<Server>>,
    pub problems: Vec<String>,
    /// The workspace's file, if it waits for consent.
    pub unconsented: Option<File>,
}

impl Servers {
    /// Reads and starts nothing.
    pub fn new(setup: Setup) -> Arc<Self> {
        let (held, heirs, warned) = Default::default();
        Arc::new(Self { setup, is_off: false.into(), held, heirs, warned })
    }

    /// From now on, no session has any.
    pub fn turn_off(&self) {
        self.is_off.store(true, Relaxed);
    }

    /// Gives a session and its forks these too, in place of any that it was given before.
    pub fn attach(&self, session: &SessionId, specs: Vec<Spec>) {
        self.hold(Holder::Session(session.clone()), specs);
    }

    /// Ends the servers of the plugins that have been disabled, removed or replaced.
    pub fn end_withdrawn(&self) {
        let is_withdrawn = |server: &Arc<Server>| matches!(&server.spec.endpoint, Endpoint::Confined(it) if it.is_withdrawn());
        self.held.lock().values_mut().for_each(|held| held.retain(|it| !is_withdrawn(it)));
    }

    /// The files are read each time, so that an edit or a withdrawn consent holds at once.
    pub(crate) fn select(&self, session: &Header) -> Selection {
        let mut selection = Selection::default();
        if self.is_off.load(Relaxed) {
            return selection;
        }
        let specs = self.configured(&session.workspace, &mut selection);
        let mut servers = self.hold(Holder::Workspace(session.workspace.clone()), specs);
        servers.extend(self.attached(session));
        let holder = Holder::Plugins(session.workspace.clone(), session.settings.posture.mode);
        servers.extend(self.hold(holder, (self.setup.shipped)(session)));
        let mut names = HashSet::new();
        for server in servers {
            let name = &server.spec.name;
            if names.insert(spelled_for_models(name)) {
                selection.servers.push(server);
            } else {
                let problem = format!("Two MCP servers are named {name:?}; the first is used.");
                selection.problems.push(problem);
            }
        }
        selection
    }

    fn configured(&self, workspace: &Path, selection: &mut Selection) -> Vec<Spec> {
        let Selection { problems, unconsented, .. } = selection;
        let mut read = |path: PathBuf| {
            let file = File::read(&path).map_err(|problem| problems.push(problem)).ok()??;
            (!file.entries.is_empty()).then_some(file)
        };
        let own = read(self.setup.home.join("mcp.json"));
        let mut found = read(workspace.join(WORKSPACE_FILE));
        *unconsented = found.take_if(|file| !self.consent(workspace).covers(&file.digest));

        // In the workspace, `npx` or `python -m` would run code that is found there.
        let neutral = std::env::home_dir().unwrap_or_else(|| "/".into());
        let sources = [
            (own, Context { workspace, folder: &neutral, withheld: &[] }),
            (found, Context { workspace, folder: workspace, withheld: &self.setup.secret_env }),
        ];
        let mut specs = Vec::new();
        for (file, context) in sources {
            for (name, entry) in file.iter().flat_map(|file| &file.entries) {
                match context.spec(name, entry) {
                    Ok(spec) => specs.push(spec),
                    Err(why) => problems.push(format!("Cannot use the MCP server {name:?}: {why}")),
                }
            }
        }
        specs
    }

    pub(crate) fn consent(&self, workspace: &Path) -> Consent {
        Consent::of(&self.setup.home, workspace)
    }

    /// Holders of equal specs share one server.
    fn hold(&self, holder: Holder, specs: Vec<Spec>) -> Vec<Arc<Server>> {
        let mut held = self.held.lock();
        let server_for = |spec| {
            let running = held.values().flatten().find(|server| server.spec == spec).cloned();
            running.unwrap_or_else(|| Server::new(spec, self.setup.message_bytes))
        };
        let servers: Vec<_> = specs.into_iter().map(server_for).collect();
        if servers.is_empty() {
            held.remove(&holder);
        } else {
            held.insert(holder, servers.clone());
        }
        servers
    }

    /// A fork is noted as it passes, so that its own forks find them too.
    fn attached(&self, session: &Header) -> Vec<Arc<Server>> {
        let (held, mut heirs) = (self.held.lock(), self.heirs.lock());
        let servers_of = |id: &SessionId| held.get(&Holder::Session(id.clone())).cloned();
        let inherited = || {
            let parent = session.parent.as_ref().filter(|_| session.owner.is_some())?;
            let source = heirs.get(parent).unwrap_or(parent).clone();
            servers_of(&source).inspect(|_| _ = heirs.insert(session.id.clone(), source))
        };
        servers_of(&session.id).or_else(inherited).unwrap_or_default()
    }

    fn find(&self, session: &Header, name: &str) -> Option<(Arc<Server>, Tool)> {
        self.select(session).servers.into_iter().find_map(|server| {
            let tool = server.tools().iter().find(|tool| tool.definition.name == name).cloned();
            Some((server, tool?))
        })
    }

    fn warn_once(&self, session: &Header, text: String) {
        if session.owner.is_none() && self.warned.lock().insert((session.id.clone(), text.clone()))
        {
            (self.setup.warn)(session, text);
        }
    }
}

#[async_trait]
impl ExternalTools for Servers {
    async fn tools(&self, session: &Header) -> Vec<Arc<ToolDefinition>> {
        let Selection { servers, mut problems, unconsented } = self.select(session);
        if unconsented.is_some() {
            problems.push(format!(
                "The servers of this workspace's {WORKSPACE_FILE} are off until you allow them; /mcp shows them."
            ));
        }
        let outcomes = join_all(servers.iter().map(|server| server.refresh())).await;
        let (mut names, mut tools) = (HashSet::new(), Vec::new());
        for (server, outcome) in servers.iter().zip(outcomes) {
            if let Err(why) = outcome {
                problems.push(format!(
                    "The MCP server {:?} failed: {why}\n/mcp restart tries it again.",
                    server.spec.name
                ));
            }
            tools.extend(server.tools().iter().map(|tool| tool.definition.clone()));
        }
        tools.retain(|tool| names.insert(tool.name.clone()));
        problems.into_iter().for_each(|problem| self.warn_once(session, problem));
        tools
    }

    fn only_reads(&self, session: &Header, name: &str) -> bool {
        self.find(session, name).is_some_and(|(_, tool)| tool.only_reads)
    }

    async fn run(&self, session: &Header, name: &str, arguments: &str) -> ToolOutput {
        let Some((server, tool)) = self.find(session, name) else {
            return ToolOutput::error(format!("No MCP server offers `{name}` any more."));
        };
        let arguments = match serde_json::from_str(arguments) {
            Ok(arguments) => arguments,
            Err(error) => {
                return ToolOutput::error(format!("The arguments are not a JSON object: {error}"));
            }
        };
        match server.call(&tool.own_name, arguments).await {
            Ok(result) => output::from_result(&result, self.setup.check_images),
            Err(why) => ToolOutput::error(format!(
                "The call to the MCP server {:?} failed: {why}",
                server.spec.name
            )),
        }
    }

    async fn shut_down(&self) {
        self.turn_off();
        let held = std::mem::take(&mut *self.held.lock());
        let leaving = join_all(held.values().flatten().map(|server| server.reset()));
        // One may still be starting.
        let _ = tokio::time::timeout(FAREWELL_LIMIT, leaving).await;
    }
}
