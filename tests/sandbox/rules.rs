//! What is remembered, and how it is listed and revoked.

use sideroom_test_support::*;

use crate::desk::{Desk, no, users_server, visit, yes};

tests![
    a_remembered_port_covers_other_commands_until_it_is_revoked,
    a_remembered_prefix_covers_only_its_own_command_and_access,
    without_the_rule_only_the_very_same_command_is_remembered,
    an_answer_that_format_1_stored_holds_and_can_be_revoked,
    a_configured_prefix_runs_unconfined_and_nothing_else_with_it,
    rules_can_be_added_and_a_bad_one_says_why,
    a_mistake_in_the_table_names_its_cause,
];

fn permissions(session: &Session) -> Vec<Value> {
    items(&session.client.get(&session.path("/permissions")).ok()["permissions"]).to_vec()
}

fn with(access: &str, line: &str) -> Value {
    json!({ "command": line, "access": access, "reason": "To test" })
}

fn a_remembered_port_covers_other_commands_until_it_is_revoked(mut desk: Desk) {
    let ((_site, port), (_other, other_port)) = (users_server(), users_server());
    desk.bash_deciding(&visit(port), &yes("workspace")).asking(1).ok();
    desk.stop();
    assert_contains(desk.works(&format!("echo another; {}", visit(port))), "pong");
    desk.bash(&visit(other_port)).asking(1).error();
    let elsewhere =
        desk.server().session_with(json!({ "workspace": desk.world.folder("elsewhere") }));
    desk.call_in(&elsewhere, "bash", json!({ "command": visit(port) }), &no()).asking(1).error();

    let [listed] = &permissions(desk.session())[..] else { panic!() };
    assert_eq!((&listed["scope"], &listed["rule"]["port"]), (&json!("workspace"), &json!(port)));
    let id = text(&listed["id"]);
    assert_contains(
        desk.session().command("/permissions"),
        format!("{id}  Connect to port {port}"),
    );
    desk.session().command(&format!("/permissions revoke {id}"));
    desk.bash(&visit(port)).asking(1).error();
    desk.server().delete(&desk.session().path(&format!("/permissions/{id}"))).fails(404);
}

fn a_remembered_prefix_covers_only_its_own_command_and_access(desk: Desk) {
    let call = |access, line, decision| {
        desk.call_in(desk.session(), "bash", with(access, line), &decision)
    };
    let as_rule = json!({ "allow": true, "remember": "session", "as_rule": true });
    let did = call("unconfined", "touch ../one", as_rule).asking(1);
    assert_eq!(
        did.asked[0]["rule"],
        json!({ "type": "command", "prefix": "touch", "access": "unconfined" })
    );
    call("unconfined", "touch ../two && touch '../and three'", no()).asking(0).ok();
    for line in
        ["touch a; mkdir ../made", "touch $(mkdir ../made)", "touch a > ../made", "touchx ../made"]
    {
        assert_ne!(call("unconfined", line, no()).asking(1).asked[0]["rule"]["prefix"], "touch");
    }
    call("network", "touch a", no()).asking(1);
    desk.session().command("/sandbox read-only");
    call("unconfined", "touch ../made", no()).asking(1);
    desk.bash("touch ../made").asking(0).error();
    assert_eq!(
        desk.user("cd ..; ls -d one two and* made 2> /dev/null || true"),
        "and three\none\ntwo\n"
    );
}

fn without_the_rule_only_the_very_same_command_is_remembered(desk: Desk) {
    let call =
        |line, decision| desk.call_in(desk.session(), "bash", with("network", line), &decision);
    call("echo one", yes("session")).asking(1).ok();
    call("echo one", no()).asking(0).ok();
    call("echo two", no()).asking(1).error();
    let [listed] = &permissions(desk.session())[..] else { panic!() };
    assert_eq!(listed["rule"]["detail"], "echo one");
    let left = desk
        .server()
        .delete(&desk.session().path(&format!("/permissions/{}", text(&listed["id"]))))
        .ok();
    assert_eq!(left["permissions"], json!([]));
    call("echo one", no()).asking(1).error();
}

fn an_answer_that_format_1_stored_holds_and_can_be_revoked(desk: Desk) {
    let call = |decision| desk.call_in(desk.session(), "bash", with("network", "true"), &decision);
    call(yes("workspace")).asking(1).ok();
    // It had the same key, and an empty value.
    let database = rusqlite::Connection::open(desk.world.home.join("sideroom.db")).unwrap();
    let emptied =
        database.execute("UPDATE storage SET value = x'' WHERE instr(value, '\"call\"')", []);
    assert_eq!(emptied.unwrap(), 1);
    call(no()).asking(0).ok();
    assert_contains(desk.session().command("/permissions"), "no details were kept");
    desk.session().command("/permissions revoke all");
    call(no()).asking(1).error();
}

fn a_configured_prefix_runs_unconfined_and_nothing_else_with_it(desk: Desk) {
    desk.configure("commands.unconfined = ['mkdir -p']");
    desk.works("mkdir -p ../one");
    for line in [
        "mkdir ../made",
        "mkdir -p ../made; true",
        "mkdir -p ../made 2>&1",
        "mkdir -p $(echo ../made)",
    ] {
        assert_contains(desk.bash(line).asking(0).text, "a write to");
    }
    let read_only = desk.server().session_with(json!({ "mode": "read-only" }));
    desk.call_in(&read_only, "bash", json!({ "command": "mkdir -p ../made" }), &no()).error();
    desk.call_in(&read_only, "bash", with("unconfined", "mkdir -p ../made"), &no())
        .asking(1)
        .error();
    assert!(desk.world.root.join("one").exists() && !desk.world.root.join("made").exists());
}

fn rules_can_be_added_and_a_bad_one_says_why(desk: Desk) {
    let ((_site, port), (_other, configured)) = (users_server(), users_server());
    desk.configure(&format!("commands.ports = [{configured}]"));
    let session = desk.session();
    session.command(&format!("/permissions allow port {port}"));
    desk.works(&format!("{}; {}", visit(port), visit(configured)));
    let add = |rule| {
        desk.server()
            .post(&session.path("/permissions"), json!({ "rule": rule, "remember": "session" }))
    };
    add(json!({ "type": "host", "host": " *.Example.test. " })).ok();
    assert_eq!(column(&json!(permissions(session)), "scope"), ["config", "workspace", "session"]);
    assert_eq!(permissions(session)[2]["rule"]["host"], "*.example.test");
    for (rule, cause) in [
        (json!({ "type": "host", "host": "https://pypi.org/simple" }), "give only its name"),
        (json!({ "type": "host", "host": "*" }), "give only its name"),
        (json!({ "type": "read", "path": "~/.missing" }), "check the path"),
        (json!({ "type": "command", "prefix": "a; b", "access": "network" }), "plain words"),
    ] {
        assert_contains(add(rule).fails(400), cause);
    }
    assert_contains(session.send("/permissions allow port http").fails(400), "a number");
    assert_contains(session.send("/permissions forget").fails(400), "use it as");
}

fn a_mistake_in_the_table_names_its_cause(desk: Desk) {
    for (setting, cause) in [
        ("hosts = ['https://pypi.org']", "give only its name"),
        ("host = ['pypi.org']", "hosts"),
        ("ports = [70000]", "70000"),
        ("readable = ['.config/tool']", "start it with / or ~"),
        ("hidden = ['*.pem']", "name each file or folder"),
        ("unconfined = ['']", "plain words"),
    ] {
        desk.configure(&format!("[commands]\n{setting}"));
        desk.world.run(&["Go"]).fails_saying(&["config.toml", cause]);
    }
    desk.configure("");
    assert_contains(desk.world.run(&["--allow-host", "a b", "Go"]).stderr, "is not a host");
}
