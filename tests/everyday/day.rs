//! A session of the user's, which keeps each way in which the sandbox got in the way.

use std::collections::BTreeSet;

use sideroom_test_support::*;

use crate::desk::{Desk, SECRET};

pub struct Day {
    pub session: Session,
    pub server: Server,
    pub desk: Desk,
    home_before: String,
    earlier_requests: usize,
    commands: usize,
    approvals: usize,
    faults: Vec<String>,
}

impl Day {
    pub fn begin(desk: Desk) -> Self {
        let (home_before, earlier_requests) = (desk.describe_home(), desk.proxy.seen().len());
        let server = Server::start(desk.program(&desk.world.binary), &desk.world.workspace);
        let (session, faults) = (server.session(), Vec::new());
        Self {
            session,
            server,
            desk,
            home_before,
            earlier_requests,
            commands: 0,
            approvals: 0,
            faults,
        }
    }

    /// Whether commands start from what the user's caches hold.
    pub fn has_warm_caches(&self) -> bool {
        self.desk.backend == "bubblewrap"
    }

    /// In a turn of its own, a command must succeed and print `expected`, with no approval and no note.
    pub fn run(&mut self, line: &str, expected: &str) -> String {
        self.run_reaching(&[], line, expected)
    }

    /// The same, but the user is asked once about each of these hosts or ports, and says yes for the session.
    pub fn run_reaching(&mut self, places: &[&str], line: &str, expected: &str) -> String {
        self.commands += 1;
        self.call(places, "bash", json!({ "command": line }), expected)
    }

    /// A command that fails by itself must get no note either.
    pub fn run_failing(&mut self, line: &str, expected: &str) {
        self.commands += 1;
        self.judge(&[], ("bash", json!({ "command": line })), false, expected);
    }

    /// Returns the job's id once it has printed `ready`.
    pub fn start_job(&mut self, line: &str, ready: &str) -> String {
        self.commands += 1;
        let mut output = self.call(&[], "bash", json!({ "command": line, "background": true }), "");
        let id = output.strip_prefix("Started ").and_then(|it| it.split('.').next());
        let id = id.unwrap_or_else(|| panic!("{output}")).to_owned();
        let started = std::time::Instant::now();
        while !output.contains(ready) {
            assert!(!output.contains("has ended") && started.elapsed() < PATIENCE, "{output}");
            output += &self.call(&[], "job_output", json!({ "id": id, "wait": 1 }), "");
        }
        id
    }

    pub fn call(
        &mut self,
        places: &[&str],
        tool: &str,
        arguments: Value,
        expected: &str,
    ) -> String {
        self.judge(places, (tool, arguments), true, expected)
    }

    fn judge(
        &mut self,
        places: &[&str],
        (tool, arguments): (&str, Value),
        succeeds: bool,
        expected: &str,
    ) -> String {
        let mut events = self.server.events();
        self.desk.world.model.push(Reply::call(tool, arguments.clone())).push(Reply::text("Done."));
        self.session.send("Go on").ok();
        let mut asked = Vec::new();
        loop {
            let ends_wait = ["approval.requested", "session.turn-ended"];
            let request = events.take("the turn's end", |it| ends_wait.contains(&&*it.kind));
            if request["title"].is_null() {
                break;
            }
            steps::decide(&self.session, &request, json!({ "allow": true, "remember": "session" }))
                .ok();
            asked.push(text(&request["title"]));
        }
        self.approvals += asked.len();

        let state = self.session.state();
        let result = items(&state["messages"]).iter().rfind(|it| it["role"] == "tool").unwrap();
        let output = text(&result["parts"][0]["text"]);
        let is_asked =
            |(title, place): (&String, &&str)| title.starts_with(&format!("Connect to {place}"));
        let has_failed = result["parts"][0]["is_error"] == true || output.contains("[Exit code");
        let checks = [
            (has_failed != succeeds, "ended wrongly".into()),
            (output.contains(expected), format!("did not print {expected:?}")),
            (!output.contains("The sandbox"), "got a note".into()),
            (!output.contains(SECRET), "showed a secret".into()),
            (
                asked.len() == places.len() && asked.iter().zip(places).all(is_asked),
                format!("asked {asked:?}"),
            ),
        ];
        let faults = Vec::from_iter(checks.into_iter().filter(|it| !it.0).map(|it| it.1));
        if !faults.is_empty() {
            self.faults.push(format!("{arguments} {}:\n{output:.2500}", faults.join(", ")));
        }
        output
    }

    pub fn accept_changes_to_home(&mut self) {
        self.home_before = self.desk.describe_home();
    }

    /// Fails with all faults, if a login has reached a registry, or if the user's home has changed.
    pub fn end(mut self) {
        for id in steps::session_ids(&self.server) {
            self.server.delete(&format!("/api/sessions/{id}")).ok();
        }
        self.server.stop();
        let requests = self.desk.proxy.seen().split_off(self.earlier_requests);
        let has_login =
            |it: &String| it.to_lowercase().contains("authorization") || it.contains(SECRET);
        self.faults.extend(
            requests.into_iter().find(has_login).map(|it| format!("a login was sent: {it}")),
        );
        let home_after = self.desk.describe_home();
        let [before, after] =
            [&self.home_before, &home_after].map(|it| BTreeSet::from_iter(it.lines()));
        let changes = before.symmetric_difference(&after).take(10);
        self.faults.extend(changes.map(|line| format!("the home folder changed: {line}")));
        assert!(self.faults.is_empty(), "{}", self.faults.join("\n\n"));
        println!("{} commands, {} approvals", self.commands, self.approvals);
    }
}
