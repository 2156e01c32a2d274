//! A user with one back end, whose server starts when it is first needed.

use std::cell::OnceCell;
use std::path::PathBuf;
use std::process::Command;

use sideroom_test_support::steps::*;
use sideroom_test_support::*;

pub const STOPPED: &str = "The sandbox stopped";

pub struct Desk {
    running: OnceCell<(Session, Server)>,
    pub world: World,
    pub is_landlock: bool,
    backend: String,
    variables: Vec<(String, String)>,
}

/// What came of one call.
pub struct Did {
    pub text: String,
    pub is_error: bool,
    /// The approvals that it took.
    pub asked: Vec<Value>,
}

impl Desk {
    pub fn new(backend: &str) -> Self {
        let world = World::new(crate::BINARY).echoing();
        let (is_landlock, backend) = (backend == "landlock", backend.into());
        let desk =
            Self { running: OnceCell::new(), world, is_landlock, backend, variables: Vec::new() };
        desk.configure("");
        desk
    }

    pub fn configure(&self, toml: &str) {
        self.world.configure(&format!("confinement = {:?}\n{toml}", self.backend));
    }

    /// Gives Sideroom a variable.
    pub fn set(&mut self, name: &str, value: impl ToString) {
        self.variables.push((name.into(), value.to_string()));
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = self.world.command(arguments);
        command.envs(self.variables.iter().cloned());
        command
    }

    pub fn server(&self) -> &Server {
        &self.start().1
    }

    pub fn session(&self) -> &Session {
        &self.start().0
    }

    /// Ends the server, so that the next one reads config.toml anew.
    pub fn stop(&mut self) {
        self.running.take().map(|(_, server)| server.stop());
    }

    /// Writes a file in the user's home folder.
    pub fn put_in_home(&self, name: &str, text: &str) -> PathBuf {
        self.world.write(self.world.user_home.join(name), text)
    }

    #[track_caller]
    pub fn user(&self, line: &str) -> String {
        shell(&self.world, line)
    }

    /// A command that must succeed with no question, and with nothing stopped.
    #[track_caller]
    pub fn works(&self, line: &str) -> String {
        let text = self.bash(line).asking(0).ok();
        assert!(!text.contains(STOPPED), "{line}: {text}");
        text
    }

    /// Every approval is refused.
    pub fn bash(&self, line: &str) -> Did {
        self.call("bash", json!({ "command": line }))
    }

    /// Every approval is refused.
    pub fn call(&self, tool: &str, arguments: Value) -> Did {
        self.call_in(self.session(), tool, arguments, &no())
    }

    pub fn bash_deciding(&self, line: &str, decision: &Value) -> Did {
        self.call_in(self.session(), "bash", json!({ "command": line }), decision)
    }

    /// Runs a turn with one call, and answers each approval alike.
    pub fn call_in(
        &self,
        session: &Session,
        tool: &str,
        arguments: Value,
        decision: &Value,
    ) -> Did {
        let (mut events, mut asked) = (self.server().events(), Vec::new());
        self.world.model.push(Reply::call(tool, arguments));
        session.send("Use a tool").ok();
        loop {
            let data = events.take("a question or the turn's end", |frame| {
                matches!(frame.kind.as_str(), "approval.requested" | "session.turn-ended")
            });
            if data.get("turn").is_some() {
                break;
            }
            decide(session, &data, decision.clone()).ok();
            asked.push(data);
        }
        let state = session.state();
        let result =
            &items(&state["messages"]).iter().rfind(|it| it["role"] == "tool").unwrap()["parts"][0];
        Did { text: text(&result["text"]), is_error: result["is_error"] == true, asked }
    }

    /// Runs `sideroom run`, in which the model makes one call, and returns its result.
    pub fn run(&self, arguments: &[&str], line: &str) -> String {
        self.world.model.push(Reply::call("bash", json!({ "command": line })));
        Output::of(&mut self.command(&[&["run"], arguments, &["Go"]].concat())).succeeds();
        last_request(&self.world).messages.last().unwrap().text.clone()
    }

    fn start(&self) -> &(Session, Server) {
        self.running.get_or_init(|| {
            let server = Server::start(self.command(&[]), &self.world.workspace);
            (server.session(), server)
        })
    }
}

impl Did {
    #[track_caller]
    pub fn asking(self, count: usize) -> Self {
        assert_eq!(self.asked.len(), count, "{:?}\n{}", self.asked, self.text);
        self
    }

    #[track_caller]
    pub fn ok(self) -> String {
        assert!(!self.is_error, "{}", self.text);
        self.text
    }

    #[track_caller]
    pub fn error(self) -> String {
        assert!(self.is_error, "{}", self.text);
        self.text
    }
}

pub fn no() -> Value {
    json!({ "allow": false })
}

pub fn yes(remember: &str) -> Value {
    json!({ "allow": true, "remember": remember })
}

/// A server of the user's that answers "pong", and its port.
pub fn users_server() -> (Site, u16) {
    let site = Site::start(|visit| visit.reply(200, "", b"pong"));
    let port = site.host.rsplit(':').next().unwrap().parse().unwrap();
    (site, port)
}

/// A line that asks a local web server for its page, with no program but bash and cat.
pub fn visit(port: impl std::fmt::Display) -> String {
    format!(r"exec 3<> /dev/tcp/127.0.0.1/{port} && printf 'GET / HTTP/1.0\r\n\r\n' >&3 && cat <&3")
}
