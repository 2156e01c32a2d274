//! Decides on what one running command attempts, and keeps what was stopped.

use std::collections::HashMap;
use std::net::SocketAddr;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use async_trait::async_trait;
use parking_lot::Mutex;
use sideroom_api::{Mode, Rule, Shown};
use sideroom_confine::{Attempt, Blocked, Reach, Server};
use sideroom_proxy::Target;
use tokio::net::TcpStream;

use super::Plan;
use super::servers::{SessionServers, is_listening};
use super::stopped::{self, Reader};
use crate::approval::{ApprovalNeed, Subject, remember_key};
use crate::own_servers;

/// Of each: what was stopped, and other notes.
const MOST_KEPT: usize = 256;
const MOST_NOTES_SHOWN: usize = 8;

/// The C library tries these before each lookup of a user or a host, and does as well without.
const SYSTEM_SOCKETS: [&str; 4] = ["/run/nscd", "/run/systemd", "/var/lib/sss", "/dev/log"];

pub struct Gate {
    pub plan: Plan,
    session: String,
    servers: Arc<SessionServers>,
    /// Held while the user is asked. It has each answer that holds for this command alone.
    answers: tokio::sync::Mutex<HashMap<String, Result<(), String>>>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    stopped: Vec<Blocked>,
    notes: Vec<String>,
    /// Whether the command may have met a server that wants a login.
    has_connected: bool,
    /// For the user, since this was last taken.
    waited: Duration,
}

impl Gate {
    pub fn new(plan: Plan, session: &str, servers: Arc<SessionServers>) -> Self {
        let has_connected =
            plan.command.reach != Reach::Confined || plan.access.mode() == Mode::FullAccess;
        let (answers, state) =
            (Default::default(), State { has_connected, ..State::default() }.into());
        Self { plan, session: session.into(), servers, answers, state }
    }

    pub async fn decide(&self, attempt: Attempt) {
        match attempt {
            Attempt::Blocked(blocked) => self.keep(blocked),
            Attempt::Proxy(client) => sideroom_proxy::serve(client, self).await,
            Attempt::Change(path, answer) => {
                if self.approve(self.need_to_change(&path)).await.is_ok() {
                    answer.allow(None);
                }
            }
            Attempt::Connect { server: Server::Tcp(address), is_isolated, answer } => {
                let has_network = self.plan.command.reach != Reach::Confined;
                match self.admit_locally(address, has_network).await {
                    Ok(None) if is_isolated => {
                        let connected =
                            TcpStream::connect(address).await.and_then(TcpStream::into_std);
                        connected
                            .into_iter()
                            .zip([answer])
                            .for_each(|(to, answer)| answer.allow(Some(to)));
                    }
                    Ok(connection) => answer.allow(connection),
                    Err(_) => {}
                }
            }
            Attempt::Connect { server: ref server @ Server::Unix(ref path, _), answer, .. } => {
                match self.servers.find(&self.session, server).await {
                    Some(_) => answer.allow(None),
                    None if SYSTEM_SOCKETS.iter().any(|it| path.starts_with(it)) => {}
                    None => self.keep(Blocked::Socket(path.clone())),
                }
            }
        }
    }

    /// Waits until no question is open. Returns how long the user has taken since the last call.
    pub async fn time_waited(&self) -> Duration {
        let _none_is_open = self.answers.lock().await;
        std::mem::take(&mut self.state.lock().waited)
    }

    /// For the model.
    pub fn notes(&self, has_failed: bool) -> Vec<String> {
        let state = self.state.lock();
        let mut notes = self.describe(&state, Reader::Model, has_failed);
        notes.extend(state.notes.iter().take(MOST_NOTES_SHOWN).cloned());
        let left_out = state.notes.len().checked_sub(MOST_NOTES_SHOWN).filter(|more| *more > 0);
        notes.extend(left_out.map(|more| format!("{more} more were not reached")));
        notes
    }

    /// What was refused or could not be reached, for a plugin's program.
    pub fn refusals(&self) -> Vec<String> {
        self.state.lock().notes.iter().take(MOST_NOTES_SHOWN).cloned().collect()
    }

    /// Tells the user what was stopped without their being asked.
    pub fn tell_user(&self) {
        let notes = self.describe(&self.state.lock(), Reader::User, false);
        self.plan.user.iter().for_each(|user| notes.iter().for_each(|note| user.tell(note)));
    }

    fn describe(&self, state: &State, reader: Reader, has_failed: bool) -> Vec<String> {
        // Most tools read their settings at each start, and need no login from them.
        let matters = |blocked: &&Blocked| match blocked {
            Blocked::Secrets(file) => {
                let name = file.file_name().unwrap_or_default().to_string_lossy();
                (has_failed && state.has_connected) || self.plan.command.line.contains(&*name)
            }
            _ => true,
        };
        stopped::describe(state.stopped.iter().filter(matters), &self.plan.access, reader)
    }

    /// Gives a connection if the server is in one of the session's sandboxes.
    async fn admit_locally(
        &self,
        server: SocketAddr,
        is_admitted: bool,
    ) -> Result<Option<std::net::TcpStream>, String> {
        let port = server.port();
        // This comes first, or a server that the session starts just now could be taken for the user's.
        let is_outside =
            tokio::task::spawn_blocking(move || is_listening(port)).await.unwrap_or(true);
        if let Some(connection) = self.servers.find(&self.session, &Server::Tcp(server)).await {
            return Ok(connection);
        }
        if own_servers::ports(self.plan.access.protected().home()).contains(&port) {
            self.keep(Blocked::OwnServer(port));
            return Err("no command may reach Sideroom's own server".into());
        }
        if is_admitted || self.servers.has_opened(&self.session, port) {
            return Ok(None);
        }
        let is_own = || async {
            let other = if server.is_ipv4() {
                std::net::Ipv6Addr::LOCALHOST.into()
            } else {
                std::net::Ipv4Addr::LOCALHOST.into()
            };
            self.servers
                .find(&self.session, &Server::Tcp(SocketAddr::new(other, port)))
                .await
                .is_some()
        };
        // A client tries both families, of which the session's server may listen in one.
        if !is_outside || is_own().await {
            return Err(format!("nothing listens on {server}"));
        }
        self.approve(self.need_to_connect("localhost", port)).await.map(|()| None)
    }

    async fn approve(&self, need: ApprovalNeed) -> Result<(), String> {
        let answer = self.answer_to(&need).await;
        self.state.lock().has_connected |= answer.is_ok() && need.subject != Subject::Call;
        answer
    }

    async fn answer_to(&self, need: &ApprovalNeed) -> Result<(), String> {
        let user = self.plan.user.as_deref();
        if user.is_some_and(|user| user.has_allowed(need)) {
            return Ok(());
        }
        let mut answers = self.answers.lock().await;
        if let Some(answer) = answers.get(&need.remember_key) {
            return answer.clone();
        }
        let asked = Instant::now();
        let answer = match user {
            Some(user) => user.ask(need).await,
            None => Err(need.refusal.clone()),
        };
        self.state.lock().waited += asked.elapsed();
        if let Err(why) = &answer {
            self.add_note(&why.replace('\n', " "));
        }
        // What is remembered is looked up each time, so that revoking it reaches a running job.
        if !user.is_some_and(|user| user.has_allowed(need)) {
            answers.insert(need.remember_key.clone(), answer.clone());
        }
        answer
    }

    fn need_to_connect(&self, host: &str, port: u16) -> ApprovalNeed {
        let subject = Subject::Connection { host: host.into(), port };
        let (place, flag, key) = match subject.rule() {
            Some(Rule::Host { host }) => (host.clone(), host, "hosts"),
            _ => (format!("port {port} on this machine"), format!("localhost:{port}"), "ports"),
        };
        ApprovalNeed {
            title: format!("Connect to {place}"),
            reason: format!("{} waits to connect to {place}.", self.who()),
            shown: Shown::Command(self.plan.command.line.clone()),
            remember_key: remember_key("connect", [place.as_bytes()]),
            refusal: format!(
                "The sandbox stopped a connection to {place}, which was not approved. To allow it, the user can use \
                 `--allow-host {flag}`, `/permissions allow host {flag}`, or `{key}` under [commands] in config.toml."
            ),
            subject,
        }
    }

    fn need_to_change(&self, path: &Path) -> ApprovalNeed {
        let (line, shown) = (&self.plan.command.line, path.display());
        ApprovalNeed {
            title: format!("Let a command change {shown}"),
            reason: format!(
                "{} waits to change this file. {}",
                self.who(),
                crate::files::change::GUARDED
            ),
            shown: Shown::Command(line.clone()),
            remember_key: remember_key(
                "guarded",
                [path.as_os_str().as_encoded_bytes(), line.as_bytes()],
            ),
            refusal: format!(
                "The sandbox stopped a change to {shown}, which the user's tools later run. That needs the user's approval."
            ),
            subject: Subject::Call,
        }
    }

    fn who(&self) -> &'static str {
        if self.plan.is_job { "This background job" } else { "This command" }
    }

    fn keep(&self, blocked: Blocked) {
        let stopped = &mut self.state.lock().stopped;
        if stopped.len() < MOST_KEPT && !stopped.contains(&blocked) {
            stopped.push(blocked);
        }
    }

    fn add_note(&self, note: &str) {
        let notes = &mut self.state.lock().notes;
        if notes.len() < MOST_KEPT && !notes.iter().any(|kept| kept == note) {
            notes.push(note.into());
        }
    }
}

#[async_trait]
impl sideroom_proxy::Gate for Gate {
    async fn admit(&self, Target { host, port }: &Target) -> Result<(), String> {
        self.approve(self.need_to_connect(host, *port)).await
    }

    async fn connect_locally(
        &self,
        server: SocketAddr,
        is_admitted: bool,
    ) -> Result<TcpStream, String> {
        let connected = match self.admit_locally(server, is_admitted).await? {
            Some(own) => own.set_nonblocking(true).and_then(|()| TcpStream::from_std(own)),
            None => TcpStream::connect(server).await,
        };
        connected.map_err(|error| format!("cannot connect to {server}: {error}"))
    }

    fn note_failure(&self, why: &str) {
        self.add_note(why);
    }
}
