//! Calls of one step that run at once, and those that must not.

use std::sync::Arc;

use sideroom_test_support::*;

use crate::common::*;

const TASKS: [&str; 3] = ["first", "second", "third"];

fn step(calls: impl IntoIterator<Item = (&'static str, Value)>) -> Reply {
    calls.into_iter().fold(Reply::empty(), |reply, (name, it)| reply.and_call(name, it))
}

/// The parent delegates each task. A subagent answers with what `answer` gives for its task.
fn delegating(world: &World, answer: impl Fn(usize, &Request) -> Reply + Send + 'static) {
    world.model.push(step(TASKS.map(|task| ("delegate", json!({ "task": task })))));
    world.model.answer_with(move |request| {
        let task = TASKS.iter().position(|task| *task == request.last_user_text());
        task.map_or_else(|| Reply::text("Done."), |task| answer(task, request))
    });
}

fn held_subagents(world: &World) -> Arc<[Gate; 3]> {
    let gates = Arc::new(TASKS.map(|_| Gate::new()));
    let held = gates.clone();
    delegating(world, move |task, _| Reply::text(format!("Report {task}")).held_by(&held[task]));
    gates
}

#[test]
fn subagents_work_at_once_and_their_results_keep_the_order_of_the_calls() {
    let world = echoing();
    let (gates, server) = (held_subagents(&world), world.serve());
    let (session, mut events) = (server.session(), server.events());
    session.send("Go").ok();
    gates.iter().for_each(Gate::wait_until_reached);
    assert_eq!(items(&session.state()["partial"]["running"]).len(), 3);
    for gate in gates.iter().rev() {
        gate.open();
        events.wait_for("session.turn-ended");
    }
    session.wait_until_idle();
    let reports: Vec<_> = session.texts("tool").iter().map(|it| it[..8].to_owned()).collect();
    assert_eq!(reports, ["Report 0", "Report 1", "Report 2"]);
}

#[test]
fn a_stop_ends_every_subagent_and_keeps_the_report_of_one_that_had_finished() {
    let world = echoing();
    let (gates, server) = (held_subagents(&world), world.serve());
    let (session, mut events) = (server.session(), server.events());
    session.send("Go").ok();
    gates.iter().for_each(Gate::wait_until_reached);
    gates[0].open();
    events.wait_where("session.message", |it| it["message"]["role"] == "tool");
    assert_eq!(items(&session.state()["partial"]["running"]).len(), 2);
    session.stop();
    gates[1..].iter().for_each(Gate::wait_until_abandoned);
    let results = session.texts("tool");
    assert_contains(&results[0], "Report 0");
    assert!(results.len() == 3 && results[1..].iter().all(|it| it.contains("stopped")));
}

#[test]
fn subagents_that_work_at_once_ask_one_at_a_time() {
    let world = echoing();
    delegating(&world, |task, request| match request.results().len() {
        0 => Reply::call("write", writing(TASKS[task])),
        _ => Reply::text("Written."),
    });
    let server = world.serve();
    let (session, mut events) =
        (server.session_with(json!({ "mode": "read-only" })), server.events());
    session.send("Go").ok();
    // Each has begun its call before any is answered.
    TASKS.iter().for_each(|_| {
        drop(events.wait_where("session.tool-started", |it| it["session"] != *session.id))
    });
    for _ in TASKS {
        decide(&session, &session.wait_for_approval(), json!({ "allow": true })).ok();
    }
    events.wait_where("session.turn-ended", |it| it["session"] == *session.id);
    let kinds = events.frames.iter().filter_map(|frame| frame.kind.strip_prefix("approval."));
    assert_eq!(Vec::from_iter(kinds), ["requested", "settled"].repeat(3));
    assert!(TASKS.iter().all(|task| world.read(task).is_some()));
}

#[test]
fn fetches_run_at_once_and_one_remembered_answer_covers_them_all() {
    let (world, all_three) = (echoing(), std::sync::Barrier::new(3));
    let site = Site::start(move |visit| {
        all_three.wait();
        visit.reply(200, "content-type: text/plain\r\n", b"A page");
    });
    world
        .model
        .push(step(TASKS.map(|it| ("fetch", json!({ "url": site.url(&format!("/{it}")) })))));
    let server = world.serve();
    let session = server.session();
    session.send("Go").ok();
    decide(&session, &session.wait_for_approval(), json!({ "allow": true, "remember": "session" }))
        .ok();
    session.wait_until_idle();
    let pages = TASKS.map(|it| format!("From {}:\n\nA page", site.url(&format!("/{it}"))));
    assert_eq!(session.texts("tool"), pages);
}

#[test]
fn a_command_or_a_change_runs_after_the_calls_before_it_and_before_those_after_it() {
    let world = echoing();
    world.configure("sandbox = \"full-access\"").write("a.txt", "one");
    let read = || ("read", json!({ "path": "a.txt" }));
    let edit = ("edit", json!({ "path": "a.txt", "old_text": "two", "new_text": "three" }));
    let command = ("bash", json!({ "command": "sleep 0.1; printf two > a.txt" }));
    world.model.push(step([read(), read(), command, read(), edit, read(), read()]));
    world.run(&["Go"]).succeeds();
    let request = last_request(&world);
    let results = request.results();
    assert_eq!(
        [0, 1, 3, 5, 6].map(|at| results[at].trim()),
        ["one", "one", "two", "three", "three"]
    );
}

#[test]
fn a_plugins_tool_runs_alone_unless_its_manifest_says_otherwise() {
    let world = echoing().with_plugin(fixture("probe"));
    let server = world.serve();
    let (session, mut events) = (server.session(), server.events());
    world.model.push(step(["say 1", "say 2"].map(|act| ("probe", json!({ "act": act })))));
    session.send("Go").ok();
    events.wait_for("session.turn-ended");
    let is_of_call =
        |it: &&Frame| it.kind == "session.tool-started" || it.data["message"]["role"] == "tool";
    let kinds = events.frames.iter().filter(is_of_call).map(|frame| frame.kind.as_str());
    assert_eq!(Vec::from_iter(kinds), ["session.tool-started", "session.message"].repeat(2));
}
