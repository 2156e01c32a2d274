//! A server under one back end, a session on it, and the user beside them.

use std::fs;

use sideroom_test_support::steps::*;
use sideroom_test_support::*;

pub struct Desk {
    pub server: Server,
    pub session: Session,
    pub world: World,
    backend: &'static str,
}

pub fn command(line: &str) -> Reply {
    Reply::call("bash", json!({ "command": line }))
}

pub fn writes(path: &str, content: &str) -> Reply {
    Reply::call("write", json!({ "path": path, "content": content }))
}

pub fn reads(path: &str) -> Reply {
    Reply::call("read", json!({ "path": path }))
}

pub fn edits(path: &str, old: &str, new: &str) -> Reply {
    Reply::call("edit", json!({ "path": path, "old_text": old, "new_text": new }))
}

impl Desk {
    pub fn new(backend: &'static str) -> Self {
        let world = World::new(crate::BINARY).echoing();
        world.configure(&format!("confinement = {backend:?}"));
        let user = "[user]\nname = Test\nemail = test@localhost\n[init]\ndefaultBranch = main\n";
        world.write(world.user_home.join(".gitconfig"), user);
        let server = world.serve();
        Self { session: server.session(), server, world, backend }
    }

    /// Kills the server, and starts one with more in its config.toml.
    pub fn restarted_with(self, toml: &str) -> Self {
        let Self { server, session, world, backend } = self;
        server.kill();
        let server = world.configure(&format!("confinement = {backend:?}\n{toml}")).serve();
        Self { session: server.attach(&session.id), server, world, backend }
    }

    /// The user runs a shell line in the workspace.
    #[track_caller]
    pub fn user(&self, line: &str) -> String {
        shell(&self.world, line)
    }

    /// A turn with a step for each of these calls. The last must succeed, and its result is returned.
    #[track_caller]
    pub fn turn(&self, calls: impl IntoIterator<Item = Reply>) -> String {
        self.turn_in(&self.session, calls).ok()
    }

    #[track_caller]
    pub fn turn_in(&self, session: &Session, calls: impl IntoIterator<Item = Reply>) -> ToolResult {
        calls.into_iter().for_each(|call| _ = self.world.model.push(call));
        session.ask("Go");
        last_result(session)
    }

    /// A turn with one command.
    #[track_caller]
    pub fn run(&self, line: &str) -> String {
        self.turn([command(&format!("set -e; {line}"))])
    }

    /// A turn in which `meanwhile` happens between two steps.
    #[track_caller]
    pub fn turn_around(&self, first: Reply, meanwhile: impl FnOnce(), second: Reply) -> ToolResult {
        let gate = Gate::new();
        self.world.model.push(first).push(second.held_by(&gate));
        self.session.send("Go").ok();
        gate.wait_until_reached();
        meanwhile();
        gate.open();
        self.session.wait_until_idle();
        last_result(&self.session)
    }

    #[track_caller]
    pub fn say(&self, line: &str) -> String {
        self.session.command(line)
    }

    /// A command that must be refused, and change nothing. Returns why.
    #[track_caller]
    pub fn refused(&self, line: &str) -> String {
        let before = self.tree();
        let why = self.session.send(line).fails(409);
        self.holds(&before);
        why
    }

    /// Sends a command that asks a question. Returns that, and the command's answer.
    #[track_caller]
    pub fn answering(&self, line: &str, allow: bool) -> (String, Response) {
        std::thread::scope(|scope| {
            let sent = scope.spawn(|| self.session.send(line));
            let request = self.session.wait_for_approval();
            decide(&self.session, &request, json!({ "allow": allow })).ok();
            (request["shown"].to_string(), sent.join().unwrap())
        })
    }

    pub fn tree(&self) -> Tree {
        Tree::of(&self.world.workspace)
    }

    #[track_caller]
    pub fn holds(&self, tree: &Tree) {
        tree.assert_is_in(&self.world.workspace, "");
    }

    #[track_caller]
    pub fn read(&self, path: &str) -> String {
        self.world.read(path).unwrap_or_else(|| panic!("{path} is missing"))
    }

    pub fn has(&self, path: &str) -> bool {
        self.world.workspace.join(path).symlink_metadata().is_ok()
    }

    /// Runs a line as a turn, and undoes, redoes and undoes it. Returns what the first undo said.
    #[track_caller]
    pub fn undoes_exactly(&self, line: &str) -> String {
        let before = self.tree();
        self.run(line);
        let after = self.tree();
        assert_ne!(before, after, "`{line}` has changed nothing");
        let said =
            [("/undo", &before), ("/redo", &after), ("/undo", &before)].map(|(command, tree)| {
                let said = self.session.send(command).json();
                tree.assert_is_in(
                    &self.world.workspace,
                    &format!("after `{line}`, {command} said {said}"),
                );
                text(&said["output"])
            });
        said[0].clone()
    }

    pub fn journal_bytes(&self) -> u64 {
        let journal = self.world.home.join("journal");
        let (mut pending, mut bytes) = (vec![journal], 0);
        while let Some(path) = pending.pop() {
            match fs::read_dir(&path) {
                Ok(entries) => pending.extend(entries.map(|entry| entry.unwrap().path())),
                Err(_) => bytes += path.metadata().map_or(0, |file| file.len()),
            }
        }
        bytes
    }
}
