//! Plugins' programs that stay running, and those that reach the network.

use std::fs::File;
use std::io::Read;

use sideroom_test_support::steps::*;
use sideroom_test_support::*;

use crate::desk::{Desk, no, users_server, visit, yes};

tests![
    a_program_outlives_instances_and_belongs_to_one_plugin_and_session,
    output_is_taken_in_whole_lines_and_messages,
    an_ended_program_says_how_after_its_last_output,
    buffers_are_bounded_and_lose_nothing,
    a_plugin_at_its_limit_is_refused_or_loses_another_sessions_program,
    a_held_program_is_confined_and_needs_its_grant,
    a_program_ends_with_its_session_its_plugin_and_the_host,
    a_program_ends_when_the_mode_or_the_roots_narrow,
    a_program_reaches_only_the_listed_ports,
    with_ask_the_user_decides_on_each_other_host,
];
tests![DEMANDING:
    a_program_reaches_only_the_listed_hosts_through_the_proxy,
    a_program_reaches_the_servers_of_its_own_plugin_alone,
];

const BASH: &str = "exec.programs = ['bash']\n";
const WAIT_MS: u64 = PATIENCE.as_millis() as u64;

#[track_caller]
fn act(session: &Session, act: Value) -> Response {
    connected::act(session, "runner", act)
}

#[track_caller]
fn line_from(session: &Session, name: &str) -> Value {
    act(session, json!(["read-line", name, WAIT_MS])).ok()
}

/// Starts a program that holds a pipe open. Returns what waits until it is gone.
#[track_caller]
fn start_watched(desk: &Desk, session: &Session) -> impl FnOnce() + use<> {
    desk.user("rm -f alive; mkfifo alive");
    assert_eq!(act(session, json!(["start", "watched", "exec sleep 3600 > alive"])).ok(), true);
    let mut alive = File::open(desk.world.workspace.join("alive")).unwrap();
    move || {
        let (gone, is_gone) = std::sync::mpsc::channel();
        std::thread::spawn(move || gone.send(alive.read_to_end(&mut Vec::new()).unwrap()));
        is_gone.recv_timeout(PATIENCE).expect("the program is ended");
    }
}

fn a_program_outlives_instances_and_belongs_to_one_plugin_and_session(desk: Desk) {
    connected::install(&desk.world, "runner", BASH);
    connected::install(&desk.world, "other", BASH);
    let session = desk.session();
    let start = json!(["start", "sum", "while read n; do echo $((sum += n)); done; echo bye"]);
    let started = at_once(4, |_| act(session, start.clone()).ok());
    assert_eq!(started.iter().filter(|is_new| **is_new == true).count(), 1);
    act(session, json!(["write", "sum", "2\n"])).ok();
    assert_eq!(line_from(session, "sum"), "2");
    act(session, json!(["panic"])).fails(500);
    session.ask("A turn comes and goes");
    act(session, json!(["write", "sum", "3\n"])).ok();
    assert_eq!(line_from(session, "sum"), "5");

    connected::act(session, "other", json!(["read", "sum", 0])).fails(404);
    act(&desk.server().session(), json!(["read", "sum", 0])).fails(404);
    act(session, json!(["close-input", "sum"])).ok();
    assert_eq!(line_from(session, "sum"), "bye");
    act(session, json!(["write", "sum", "4\n"])).fails(409);
    act(session, json!(["stop", "sum"])).ok();
    assert_eq!(act(session, json!(["held"])).ok(), json!([]));
}

fn output_is_taken_in_whole_lines_and_messages(desk: Desk) {
    connected::install(&desk.world, "runner", BASH);
    let session = desk.session();
    act(session, json!(["start", "echo", "cat"])).ok();
    let send = |text: &str| act(session, json!(["write", "echo", text])).ok();
    send("one\r\ntw");
    assert_eq!(line_from(session, "echo"), "one");
    assert_eq!(act(session, json!(["read-line", "echo", 1])).ok(), Value::Null);
    send("o\ncontent-length: 5\r\nContent-Type: text\r\n\r\né");
    assert_eq!(line_from(session, "echo"), "two");
    assert_eq!(act(session, json!(["read-message", "echo", 1])).ok(), Value::Null);
    send("\n\r\nGreeting: hello\r\n\r\n");
    assert_eq!(act(session, json!(["read-message", "echo", WAIT_MS])).ok(), "é\n\r\n");
    assert_contains(act(session, json!(["read-message", "echo", WAIT_MS])).fails(400), "Greeting");
    assert_eq!(act(session, json!(["read", "echo", 0])).ok(), "Greeting: hello\r\n\r\n");
}

fn an_ended_program_says_how_after_its_last_output(desk: Desk) {
    connected::install(&desk.world, "runner", BASH);
    let session = desk.session();
    let start = json!(["start", "brief", "seq 100000 >&2; echo broken >&2; printf last; exit 3"]);
    act(session, start.clone()).ok();
    assert_eq!(line_from(session, "brief"), "last");
    let ending = act(session, json!(["read", "brief", WAIT_MS])).fails(409);
    assert!(ending.contains("status 3") && ending.ends_with("100000\nbroken"), "{ending}");
    let held = named(&act(session, json!(["held"])).ok(), "brief");
    assert_eq!((&held["status"], text(&held["stderr"]).len()), (&json!(3), 16 * 1024));
    assert_eq!(act(session, start).ok(), true);
}

fn buffers_are_bounded_and_lose_nothing(desk: Desk) {
    desk.configure("limits.process_buffer_bytes = 100000");
    connected::install(&desk.world, "runner", BASH);
    let session = desk.session();
    act(session, json!(["start", "flood", "head -c 1000000 /dev/zero | tr '\\0' x; sleep 3600"]))
        .ok();
    let refusal = act(session, json!(["read-line", "flood", WAIT_MS])).fails(413);
    assert_contains(refusal, "process_buffer_bytes");
    let mut taken = 0;
    while taken < 1_000_000 {
        let piece = text(&act(session, json!(["read", "flood", WAIT_MS])).ok()).len();
        assert!(piece <= 100_000);
        taken += piece;
    }
    assert_eq!(taken, 1_000_000);

    let write = || act(session, json!(["write", "flood", "x".repeat(60_000)]));
    let refused = std::iter::repeat_with(write).take(40).find(|it| it.status != 200);
    assert_contains(refused.expect("the queue fills").fails(413), "process_buffer_bytes");
}

fn a_plugin_at_its_limit_is_refused_or_loses_another_sessions_program(desk: Desk) {
    desk.configure("limits.plugin_processes = 2");
    connected::install(&desk.world, "runner", BASH);
    let (session, later) = (desk.session(), desk.server().session());
    let start = |session, name: &str| act(session, json!(["start", name, "cat"]));
    start(session, "used").ok();
    let until_gone = start_watched(&desk, session);
    assert_contains(start(session, "third").fails(429), "plugin_processes");
    act(session, json!(["write", "used", "again"])).ok();
    start(&later, "first").ok();
    until_gone();
    assert_eq!(column(&act(session, json!(["held"])).ok(), "name"), ["used"]);
}

fn a_held_program_is_confined_and_needs_its_grant(desk: Desk) {
    connected::install(&desk.world, "runner", BASH);
    connected::install(&desk.world, "other", "");
    let session = desk.server().session_with(json!({ "mode": "full-access" }));
    let (site, port) = users_server();
    let line = format!("touch in ../out; cat ../home/config.toml; ({}); echo done", visit(port));
    act(&session, json!(["start", "try", line])).ok();
    assert_eq!(line_from(&session, "try"), "done");
    assert!(desk.world.read("in").is_some() && desk.world.read("../out").is_none());
    assert_eq!(site.seen().len(), 0);

    for denied in [json!(["start", "a", "cat"]), json!(["read", "a", 0]), json!(["held"])] {
        assert_contains(connected::act(&session, "other", denied).fails(403), "[exec]");
    }
    desk.server().remote("runner/use", json!({ "act": ["start", "a", "cat"] })).fails(403);
}

fn a_program_ends_with_its_session_its_plugin_and_the_host(mut desk: Desk) {
    connected::install(&desk.world, "runner", BASH);
    let deleted = desk.server().session();
    let until_gone = start_watched(&desk, &deleted);
    desk.server().delete(&deleted.path("")).ok();
    until_gone();

    // Another process makes each change, and the server is asked nothing meanwhile.
    let plugin =
        |desk: &Desk, verb| drop(desk.world.sideroom(&["plugin", verb, "runner"]).succeeds());
    let until_gone = start_watched(&desk, desk.session());
    plugin(&desk, "disable");
    until_gone();
    plugin(&desk, "enable");

    let until_gone = start_watched(&desk, desk.session());
    connected::install(&desk.world, "runner", &format!("{BASH}exec.hosts = ['a.test']"));
    until_gone();

    let until_gone = start_watched(&desk, desk.session());
    desk.stop();
    until_gone();

    let until_gone = start_watched(&desk, desk.session());
    plugin(&desk, "remove");
    until_gone();
}

fn a_program_ends_when_the_mode_or_the_roots_narrow(desk: Desk) {
    connected::install(&desk.world, "runner", BASH);
    let (session, other) = (desk.session(), desk.world.folder("other"));
    let set_mode = |mode| desk.server().patch(&session.path(""), json!({ "mode": mode })).ok();
    session.command(&format!("/multi-folder add {}", other.display()));
    let until_gone = start_watched(&desk, session);
    set_mode("full-access");
    set_mode("workspace-write");
    assert_eq!(named(&act(session, json!(["held"])).ok(), "watched")["stderr"], "");
    session.command(&format!("/multi-folder remove {}", other.display()));
    until_gone();
    let ending = act(session, json!(["read", "watched", WAIT_MS])).fails(409);
    assert_contains(ending, "no longer writable");

    let until_gone = start_watched(&desk, session);
    set_mode("read-only");
    until_gone();
}

fn a_program_reaches_only_the_listed_ports(desk: Desk) {
    let ((_listed, open), (unlisted, shut)) = (users_server(), users_server());
    // What the user allows their commands is not the plugin's.
    desk.configure(&format!("commands.ports = [{shut}]"));
    connected::install(&desk.world, "runner", &format!("{BASH}exec.hosts = ['localhost:{open}']"));
    let session = desk.session();
    assert_contains(text(&act(session, json!(["run", visit(open)])).ok()["stdout"]), "pong");
    act(session, json!(["start", "visit", format!("({}) | tail -n 1", visit(open))])).ok();
    assert_eq!(line_from(session, "visit"), "pong");

    let refused = act(session, json!(["run", visit(shut)])).ok();
    assert_contains(text(&refused["stderr"]), format!(":{shut}\" under `hosts` in [exec]"));
    assert_eq!(unlisted.seen().len(), 0);
}

fn with_ask_the_user_decides_on_each_other_host(desk: Desk) {
    let (site, port) = users_server();
    connected::install(&desk.world, "runner", &format!("{BASH}exec.ask = true"));
    let session = desk.session();
    let run = || act(session, json!(["run", visit(port)])).ok();
    let deciding = |decision| {
        std::thread::scope(|threads| {
            let ran = threads.spawn(run);
            let request = session.wait_for_approval();
            assert_contains(text(&request["title"]), format!(":{port}"));
            assert_contains(request["reasons"].to_string(), "The plugin runner");
            decide(session, &request, decision).ok();
            ran.join().unwrap()
        })
    };
    assert_contains(text(&deciding(no())["stderr"]), "has not been approved");
    assert_eq!(site.seen().len(), 0);
    assert_contains(text(&deciding(yes("session"))["stdout"]), "pong");
    assert_contains(text(&run()["stdout"]), "pong");
    desk.bash(&visit(port)).asking(1).error();
}

fn a_program_reaches_only_the_listed_hosts_through_the_proxy(desk: Desk) {
    let (site, port) = users_server();
    let file = connected::write(
        &desk.world,
        "runner",
        &format!("{BASH}exec.hosts = ['a.localhost:{port}']"),
    );
    let consent =
        desk.world.sideroom(&["plugin", "install", &file, "--yes"]).succeeds().to_string();
    assert_contains(consent, format!("anything that they can read to a.localhost:{port}"));
    let curl = |rest: String| {
        act(desk.session(), json!(["run", format!("curl -fsS --noproxy '' {rest}")])).ok()
    };
    assert_eq!(curl(format!("a.localhost:{port}"))["stdout"], "pong");
    assert_eq!(curl(format!("-p a.localhost:{port}"))["stdout"], "pong");
    for host in ["b.localhost", "127.0.0.1"] {
        assert_contains(text(&curl(format!("{host}:{port}"))["stderr"]), "under `hosts` in [exec]");
    }
    assert_eq!(site.seen().len(), 2);
}

fn a_program_reaches_the_servers_of_its_own_plugin_alone(desk: Desk) {
    connected::install(&desk.world, "runner", BASH);
    connected::install(&desk.world, "other", BASH);
    let session = desk.session();
    act(session, json!(["start", "web", "/usr/bin/python3 -u -m http.server 0 --bind 127.0.0.1"]))
        .ok();
    let greeting = text(&line_from(session, "web"));
    let run = json!(["run", visit(greeting.split(' ').nth(5).unwrap())]);
    assert_contains(text(&act(session, run.clone()).ok()["stdout"]), "200 OK");
    assert_ne!(connected::act(session, "other", run).ok()["status"], 0);
}
